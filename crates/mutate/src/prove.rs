//! Runs the references and mutants of a plan, and collects their outcomes.

use std::collections::VecDeque;

use bugsmith_judge::{Baseline, Error, Hunter, MutantLimits, Outcome, Policy, Runner, Sandbox};
use bugsmith_messages::Progress;
use bugsmith_records::Decisions;
use tracing::debug_span;

use crate::problem::{PlannedProblem, ProblemOutcomes};
use crate::schedule::{MutantRun, ReferenceRun, Run, Schedule};
use crate::settle;

/// What a worker hands back.
enum Finished {
    Reference {
        problem: usize,
        baseline: Baseline,
        /// The mutants that a cap holds back, in the order of their turns.
        reserves: VecDeque<MutantRun>,
    },
    Mutant {
        problem: usize,
        site: usize,
        outcome: Outcome,
    },
}

/// Runs each reference, and the mutants of those that pass. Returns the outcomes of each problem.
pub(crate) fn run_all(
    problems: &[PlannedProblem],
    hunter: Option<&Hunter>,
    sandbox: &Sandbox<'_>,
    decisions: &Decisions,
    progress: &dyn Progress,
) -> Result<Vec<ProblemOutcomes>, Error> {
    progress.start("running", Some(count_runs(problems)));

    let prover = Prover {
        problems,
        hunter,
        progress,
    };
    let mut results = Results::new(problems, decisions);
    prover.run_each(sandbox, Schedule::new(problems.len()), &mut results)?;

    // Under a cap, each mutant that was not kept makes room for another.
    while !results.replacements.is_empty() {
        let replacements = std::mem::take(&mut results.replacements);
        progress.start("replacing survivors", Some(replacements.len()));
        prover.run_each(
            sandbox,
            replacements.into_iter().map(Run::Mutant),
            &mut results,
        )?;
    }
    Ok(results.outcomes)
}

/// The number of runs if every reference passes and no mutant is replaced.
fn count_runs(problems: &[PlannedProblem]) -> usize {
    let mutants: usize = problems.iter().map(|planned| planned.most_mutants).sum();
    problems.len() + mutants
}

/// Collects what the workers hand back.
struct Results<'a> {
    problems: &'a [PlannedProblem],
    decisions: &'a Decisions,
    outcomes: Vec<ProblemOutcomes>,
    /// For each problem, the mutants that a cap still holds back.
    reserves: Vec<VecDeque<MutantRun>>,
    /// The mutants that are to run next, each in the place of one that was not kept.
    replacements: Vec<MutantRun>,
}

impl<'a> Results<'a> {
    fn new(problems: &'a [PlannedProblem], decisions: &'a Decisions) -> Self {
        Self {
            problems,
            decisions,
            outcomes: Vec::new(),
            reserves: Vec::new(),
            replacements: Vec::new(),
        }
    }

    /// Results arrive in the schedule's order. So the references come in the plan's order, and all
    /// of them before the first mutant.
    fn record(&mut self, finished: Finished) {
        match finished {
            Finished::Reference {
                problem,
                baseline,
                reserves,
            } => {
                let site_count = self.problems[problem].reference.mutants.len();
                self.outcomes.push(ProblemOutcomes {
                    baseline,
                    mutants: vec![None; site_count],
                });
                self.reserves.push(reserves);
            }
            Finished::Mutant {
                problem,
                site,
                outcome,
            } => {
                let planned = &self.problems[problem];
                let mutant = &planned.reference.mutants[site];
                if !settle::is_kept(planned, mutant, &outcome, self.decisions) {
                    self.replacements.extend(self.reserves[problem].pop_front());
                }
                self.outcomes[problem].mutants[site] = Some(outcome);
            }
        }
    }
}

/// What the workers share.
struct Prover<'a> {
    problems: &'a [PlannedProblem],
    hunter: Option<&'a Hunter>,
    progress: &'a dyn Progress,
}

impl Prover<'_> {
    fn run_each(
        &self,
        sandbox: &Sandbox<'_>,
        runs: impl Iterator<Item = Run> + Send,
        results: &mut Results<'_>,
    ) -> Result<(), Error> {
        sandbox.stream(
            runs,
            |runner, run| self.run(runner, run),
            |finished| {
                results.record(finished);
                Ok(())
            },
        )
    }

    fn run(&self, runner: &mut Runner, run: Run) -> Result<Finished, Error> {
        let finished = match run {
            Run::Reference(run) => self.run_reference(runner, run)?,
            Run::Mutant(run) => self.run_mutant(runner, run)?,
        };
        self.progress.advance(1);
        Ok(finished)
    }

    /// Measures a reference. If it passes, its mutants join the schedule.
    fn run_reference(&self, runner: &mut Runner, run: ReferenceRun) -> Result<Finished, Error> {
        let planned = &self.problems[run.problem];
        let _span = debug_span!("reference", task_id = ?planned.problem.task_id).entered();

        let mut baseline = Baseline::unmeasured();
        if planned.needs_reference_run() {
            let program = &planned.reference.program;
            baseline = match self.hunter.zip(planned.suite.in_project()) {
                Some((hunter, function)) => hunter.baseline(function),
                None => {
                    let batch = planned.batch_with(None);
                    let mut job = planned.job(program);
                    job.mode.batch = &batch;
                    Policy::for_mutants(&planned.suite).measure(runner, job)?
                }
            };
            runner.name_refusal(
                &planned.problem.reference(),
                &planned.suite,
                &mut baseline.reference,
            )?;
        }

        let mut reserves = VecDeque::new();
        if baseline.reference.passed() && baseline.unrepeatable.is_none() {
            for (turn, &site) in planned.sites_to_run.iter().enumerate() {
                let mutant = MutantRun {
                    problem: run.problem,
                    site,
                    reference_cpu: baseline.reference.cpu,
                    limits: MutantLimits::beside(&baseline),
                };
                if turn < planned.most_mutants {
                    run.release(mutant);
                } else {
                    reserves.push_back(mutant);
                }
            }
        } else {
            // These were counted in the total, and will never run.
            self.progress.advance(planned.most_mutants);
        }

        Ok(Finished::Reference {
            problem: run.problem,
            baseline,
            reserves,
        })
    }

    fn run_mutant(&self, runner: &mut Runner, run: MutantRun) -> Result<Finished, Error> {
        let planned = &self.problems[run.problem];
        let mutant = &planned.reference.mutants[run.site];
        let _span = debug_span!(
            "mutant",
            task_id = ?planned.problem.task_id,
            line = mutant.position.line,
            family = %mutant.family,
            from = ?mutant.change.from,
            to = ?mutant.change.to,
        )
        .entered();

        let outcome = planned.judge(runner, &[run.site], run.limits, self.hunter)?;

        Ok(Finished::Mutant {
            problem: run.problem,
            site: run.site,
            outcome,
        })
    }
}
