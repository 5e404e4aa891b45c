//! Runs one program against its problem's tests, under the limits of a model's sample.

use std::time::Duration;

use bugsmith_records::Verdict;
use bugsmith_sandbox::{Job, Limits, Outcome, Policy, Runner, StageError as Error, Suites, Tests};

use super::targets::Target;
use crate::kind::ProgramKind;

/// What a program's tests say of it.
#[derive(Clone)]
pub(super) struct Ruling {
    pub(super) verdict: Verdict,
    /// Whether it passes the base inputs, for a problem that has base and plus inputs. In a set
    /// with generated tests, the base is the real tests.
    pub(super) passed_base: Option<bool>,
    /// The module that it could not import, if that is how it failed.
    pub(super) missing_module: Option<Box<str>>,
    /// The reference's run, if that failed to give the expected values.
    pub(super) failing_reference: Option<Box<Outcome>>,
}

impl Ruling {
    fn of(outcome: &Outcome) -> Self {
        Self {
            verdict: outcome.verdict,
            passed_base: None,
            missing_module: outcome.missing_module().map(Box::from),
            failing_reference: None,
        }
    }
}

/// All workers share it.
pub(super) struct Trial<'a> {
    pub(super) suites: &'a Suites,
    /// What replaces a problem's usual time limit.
    pub(super) timeout: Option<Duration>,
}

impl Trial<'_> {
    pub(super) fn run_sample(
        &self,
        runner: &mut Runner,
        target: &Target,
        program: &str,
    ) -> Result<Ruling, Error> {
        let (tests, flat) = self.suite(target)?;
        if tests.are_in_parts() {
            let parts = runner.run_in_parts(program, &tests, self.timeout)?;
            return Ok(Ruling {
                passed_base: Some(parts.passed_base),
                failing_reference: parts.failing_reference.map(Box::new),
                ..Ruling::of(&parts.outcome)
            });
        }

        let job = Job {
            program,
            tests: &tests,
            limits: flat,
        };
        let outcome = run_beside_reference(runner, target, job)?;
        let mut ruling = Ruling::of(&outcome);
        if self.suites.has_generated_tests() {
            ruling.passed_base = Some(outcome.passed() || outcome.failure.is_of_generated_test());
        }
        Ok(ruling)
    }

    /// Runs the target's reference as if it were a sample.
    pub(super) fn run_reference(
        &self,
        runner: &mut Runner,
        target: &Target,
    ) -> Result<Outcome, Error> {
        let _span = tracing::debug_span!("reference", task_id = ?target.problem.task_id).entered();
        let (tests, flat) = self.suite(target)?;
        let program = &target.problem.reference();
        if tests.are_in_parts() {
            // It has computed the expected values of every other part on which a sample failed.
            let base = runner.run_base_part(program, &tests, self.timeout)?;
            return Ok(base.failing_reference.unwrap_or(base.outcome));
        }

        let job = Job {
            program,
            tests: &tests,
            limits: flat,
        };
        run_beside_reference(runner, target, job)
    }

    fn suite(&self, target: &Target) -> Result<(Tests, Limits), Error> {
        let (tests, usual) = self.suites.get(&target.problem)?;
        Ok((tests, usual.with_cpu(self.timeout.unwrap_or(usual.cpu))))
    }
}

/// Runs a job under its flat limits, and again under wider ones if the reference needs them too.
fn run_beside_reference(
    runner: &mut Runner,
    target: &Target,
    mut job: Job<'_>,
) -> Result<Outcome, Error> {
    let outcome = runner.run(job)?;
    if !matches!(outcome.verdict, Verdict::Timeout | Verdict::MemoryLimit) {
        return Ok(outcome);
    }

    let flat = job.limits;
    let policy = match target.kind {
        ProgramKind::Function { .. } => Policy::Samples { flat },
        ProgramKind::Contest => Policy::ContestSamples { flat },
    };
    let reference = target.problem.reference();
    let baseline = tracing::debug_span!("reference")
        .in_scope(|| policy.measure(runner, &reference, job.tests))?;
    if !baseline.reference.passed() || baseline.limits == flat {
        return Ok(outcome);
    }
    job.limits = baseline.limits;
    Ok(runner.run(job)?)
}
