//! Keeps one problem from dominating a data set.

use bugsmith_records::{Candidate, Dropped, Kept, Reason, content_key};

/// Leaves one problem's candidates `most` instances. A mutant that loses all its cuts is dropped.
pub(crate) fn apply(
    mut candidates: Vec<Candidate>,
    task_id: &str,
    most: usize,
    seed: u64,
) -> Vec<Candidate> {
    let kept = candidates
        .iter_mut()
        .filter_map(|candidate| match candidate {
            Candidate::Kept(kept) => Some(&mut **kept),
            Candidate::Dropped(_) => None,
        });
    trim(&mut kept.collect::<Vec<_>>(), most, seed);
    let settle = |candidate| match candidate {
        Candidate::Kept(kept) if kept.cuts.is_empty() => {
            let mut dropped = Dropped::new(
                kept.key,
                task_id.to_owned(),
                Reason::MaxPerProblem,
                kept.clean,
                kept.buggy,
            );
            (dropped.change, dropped.position) = (Some(kept.change), Some(kept.position));
            (dropped.verdict, dropped.failing_test) = (Some(kept.verdict), Some(kept.failing_test));
            Candidate::Dropped(Box::new(dropped))
        }
        other => other,
    };
    candidates.into_iter().map(settle).collect()
}

/// Trims the mutants' cuts to `most` in all. Mutants take turns, so that as many as possible keep one. The choice
/// depends on `seed` and on content, never on order.
fn trim(mutants: &mut [&mut Kept], most: usize, seed: u64) {
    let mut draws = Vec::new();
    for (mutant, kept) in mutants.iter().enumerate() {
        let lot = |cut: usize| content_key(&[&seed.to_string(), &kept.key, &cut.to_string()]);
        let mut cuts: Vec<_> = kept.cuts.iter().map(|cut| cut.suffix_bytes).collect();
        cuts.sort_by_cached_key(|&cut| lot(cut));
        // No cut has an empty suffix, so 0 is free to stand for the mutant itself.
        draws.extend(
            cuts.into_iter()
                .enumerate()
                .map(|(round, cut)| (round, lot(0), mutant, cut)),
        );
    }
    draws.sort_unstable();
    for (_, _, mutant, cut) in draws.into_iter().skip(most) {
        mutants[mutant].cuts.retain(|kept| kept.suffix_bytes != cut);
    }
}
