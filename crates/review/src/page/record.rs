//! What the page holds in memory of a mutant or a pair, and of its problem.

use bugsmith_records::{Reason, Verdict};

use super::lines::Span;

/// What one decision covers: every row with the same key.
pub(super) struct Record {
    pub(super) key: Box<str>,
    /// Its place among the index's problems.
    pub(super) problem: usize,
    /// The line of `instances.jsonl` with the first cut.
    pub(super) instance: Option<Span>,
    /// A line for each cut. There are none if the record was dropped.
    pub(super) evidence: Vec<Span>,
    /// Identical pairs have a line each, and may differ in their fate. The one that came furthest is the last.
    pub(super) dropped: Vec<(Reason, Span)>,
    /// A reviewer kept it over a rule.
    pub(super) is_restored: bool,
    pub(super) verdict: Option<Verdict>,
    pub(super) distance: Option<usize>,
    /// A flip's operators, as `from to`, or the family of any other mutant.
    pub(super) change: Option<Box<str>>,
    /// Code and ids in lower case, for searching.
    pub(super) text: String,
    /// The line and column of a mutant's change.
    pub(super) site: (usize, usize),
}

impl Record {
    pub(super) fn is_kept(&self) -> bool {
        !self.evidence.is_empty()
    }

    /// Why it is not in the data set.
    pub(super) fn reason(&self) -> Option<Reason> {
        self.dropped
            .last()
            .filter(|_| !self.is_kept())
            .map(|&(reason, _)| reason)
    }

    /// Whether a build without decisions would keep it.
    pub(super) fn rules_keep(&self) -> bool {
        self.reason()
            .map_or(!self.is_restored, |reason| reason == Reason::Excluded)
    }

    /// Whether `keep` can bring it into the data set, or leave it there.
    pub(super) fn can_be_kept(&self) -> bool {
        self.reason()
            .is_none_or(|reason| reason.is_heuristic() || reason == Reason::Excluded)
    }
}

pub(super) struct Problem {
    pub(super) id: String,
    pub(super) title: Option<String>,
    /// Its line in `problems.jsonl`.
    pub(super) row: Option<Span>,
}
