//! Runs the references and mutants of a plan, and collects their outcomes.

use bugsmith_records::Progress;
use bugsmith_sandbox::{Error, Job, Limits, Outcome, Policy, Runner, Sandbox};
use bugsmith_syntax::Family;
use tracing::debug_span;

use crate::problem::PlannedProblem;
use crate::schedule::{MutantRun, ReferenceRun, Run, Schedule};

/// A mutant that is not a flip gets so many times as many steps. A removed `break` or shortcut can
/// leave a program right but far slower, which a flip seldom does.
const OTHER_FAMILIES_STEP_FACTOR: u64 = 100;

/// What came of the runs of one problem.
pub(crate) struct ProblemOutcomes {
    pub(crate) reference: Outcome,
    /// One for each site. It is `None` where the mutant was not run.
    pub(crate) mutants: Vec<Option<Outcome>>,
}

/// What a worker hands back.
enum Finished {
    Reference {
        problem: usize,
        outcome: Outcome,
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
    sandbox: &Sandbox,
    progress: &dyn Progress,
) -> Result<Vec<ProblemOutcomes>, Error> {
    progress.start("running", Some(count_runs(problems)));

    let prover = Prover { problems, progress };
    let mut outcomes = Vec::new();
    sandbox.stream(
        Schedule::new(problems.len()),
        |runner, run| prover.run(runner, run),
        |finished| {
            prover.record(finished, &mut outcomes);
            Ok(())
        },
    )?;
    Ok(outcomes)
}

/// The number of runs if every reference passes.
fn count_runs(problems: &[PlannedProblem]) -> usize {
    let mutants: usize = problems
        .iter()
        .map(|planned| planned.sites_to_run().len())
        .sum();
    problems.len() + mutants
}

/// What the workers share.
struct Prover<'a> {
    problems: &'a [PlannedProblem],
    progress: &'a dyn Progress,
}

impl Prover<'_> {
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

        let baseline =
            Policy::Mutants.measure(runner, &planned.reference.program, &planned.tests)?;

        let sites = planned.sites_to_run();
        if baseline.reference.passed() {
            for site in sites {
                let family = planned.reference.mutants[site].family;
                run.release(MutantRun {
                    problem: run.problem,
                    site,
                    limits: limits_for_family(baseline.limits, family),
                    reference_cpu: baseline.reference.cpu,
                });
            }
        } else {
            // These were counted in the total, and will never run.
            self.progress.advance(sites.len());
        }

        Ok(Finished::Reference {
            problem: run.problem,
            outcome: baseline.reference,
        })
    }

    fn run_mutant(&self, runner: &mut Runner, run: MutantRun) -> Result<Finished, Error> {
        let planned = &self.problems[run.problem];
        let mutant = &planned.reference.mutants[run.site];
        let _span = debug_span!(
            "mutant",
            task_id = ?planned.problem.task_id,
            line = mutant.position.line,
            family = %mutant.family.name(),
            from = ?mutant.change.from,
            to = ?mutant.change.to,
        )
        .entered();

        let outcome = runner.run(Job {
            program: &planned.reference.mutated(mutant),
            tests: &planned.tests,
            limits: run.limits,
        })?;

        Ok(Finished::Mutant {
            problem: run.problem,
            site: run.site,
            outcome,
        })
    }

    /// Results arrive in the schedule's order. So the references come in the plan's order, and all
    /// of them before the first mutant.
    fn record(&self, finished: Finished, outcomes: &mut Vec<ProblemOutcomes>) {
        match finished {
            Finished::Reference { problem, outcome } => {
                let site_count = self.problems[problem].reference.mutants.len();
                outcomes.push(ProblemOutcomes {
                    reference: outcome,
                    mutants: vec![None; site_count],
                });
            }
            Finished::Mutant {
                problem,
                site,
                outcome,
            } => outcomes[problem].mutants[site] = Some(outcome),
        }
    }
}

fn limits_for_family(limits: Limits, family: Family) -> Limits {
    if family != Family::Flip
        && let Some(steps) = limits.steps
    {
        return limits.with_steps(steps.saturating_mul(OTHER_FAMILIES_STEP_FACTOR));
    }
    limits
}
