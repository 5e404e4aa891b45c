//! The orders in which records can be listed.

use super::record::{ProblemEntry, Record};

/// Each holds the places of all records. No order depends on a record's fate, so building the data
/// set again moves nothing.
pub(crate) struct Orders {
    pub(crate) by_key: Vec<usize>,
    pub(crate) by_problem: Vec<usize>,
    pub(crate) by_distance: Vec<usize>,
}

impl Orders {
    /// The sorts are stable, so each order breaks the ties of the next.
    pub(super) fn new(records: &[Record], problems: &[ProblemEntry]) -> Self {
        let mut by_key: Vec<usize> = (0..records.len()).collect();
        by_key.sort_by_cached_key(|&place| {
            // The first bytes of a hash nearly always decide, which spares following the pointer.
            let key = &*records[place].key;
            (first_bytes(key), key)
        });

        let ranks = problem_ranks(problems);
        let mut by_problem = by_key.clone();
        by_problem.sort_by_cached_key(|&place| {
            let record = &records[place];
            (ranks[record.problem], record.site)
        });

        let mut by_distance = by_problem.clone();
        by_distance.sort_by_cached_key(|&place| records[place].distance.unwrap_or(usize::MAX));

        Self {
            by_key,
            by_problem,
            by_distance,
        }
    }
}

/// A number that sorts as the first eight bytes of `key` do.
fn first_bytes(key: &str) -> u64 {
    let mut bytes = [0; 8];
    let length = key.len().min(bytes.len());
    bytes[..length].copy_from_slice(&key.as_bytes()[..length]);
    u64::from_be_bytes(bytes)
}

/// For each problem, how many come before it when they are sorted by id.
fn problem_ranks(problems: &[ProblemEntry]) -> Vec<usize> {
    let mut sorted: Vec<usize> = (0..problems.len()).collect();
    sorted.sort_by_key(|&position| natural_sort_key(&problems[position].id));

    let mut ranks = vec![0; problems.len()];
    for (rank, position) in sorted.into_iter().enumerate() {
        ranks[position] = rank;
    }
    ranks
}

/// Puts `HumanEval/9` before `HumanEval/10`: of two ids that differ only in a final number, the
/// shorter comes first.
fn natural_sort_key(id: &str) -> impl Ord {
    let without_number = id.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (without_number, id.len(), id)
}
