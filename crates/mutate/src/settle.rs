//! Keeps or drops each site of a problem, given what came of its runs.

use bugsmith_records::{Candidate, Choice, Decisions, Dropped, Kept, Reason, Verdict};
use bugsmith_sandbox::Outcome;

use crate::mutant::Mutant;
use crate::problem::PlannedProblem;
use crate::prove::ProblemOutcomes;

/// What becomes of one site.
enum Fate {
    /// The mutant fails its tests, with this outcome.
    Keep(Outcome),
    Drop {
        reason: Reason,
        /// The run that settled it, if one did.
        outcome: Option<Outcome>,
    },
}

/// A candidate for each site, in order.
pub(crate) fn candidates(
    planned: &PlannedProblem,
    outcomes: ProblemOutcomes,
    decisions: &Decisions,
) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for (mutant, outcome) in planned.reference.mutants.iter().zip(outcomes.mutants) {
        let site = Site::new(planned, mutant);
        let fate = match outcome {
            Some(outcome) => fate_after_run(outcome, decisions.choice(&site.key)),
            None => fate_without_run(mutant, &outcomes.reference),
        };
        candidates.push(site.into_candidate(fate));
    }
    candidates
}

fn fate_after_run(outcome: Outcome, reviewers_choice: Option<Choice>) -> Fate {
    let reason = if outcome.passed() {
        Reason::Survived
    } else if outcome.verdict == Verdict::SyntaxError {
        Reason::SyntaxError
    } else if reviewers_choice == Some(Choice::Exclude) {
        Reason::Excluded
    } else {
        return Fate::Keep(outcome);
    };
    Fate::Drop {
        reason,
        outcome: Some(outcome),
    }
}

/// A mutant is not run if its reference fails, if it has no cut, or if it repeats another.
fn fate_without_run(mutant: &Mutant, reference: &Outcome) -> Fate {
    if !reference.passed() {
        return Fate::Drop {
            reason: Reason::ReferenceFails,
            outcome: Some(reference.clone()),
        };
    }

    let reason = if mutant.cuts.is_empty() {
        Reason::LastLine
    } else {
        Reason::Duplicate
    };
    Fate::Drop {
        reason,
        outcome: None,
    }
}

/// A site with both of its programs written out.
struct Site<'a> {
    task_id: &'a str,
    mutant: &'a Mutant,
    key: String,
    clean: String,
    buggy: String,
}

impl<'a> Site<'a> {
    fn new(planned: &'a PlannedProblem, mutant: &'a Mutant) -> Self {
        let task_id = planned.problem.task_id.as_str();
        let clean = planned.reference.program.clone();
        let buggy = planned.reference.mutated(mutant);
        Self {
            task_id,
            mutant,
            key: mutant.key.clone(),
            clean,
            buggy,
        }
    }

    fn into_candidate(self, fate: Fate) -> Candidate {
        match fate {
            Fate::Keep(outcome) => Candidate::Kept(Box::new(self.into_kept(outcome))),
            Fate::Drop { reason, outcome } => {
                Candidate::Dropped(Box::new(self.into_dropped(reason, outcome)))
            }
        }
    }

    fn into_kept(self, outcome: Outcome) -> Kept {
        Kept {
            key: self.key,
            clean: self.clean,
            buggy: self.buggy,
            change: self.mutant.change.clone(),
            position: self.mutant.position,
            verdict: outcome.verdict,
            failing_test: outcome.failure,
            cuts: self.mutant.cuts.to_vec(),
            pair: None,
        }
    }

    fn into_dropped(self, reason: Reason, outcome: Option<Outcome>) -> Dropped {
        let task_id = self.task_id.to_owned();
        let dropped = Dropped::new(self.key, task_id, reason, self.clean, self.buggy)
            .with_change(self.mutant.change.clone(), self.mutant.position);
        match outcome {
            Some(outcome) => dropped.with_run(outcome.verdict, outcome.failure),
            None => dropped,
        }
    }
}
