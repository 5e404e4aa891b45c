//! What the page holds in memory of a mutant or a pair, and of its problem.

use bugsmith_files::Span;
use bugsmith_records::{Choice, Fate, Liveness, PrefixCounts, Reason, Testing, Verdict};

/// What one decision covers: every row with the same key.
pub(crate) struct Record {
    pub(crate) key: Box<str>,
    /// The position of its problem among the index's problems.
    pub(crate) problem: usize,
    /// The line of `instances.jsonl` with its first cut, if it was kept.
    pub(super) first_instance: Option<Span>,
    /// The line of `evidence.jsonl` for each cut. There are none if the record was dropped.
    pub(crate) evidence: Vec<Span>,
    /// How many of its cuts are dead, if they were probed. The box keeps the other records small.
    pub(super) prefixes: Option<Box<PrefixCounts>>,
    /// Identical pairs have a line each, and may differ in their fate. The one that came furthest
    /// through the build is the last.
    pub(super) dropped: Vec<DroppedLine>,
    /// The rule against which a reviewer kept it.
    pub(crate) overruled: Option<Reason>,
    pub(crate) verdict: Option<Verdict>,
    /// The name of its failing test, if that is a generated one. The real tests then all pass.
    pub(crate) generated_test: Option<Box<str>>,
    /// Under a cap on instances, most dropped mutants are stored without their programs.
    pub(super) has_programs: bool,
    pub(crate) distance: Option<usize>,
    /// A mutant's family of bug, or a kept pair's kind.
    pub(crate) family: Option<Box<str>>,
    /// A flip's operators, as `from to`. The changes of other families are too many to list.
    pub(crate) operators: Option<Box<str>>,
    /// The lines of its programs, with ASCII letters in lower case.
    pub(crate) code: String,
    /// The ids of its instances and submissions in lower case, each between line breaks.
    pub(crate) ids: String,
    pub(super) site: Site,
}

/// A line of `dropped.jsonl`.
#[derive(Clone, Copy)]
pub(crate) struct DroppedLine {
    pub(crate) reason: Reason,
    pub(crate) later_reason: Option<Reason>,
    pub(crate) span: Span,
}

/// Where a mutant's change is, for sorting. Every pair has the default.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    pub(super) line: usize,
    pub(super) column: usize,
}

/// A problem that has at least one record.
#[derive(Default)]
pub(crate) struct ProblemEntry {
    pub(crate) id: String,
    pub(crate) title: Option<String>,
    /// A contest problem's line in `problems.jsonl`.
    pub(crate) line: Option<Span>,
    /// What that line says of its tests.
    pub(crate) testing: Option<Box<Testing>>,
    /// The places of its records, in the list's order.
    pub(crate) places: Vec<usize>,
}

impl Record {
    pub(crate) fn is_kept(&self) -> bool {
        !self.evidence.is_empty()
    }

    pub(crate) fn fate(&self) -> Fate {
        if self.is_kept() {
            Fate::Kept
        } else {
            Fate::Dropped
        }
    }

    /// Whether a build has kept or dropped it only because a reviewer said so.
    pub(crate) fn is_moved_by_a_decision(&self) -> bool {
        self.choice_of_the_rules() == self.fate().objection()
    }

    /// Whether it would not be in the data set without the generated tests.
    pub(crate) fn rests_on_a_generated_test(&self) -> bool {
        self.is_kept() && self.generated_test.is_some()
    }

    /// Why it is not in the data set.
    pub(crate) fn reason(&self) -> Option<Reason> {
        if self.is_kept() {
            return None;
        }
        Some(self.dropped.last()?.reason)
    }

    /// The rule that would drop it even if a reviewer overruled the heuristic that did.
    pub(crate) fn later_reason(&self) -> Option<Reason> {
        if self.is_kept() {
            return None;
        }
        self.dropped.last()?.later_reason
    }

    /// How many of its cuts have a buggy prefix of this kind.
    pub(crate) fn count_cuts(&self, liveness: Liveness) -> usize {
        self.prefixes
            .as_ref()
            .map_or(0, |counts| counts.of(liveness))
    }

    /// How many candidates with its key were dropped for `reason`.
    pub(crate) fn count_dropped_for(&self, reason: Reason) -> usize {
        let lines = self.dropped.iter();
        lines.filter(|line| line.reason == reason).count()
    }

    /// The other candidates with the same two programs, besides the one that the page shows.
    pub(crate) fn identical_candidates(&self) -> &[DroppedLine] {
        match self.dropped.split_last() {
            Some((_shown, others)) if !self.is_kept() => others,
            _ => &self.dropped,
        }
    }

    /// What a build without decisions would do with it.
    pub(crate) fn choice_of_the_rules(&self) -> Choice {
        let rules_keep_it = match self.reason() {
            Some(reason) => reason.is_by_a_reviewer(),
            None => self.overruled.is_none(),
        };
        if rules_keep_it {
            Choice::Keep
        } else {
            Choice::Exclude
        }
    }

    /// Whether the decision `keep` can bring it into the data set, or leave it there.
    pub(crate) fn can_be_kept(&self) -> bool {
        match self.reason() {
            None | Some(Reason::Excluded) => true,
            Some(reason) => reason.is_heuristic() && self.later_reason().is_none(),
        }
    }

    pub(super) fn add_cut(&mut self, id: &str, evidence: Span, liveness: Option<Liveness>) {
        self.add_id(id);
        // Most records have one cut, and `push` alone would take room for four.
        if self.evidence.is_empty() {
            self.evidence.reserve_exact(1);
        }
        self.evidence.push(evidence);
        if let Some(liveness) = liveness {
            self.prefixes.get_or_insert_default().count(liveness);
        }
    }

    pub(super) fn add_id(&mut self, id: &str) {
        if id.is_empty() {
            return;
        }
        let start = self.ids.len();
        if start == 0 {
            self.ids.push('\n');
        }
        self.ids.push_str(id);
        self.ids.push('\n');
        self.ids[start..].make_ascii_lowercase();
    }

    /// Adds the lines of a `later` record with the same key.
    pub(super) fn absorb(&mut self, mut later: Self) {
        self.verdict = self.verdict.or(later.verdict);
        self.generated_test = self.generated_test.take().or(later.generated_test);
        self.ids.push_str(&later.ids);
        self.evidence.append(&mut later.evidence);
        if let Some(counts) = later.prefixes {
            self.prefixes.get_or_insert_default().include(*counts);
        }
        for line in later.dropped {
            // Reasons sort from the early steps of a build to the late ones.
            let position = self
                .dropped
                .partition_point(|earlier| earlier.reason <= line.reason);
            self.dropped.insert(position, line);
        }
    }
}
