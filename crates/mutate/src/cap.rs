//! Keeps one problem from dominating a data set, by limiting its instances.
//!
//! Each cut of a kept mutant is an instance. The mutants take turns to keep one cut each, so that
//! as many mutants as possible stay. The choice depends on the seed and on content, never on order.
//!
//! So with room for N instances, only the first N mutants in turn that fail can have one. The
//! mutants are run in that order, and those after them are never run.

use std::cmp::Reverse;

use bugsmith_files::content_key;
use bugsmith_records::{Candidate, Kept};

/// Says when a mutant has its turn. The least comes first.
pub(crate) fn mutant_lot(seed: u64, key: &str) -> String {
    // No cut has an empty suffix, so 0 is free to stand for the mutant itself.
    lot(seed, key, 0)
}

/// Leaves the `most` instances that one problem may have. No more mutants than that were kept, so
/// each has at least one cut left.
pub(crate) fn apply(candidates: &mut [Candidate], most: usize, seed: u64) {
    let mut mutants: Vec<&mut Kept> = Vec::new();
    for candidate in candidates {
        if let Candidate::Kept(kept) = candidate {
            mutants.push(kept);
        }
    }
    mutants.sort_by_cached_key(|kept| mutant_lot(seed, &kept.key));

    let cut_counts: Vec<usize> = mutants.iter().map(|kept| kept.cuts.len()).collect();
    for (kept, share) in mutants.into_iter().zip(shares(&cut_counts, most)) {
        keep_cuts(kept, share, seed);
    }
}

/// How many cuts each mutant keeps, if they take turns until there are `most` or none is left.
fn shares(cut_counts: &[usize], most: usize) -> Vec<usize> {
    let mut shares = vec![0; cut_counts.len()];
    let mut left = most.min(cut_counts.iter().sum());
    while left > 0 {
        for (share, &cut_count) in shares.iter_mut().zip(cut_counts) {
            if left > 0 && *share < cut_count {
                *share += 1;
                left -= 1;
            }
        }
    }
    shares
}

fn keep_cuts(kept: &mut Kept, count: usize, seed: u64) {
    let cuts = &mut kept.cuts;
    cuts.sort_by_cached_key(|cut| lot(seed, &kept.key, cut.suffix_bytes));
    cuts.truncate(count);
    // This is the order of the text again.
    cuts.sort_by_key(|cut| Reverse(cut.suffix_bytes));
}

/// A hash that serves as a random number for one cut of a mutant.
fn lot(seed: u64, key: &str, suffix_bytes: usize) -> String {
    content_key(&[&seed.to_string(), key, &suffix_bytes.to_string()])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mutants_take_turns_while_they_have_cuts() {
        assert_eq!(shares(&[3, 1, 3], 6), [3, 1, 2]);
        assert_eq!(shares(&[3, 1, 3], 99), [3, 1, 3]);
    }
}
