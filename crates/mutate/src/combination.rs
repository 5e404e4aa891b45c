//! A program with several bugs, and the record that is made of it.

use bugsmith_judge::Outcome;
use bugsmith_records::{Candidate, Change, Cut, Dropped, Failure, Kept, Reason};

use crate::problem::PlannedProblem;

pub(crate) struct Combination {
    /// Those of its mutants, in the order of the text. There are at least two.
    pub(crate) sites: Vec<usize>,
    pub(crate) key: String,
    pub(crate) fate: CombinationFate,
}

pub(crate) enum CombinationFate {
    /// It fails with this outcome, and so does each program with some of its bugs.
    Keep(Outcome),
    Drop {
        reason: Reason,
        /// The run that settled it, if one did.
        outcome: Option<Outcome>,
    },
    /// No test fails with only the bugs of these sites.
    PartlyMended(Vec<usize>),
}

impl Combination {
    pub(crate) fn is_kept(&self) -> bool {
        matches!(self.fate, CombinationFate::Keep(_))
    }

    pub(crate) fn into_candidate(self, planned: &PlannedProblem) -> Candidate {
        let reference = &planned.reference;
        let clean = reference.program.clone();
        let buggy = reference.mutated(&self.sites);
        let bugs = reference.bugs(&self.sites);

        let first = &reference.mutants[self.sites[0]];
        let last = &reference.mutants[self.sites[self.sites.len() - 1]];
        let start = first.edit.range.start;
        let bytes_after = clean.len() - last.edit.range.end;
        let change = Change {
            family: Change::COMBINATION.to_owned(),
            kind: None,
            from: clean[start..clean.len() - bytes_after].to_owned(),
            to: buggy[start..buggy.len() - bytes_after].to_owned(),
        };

        let mut cause = None;
        let (reason, outcome) = match self.fate {
            CombinationFate::Keep(outcome) => {
                return Candidate::Kept(Box::new(Kept {
                    key: self.key,
                    clean,
                    buggy,
                    change,
                    position: first.position,
                    verdict: outcome.verdict,
                    failing_test: outcome.failure,
                    cuts: vec![Cut::AT_END],
                    bugs,
                    liveness: Vec::new(),
                    pair: None,
                }));
            }
            CombinationFate::Drop { reason, outcome } => (reason, outcome),
            CombinationFate::PartlyMended(sites) => {
                let line_of = |&site: &usize| reference.mutants[site].position.line.to_string();
                let lines = Vec::from_iter(sites.iter().map(line_of)).join(", ");
                let message = format!("no test fails with only the bugs on lines {lines}");
                cause = Some(Failure::from_message(message));
                (Reason::PartlyMended, None)
            }
        };

        let task_id = planned.problem.task_id.clone();
        let mut dropped = Dropped::new(self.key, task_id, reason, clean, buggy);
        dropped.change = Some(change);
        dropped.position = Some(first.position);
        dropped.bugs = bugs;
        dropped.failing_test = cause;
        if let Some(outcome) = outcome {
            dropped = dropped.with_run(outcome.verdict, outcome.failure);
        }
        Candidate::Dropped(Box::new(dropped))
    }
}
