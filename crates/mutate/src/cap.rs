//! Keeps one problem from dominating a data set, by limiting its instances.
//!
//! Each cut of a kept mutant is an instance. The mutants take turns to keep one cut each, so that
//! as many mutants as possible stay. The choice depends on the seed and on content, never on order.

use bugsmith_records::{Candidate, Dropped, Kept, Reason, content_key};

/// Leaves the `most` instances that one problem may have. A mutant that loses all of its cuts is
/// dropped.
pub(crate) fn apply(
    mut candidates: Vec<Candidate>,
    task_id: &str,
    most: usize,
    seed: u64,
) -> Vec<Candidate> {
    let turns = turns_in_order(&candidates, seed);
    for turn in turns.iter().skip(most) {
        if let Candidate::Kept(kept) = &mut candidates[turn.candidate] {
            kept.cuts
                .retain(|cut| cut.suffix_bytes != turn.suffix_bytes);
        }
    }

    candidates
        .into_iter()
        .map(|candidate| drop_if_uncut(candidate, task_id))
        .collect()
}

/// One cut's claim to a place. Turns sort by their fields, from the top.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Turn {
    /// Every mutant's first cut comes before any mutant's second.
    round: usize,
    /// Orders the mutants within a round.
    mutant_lot: String,
    /// The mutant's index among the candidates.
    candidate: usize,
    /// Says which cut it is.
    suffix_bytes: usize,
}

fn turns_in_order(candidates: &[Candidate], seed: u64) -> Vec<Turn> {
    let mut turns = Vec::new();
    for (index, candidate) in candidates.iter().enumerate() {
        let Candidate::Kept(kept) = candidate else {
            continue;
        };
        // No cut has an empty suffix, so 0 is free to stand for the mutant itself.
        let mutant_lot = lot(seed, kept, 0);
        let mut cuts = kept.cuts.clone();
        cuts.sort_by_cached_key(|cut| lot(seed, kept, cut.suffix_bytes));

        for (round, cut) in cuts.iter().enumerate() {
            turns.push(Turn {
                round,
                mutant_lot: mutant_lot.clone(),
                candidate: index,
                suffix_bytes: cut.suffix_bytes,
            });
        }
    }
    turns.sort_unstable();
    turns
}

/// A hash that serves as a random number for one cut of a mutant.
fn lot(seed: u64, mutant: &Kept, suffix_bytes: usize) -> String {
    content_key(&[&seed.to_string(), &mutant.key, &suffix_bytes.to_string()])
}

fn drop_if_uncut(candidate: Candidate, task_id: &str) -> Candidate {
    match candidate {
        Candidate::Kept(kept) if kept.cuts.is_empty() => {
            let task_id = task_id.to_owned();
            let reason = Reason::MaxPerProblem;
            let dropped = Dropped::new(kept.key, task_id, reason, kept.clean, kept.buggy)
                .with_change(kept.change, kept.position)
                .with_run(kept.verdict, kept.failing_test);
            Candidate::Dropped(Box::new(dropped))
        }
        Candidate::Kept(_) | Candidate::Dropped(_) => candidate,
    }
}
