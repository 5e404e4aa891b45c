//! Finds the mutants and the buggy prefixes that repeat an earlier one of their problem.

use std::collections::{BTreeMap, HashSet};

use bugsmith_records::Cut;
use sha2::{Digest, Sha256};

use crate::cuts::{Departure, departure};
use crate::mutant::Mutant;

/// Marks the mutants that make the same program as an earlier one, and takes from the others each
/// cut whose buggy prefix an earlier one has. A model would be given the same task twice.
pub(crate) fn mark(program: &str, mutants: &mut [Mutant]) {
    // Only mutants that leave the reference at the same place, and with the same byte, can
    // share a buggy prefix.
    let mut groups: BTreeMap<Departure, Vec<&mut Mutant>> = BTreeMap::new();
    for mutant in mutants {
        let departure = departure(program, &mutant.edit);
        groups.entry(departure).or_default().push(mutant);
    }

    for group in groups.into_values() {
        if group.len() > 1 {
            mark_in_group(program, group);
        }
    }
}

fn mark_in_group(program: &str, group: Vec<&mut Mutant>) {
    let mut earlier_keys = HashSet::new();
    let mut earlier_prefixes = HashSet::new();
    for mutant in group {
        let is_new = earlier_keys.insert(mutant.key.clone());
        let cuts = mutant.cuts.to_vec();
        let hashes = prefix_hashes(&mutant.apply_to(program), &cuts);

        let mut repeats = Vec::new();
        for (&cut, hash) in cuts.iter().zip(hashes) {
            if !earlier_prefixes.insert(hash) {
                repeats.push(cut);
            }
        }

        if mutant.may_repeat || cuts.is_empty() {
            continue;
        }
        if !is_new || repeats.len() == cuts.len() {
            mutant.is_repeat = true;
        } else {
            mutant.cuts.leave_out(repeats);
        }
    }
}

/// A hash of the prefix at each of `cuts`, in one pass over `buggy`.
fn prefix_hashes(buggy: &str, cuts: &[Cut]) -> Vec<[u8; 32]> {
    let mut hasher = Sha256::new();
    let mut hashed_bytes = 0;
    let mut hashes = Vec::new();
    for cut in cuts {
        let (prefix, _) = cut.split(buggy);
        hasher.update(&prefix[hashed_bytes..]);
        hashed_bytes = prefix.len();
        hashes.push(hasher.clone().finalize().into());
    }
    hashes
}
