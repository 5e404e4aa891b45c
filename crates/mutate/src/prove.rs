//! Runs references and mutants, and keeps or drops each site.

use std::collections::BinaryHeap;
use std::sync::OnceLock;
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use bugsmith_records::{
    Candidate, Choice, Decisions, Dropped, Funnel, Kept, Problem, Progress, Reason, Verdict,
    content_key,
};
use bugsmith_sandbox::{Error, Job, Limits, Outcome, Sandbox, Tests};

use crate::mutant::{Mutant, Reference};
use crate::{Recipe, cap, limits};

/// Every mutant of a problem set, before any is run.
pub struct Plan {
    entries: Vec<Entry>,
    recipe: Recipe,
}

struct Entry {
    problem: Problem,
    reference: Reference,
    tests: Tests,
    /// The reference's outcome and its mutants' limits.
    measured: OnceLock<(Outcome, Limits)>,
    /// One for each mutant. It stays empty if the mutant is not run.
    outcomes: Vec<OnceLock<Outcome>>,
}

/// A mutant that is ready to run: its reference's CPU time, its problem's index and its own.
type Ready = (Duration, usize, usize);

enum Task {
    Reference(usize, Sender<Ready>),
    Mutant(Ready),
}

/// A problem, and what became of each of its sites.
#[derive(Debug)]
#[non_exhaustive]
pub struct Proved {
    pub problem: Problem,
    pub reference_passes: bool,
    pub candidates: Vec<Candidate>,
}

impl Plan {
    pub fn new(problems: Vec<Problem>, recipe: &Recipe) -> Self {
        let entry = |problem: Problem| {
            let reference = Reference::new(&problem, recipe);
            let tests = Tests::function(&problem.test, &problem.entry_point).explained();
            let outcomes = vec![OnceLock::new(); reference.mutants.len()];
            Entry {
                problem,
                reference,
                tests,
                measured: OnceLock::new(),
                outcomes,
            }
        };
        Self {
            entries: problems.into_iter().map(entry).collect(),
            recipe: recipe.clone(),
        }
    }

    /// A funnel with this plan's steps, and nothing counted yet.
    pub fn funnel(&self) -> Funnel {
        let mut funnel = Funnel::new(
            "sites",
            &[
                Reason::ReferenceFails,
                Reason::LastLine,
                Reason::Duplicate,
                Reason::SyntaxError,
                Reason::Survived,
                Reason::Excluded,
                Reason::MaxPerProblem,
            ],
        );
        funnel.problems_read = self.entries.len();
        funnel
    }

    /// Runs the references, then the mutants of those that pass. Problems and sites keep their order.
    pub fn prove<'a>(
        self,
        sandbox: &Sandbox,
        decisions: &'a Decisions,
        progress: &dyn Progress,
    ) -> Result<impl Iterator<Item = Proved> + use<'a>, Error> {
        let (sender, released) = channel();
        let references: Vec<_> = (0..self.entries.len())
            .map(|index| Task::Reference(index, sender.clone()))
            .collect();
        drop(sender);
        // Mutants start while a slow reference still runs, the dearest first, so that no worker waits at the end.
        let mut ready = BinaryHeap::new();
        let mutants = std::iter::from_fn(move || {
            ready.extend(released.try_iter());
            ready
                .pop()
                .or_else(|| released.recv().ok())
                .map(Task::Mutant)
        });
        progress.start(
            "running",
            Some(
                self.entries
                    .iter()
                    .map(|entry| 1 + entry.cuttable().count())
                    .sum(),
            ),
        );
        sandbox.map(references.into_iter().chain(mutants), |runner, task| {
            match task {
                Task::Reference(index, release) => {
                    let entry = &self.entries[index];
                    let _span = tracing::debug_span!("reference", task_id = ?entry.problem.task_id)
                        .entered();
                    let measured = limits::measure(runner, &entry.reference.program, &entry.tests)?;
                    let (outcome, _) = entry.measured.get_or_init(|| measured);
                    match outcome.passed() {
                        true => entry
                            .cuttable()
                            .for_each(|site| _ = release.send((outcome.cpu, index, site))),
                        false => progress.advance(entry.cuttable().count()),
                    }
                }
                Task::Mutant((_, index, site)) => {
                    let Entry {
                        reference,
                        tests,
                        measured,
                        outcomes,
                        ..
                    } = &self.entries[index];
                    let mutant = &reference.mutants[site];
                    let _span = tracing::debug_span!(
                        "mutant",
                        task_id = ?self.entries[index].problem.task_id,
                        line = mutant.position.line,
                        family = %mutant.family.name(),
                        from = ?mutant.change.from,
                        to = ?mutant.change.to,
                    )
                    .entered();
                    let (program, limits) = (
                        reference.mutated(mutant),
                        limits::for_family(measured.wait().1, mutant.family),
                    );
                    let _ = outcomes[site].set(runner.run(Job {
                        program: &program,
                        tests,
                        limits,
                    })?);
                }
            }
            progress.advance(1);
            Ok(())
        })?;
        self.entries
            .iter()
            .for_each(|entry| entry.warn(&entry.measured.wait().0, progress));
        Ok(self.entries.into_iter().map(move |entry| {
            let sites = entry.reference.mutants.iter().zip(&entry.outcomes);
            let settle = |(mutant, outcome): (_, &OnceLock<Outcome>)| {
                entry.settle(
                    mutant,
                    &entry.measured.wait().0,
                    outcome.get().cloned(),
                    decisions,
                )
            };
            let mut candidates: Vec<Candidate> = sites.map(settle).collect();
            if let Some(most) = self.recipe.max_per_problem {
                candidates = cap::apply(candidates, &entry.problem.task_id, most, self.recipe.seed);
            }
            Proved {
                candidates,
                reference_passes: entry.measured.wait().0.passed(),
                problem: entry.problem,
            }
        }))
    }
}

impl Entry {
    /// The indices of the mutants that are new and leave a cut.
    fn cuttable(&self) -> impl Iterator<Item = usize> + '_ {
        (0..self.outcomes.len()).filter(|&site| {
            !self.reference.mutants[site].cuts.is_empty() && !self.reference.mutants[site].is_repeat
        })
    }

    fn warn(&self, reference: &Outcome, progress: &dyn Progress) {
        let task_id = &self.problem.task_id;
        if !reference.passed() {
            let details = [&reference.failure.message, &reference.failure.test]
                .into_iter()
                .flatten();
            let details: String = details
                .map(|text| format!("; {}", text.lines().next().unwrap_or_default()))
                .collect();
            let verdict = reference.verdict;
            progress.warn(&format!(
                "{task_id} yields nothing: its reference fails its own tests ({verdict}{details})"
            ));
        } else if self.reference.parsed_in_part {
            progress
                .warn(&format!("{task_id}: tree-sitter could not parse all of the reference, so sites may be missing"));
        }
    }

    /// `outcome` is the mutant's, if it was run.
    fn settle(
        &self,
        mutant: &Mutant,
        reference: &Outcome,
        outcome: Option<Outcome>,
        decisions: &Decisions,
    ) -> Candidate {
        let (clean, buggy) = (
            self.reference.program.clone(),
            self.reference.mutated(mutant),
        );
        let key = content_key(&["mutant", &self.problem.task_id, &clean, &buggy]);
        let (change, position) = (mutant.change.clone(), mutant.position);
        let (reason, settled_by) = match outcome {
            None if !reference.passed() => (Reason::ReferenceFails, Some(reference.clone())),
            None if mutant.cuts.is_empty() => (Reason::LastLine, None),
            None => (Reason::Duplicate, None),
            Some(outcome) if outcome.passed() => (Reason::Survived, Some(outcome)),
            Some(outcome) if outcome.verdict == Verdict::SyntaxError => {
                (Reason::SyntaxError, Some(outcome))
            }
            Some(outcome) if decisions.choice(&key) == Some(Choice::Exclude) => {
                (Reason::Excluded, Some(outcome))
            }
            Some(Outcome {
                verdict, failure, ..
            }) => {
                let cuts = mutant.cuts.clone();
                return Candidate::Kept(Box::new(Kept {
                    key,
                    clean,
                    buggy,
                    change,
                    position,
                    verdict,
                    failing_test: failure,
                    cuts,
                    pair: None,
                }));
            }
        };
        let mut dropped = Dropped::new(key, self.problem.task_id.clone(), reason, clean, buggy);
        (dropped.change, dropped.position) = (Some(change), Some(position));
        dropped.verdict = settled_by.as_ref().map(|outcome| outcome.verdict);
        dropped.failing_test = settled_by
            .filter(|outcome| !outcome.passed())
            .map(|outcome| outcome.failure);
        Candidate::Dropped(Box::new(dropped))
    }
}
