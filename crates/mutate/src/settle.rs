//! Keeps or drops each site of a problem, given what came of its runs.

use bugsmith_judge::{Baseline, Outcome};
use bugsmith_records::{
    BugInRow, Candidate, Choice, Decisions, Dropped, Failure, Kept, Language, Reason, Verdict,
};

use crate::Recipe;
use crate::mutant::Mutant;
use crate::problem::{PlannedProblem, ProblemOutcomes};

/// What becomes of one site.
enum Fate {
    /// The mutant fails its tests, with this outcome.
    Keep(Outcome),
    Drop {
        reason: Reason,
        /// The run that settled it, if one did.
        outcome: Option<Outcome>,
    },
    /// No run of this problem proves anything, for this cause.
    Unrepeatable(String),
}

/// A candidate for each site, in order.
///
/// Under a cap of N instances, the dropped ones must not outweigh the rows. So only the first N of
/// those that were run have their programs. The problem has kept so many `combinations` already.
pub(crate) fn candidates(
    planned: &PlannedProblem,
    outcomes: ProblemOutcomes,
    decisions: &Decisions,
    recipe: &Recipe,
    combinations: usize,
) -> Vec<Candidate> {
    let cap = recipe.max_per_problem;
    let mut room = cap.map_or(usize::MAX, |most| most.saturating_sub(combinations));
    let mut without_room = Reason::MaxPerProblem;
    if !recipe.keeps_single_bugs() {
        room = 0;
        without_room = Reason::SingleBug;
    }
    let mut fates = fates_after_runs(planned, outcomes.mutants, decisions);
    for &site in &planned.sites_to_run {
        match &fates[site] {
            Some(Fate::Keep(_)) if room > 0 => room -= 1,
            Some(Fate::Keep(outcome)) => {
                fates[site] = Some(Fate::Drop {
                    reason: without_room,
                    outcome: Some(outcome.clone()),
                });
            }
            _ => {}
        }
    }

    let mut candidates = Vec::new();
    let mut dropped_after_run = 0;
    for (place, (mutant, fate)) in planned.reference.mutants.iter().zip(fates).enumerate() {
        let was_run = fate.is_some();
        let fate = match fate {
            Some(fate) => fate,
            None if planned.is_unreached => Fate::Drop {
                reason: Reason::Unreached,
                outcome: None,
            },
            None => fate_without_run(mutant, &outcomes.baseline),
        };

        let mut site = Site::new(planned, mutant);
        let is_kept = matches!(fate, Fate::Keep(_));
        if is_kept || cap.is_none_or(|most| was_run && dropped_after_run < most) {
            site.write_out_programs(&planned.reference.program);
        }
        if is_kept && recipe.task.is_repair() {
            site.bugs = planned.reference.bugs(&[place]);
        }
        if was_run && !is_kept {
            dropped_after_run += 1;
        }
        candidates.push(site.into_candidate(fate));
    }
    candidates
}

/// There is one for each site that was run.
fn fates_after_runs(
    planned: &PlannedProblem,
    outcomes: Vec<Option<Outcome>>,
    decisions: &Decisions,
) -> Vec<Option<Fate>> {
    let mut fates = Vec::new();
    for (mutant, outcome) in planned.reference.mutants.iter().zip(outcomes) {
        fates.push(outcome.map(|outcome| fate_after_run(planned, mutant, outcome, decisions)));
    }
    fates
}

/// Whether a mutant that had this outcome gives instances.
pub(crate) fn is_kept(
    planned: &PlannedProblem,
    mutant: &Mutant,
    outcome: &Outcome,
    decisions: &Decisions,
) -> bool {
    let fate = fate_after_run(planned, mutant, outcome.clone(), decisions);
    matches!(fate, Fate::Keep(_))
}

fn fate_after_run(
    planned: &PlannedProblem,
    mutant: &Mutant,
    outcome: Outcome,
    decisions: &Decisions,
) -> Fate {
    let reviewers_choice = decisions.choice_for_record(&planned.problem.task_id, &mutant.key);
    let reason = match planned.lack_of_proof(&outcome) {
        Some(reason) => reason,
        None if may_wrap_around(planned, mutant, &outcome) => Reason::TooCloseToCall,
        None if reviewers_choice == Some(Choice::Exclude) => Reason::Excluded,
        None => return Fate::Keep(outcome),
    };
    Fate::Drop {
        reason,
        outcome: shown_run(reason, outcome),
    }
}

/// An `int` that counts the wrong way wraps around after 2^31 steps. Its loop then ends within
/// seconds, and the tests may pass. So only the clock could tell such a mutant's verdict.
fn may_wrap_around(planned: &PlannedProblem, mutant: &Mutant, outcome: &Outcome) -> bool {
    const COUNTING: [&str; 6] = ["+", "-", "+=", "-=", "++", "--"];
    let has_small_integers = match planned.problem.language {
        Language::Java | Language::Cpp => true,
        Language::Python | Language::JavaScript => false,
    };
    has_small_integers
        && outcome.verdict == Verdict::Timeout
        && COUNTING.contains(&mutant.change.from.as_str())
}

/// The run that a dropped program's row shows. An unfinished one has none, since the machine
/// decides which limit comes first.
pub(crate) fn shown_run(reason: Reason, outcome: Outcome) -> Option<Outcome> {
    (!matches!(reason, Reason::Unfinished | Reason::TooCloseToCall)).then_some(outcome)
}

/// A mutant is not run if its reference is of no use, if it has no cut, if it repeats another, or
/// if its problem has enough instances before its turn.
fn fate_without_run(mutant: &Mutant, baseline: &Baseline) -> Fate {
    if let Some(cause) = &baseline.unrepeatable {
        return Fate::Unrepeatable(cause.clone());
    }
    let reference = &baseline.reference;
    if !reference.passed() {
        return Fate::Drop {
            reason: Reason::ReferenceFails,
            outcome: Some(reference.clone()),
        };
    }

    let reason = if mutant.cuts.is_empty() && mutant.cuts.has_closing_cut {
        Reason::OnlyClosing
    } else if mutant.cuts.is_empty() {
        Reason::LastLine
    } else if mutant.is_repeat {
        Reason::Duplicate
    } else {
        Reason::MaxPerProblem
    };
    Fate::Drop {
        reason,
        outcome: None,
    }
}

/// A site on its way to a row. Its programs are empty until they are written out.
struct Site<'a> {
    task_id: &'a str,
    mutant: &'a Mutant,
    clean: String,
    buggy: String,
    bugs: Vec<BugInRow>,
}

impl<'a> Site<'a> {
    fn new(planned: &'a PlannedProblem, mutant: &'a Mutant) -> Self {
        Self {
            task_id: &planned.problem.task_id,
            mutant,
            clean: String::new(),
            buggy: String::new(),
            bugs: Vec::new(),
        }
    }

    fn write_out_programs(&mut self, reference: &str) {
        self.clean = reference.to_owned();
        self.buggy = self.mutant.apply_to(reference);
    }

    fn into_candidate(self, fate: Fate) -> Candidate {
        match fate {
            Fate::Keep(outcome) => Candidate::Kept(Box::new(self.into_kept(outcome))),
            Fate::Drop { reason, outcome } => {
                Candidate::Dropped(Box::new(self.into_dropped(reason, outcome)))
            }
            Fate::Unrepeatable(cause) => {
                let mut dropped = self.into_dropped(Reason::Unrepeatable, None);
                dropped.failing_test = Some(Failure::from_message(cause));
                Candidate::Dropped(Box::new(dropped))
            }
        }
    }

    fn into_kept(self, outcome: Outcome) -> Kept {
        Kept {
            key: self.mutant.key.clone(),
            clean: self.clean,
            buggy: self.buggy,
            change: self.mutant.change.clone(),
            position: self.mutant.position,
            verdict: outcome.verdict,
            failing_test: outcome.failure,
            cuts: self.mutant.cuts.to_vec(),
            bugs: self.bugs,
            liveness: Vec::new(),
            pair: None,
        }
    }

    fn into_dropped(self, reason: Reason, outcome: Option<Outcome>) -> Dropped {
        let task_id = self.task_id.to_owned();
        let key = self.mutant.key.clone();
        let mut dropped = Dropped::new(key, task_id, reason, self.clean, self.buggy);
        dropped.change = Some(self.mutant.change.clone());
        dropped.position = Some(self.mutant.position);
        if reason == Reason::Excluded {
            dropped.excluded_cuts = self.mutant.cuts.len();
        }
        match outcome {
            Some(outcome) => dropped.with_run(outcome.verdict, outcome.failure),
            None => dropped,
        }
    }
}
