//! Runs one program against its problem's tests, under the limits of a model's sample.

use std::time::Duration;

use bugsmith_records::{Failure, Verdict};
use bugsmith_replies::ProgramKind;
use bugsmith_sandbox::{
    Job, Limits, Outcome, Policy, Runner, StageError as Error, Suites, TestCount, Tests,
};

use crate::settings::Settings;
use crate::targets::{Target, Targets};

/// What a program's tests say of it.
pub(crate) struct Ruling {
    pub(crate) verdict: Verdict,
    /// A program that passes has none.
    pub(crate) failure: Option<Failure>,
    /// It is there if it was asked for, and the problem has separate tests.
    pub(crate) test_count: Option<TestCount>,
    /// Whether it passes the base inputs, for a problem that has base and plus inputs. In a set
    /// with generated tests, the base is the real tests.
    pub(crate) passed_base: Option<bool>,
    /// The module that it could not import, if that is how it failed.
    pub(crate) missing_module: Option<Box<str>>,
    /// The reference's run, if that failed to give the expected values.
    pub(crate) failing_reference: Option<Box<Outcome>>,
}

impl Ruling {
    fn of(outcome: &Outcome) -> Self {
        Self {
            verdict: outcome.verdict,
            failure: (!outcome.passed()).then(|| outcome.failure.clone()),
            test_count: None,
            passed_base: None,
            missing_module: outcome.missing_module().map(Box::from),
            failing_reference: None,
        }
    }
}

/// All workers share it.
pub(crate) struct Trial<'a> {
    suites: &'a Suites,
    /// What replaces a problem's usual time limit.
    timeout: Option<Duration>,
    counts_tests: bool,
}

impl<'a> Trial<'a> {
    pub(crate) fn new(targets: &'a Targets, settings: &Settings) -> Self {
        Self {
            suites: &targets.suites,
            timeout: settings.timeout,
            counts_tests: settings.count_tests,
        }
    }

    pub(crate) fn run_sample(
        &self,
        runner: &mut Runner,
        target: &Target,
        program: &str,
    ) -> Result<Ruling, Error> {
        let (tests, flat) = self.suite(target)?;
        if tests.are_in_parts() {
            return self.run_in_parts(runner, &tests, program);
        }

        let job = Job {
            program,
            tests: &tests.explained(),
            limits: flat,
        };
        let outcome = run_beside_reference(runner, target, job)?;
        let mut ruling = Ruling::of(&outcome);
        if self.suites.has_generated_tests() {
            ruling.passed_base = Some(outcome.passed() || outcome.failure.is_of_generated_test());
        }
        if self.counts_tests && job.tests.are_of_project() {
            ruling.test_count = TestCount::in_project(job.tests, &outcome);
        } else if self.counts_tests {
            ruling.test_count = TestCount::of_contest(job.tests, &outcome, |tests| {
                run_beside_reference(runner, target, Job { tests, ..job })
            })?;
        }
        Ok(ruling)
    }

    fn run_in_parts(
        &self,
        runner: &mut Runner,
        tests: &Tests,
        program: &str,
    ) -> Result<Ruling, Error> {
        let parts = runner.run_in_parts(program, tests, self.timeout)?;
        let mut ruling = Ruling::of(&parts.outcome);
        ruling.passed_base = Some(parts.passed_base);
        ruling.failing_reference = parts.failing_reference.map(Box::new);
        if self.counts_tests && ruling.failing_reference.is_none() {
            ruling.test_count =
                runner.count_in_parts(program, tests, self.timeout, &parts.outcome)?;
        }
        Ok(ruling)
    }

    /// Whether the reference computes the expected values of the target's tests.
    pub(crate) fn is_judged_by_reference(&self, target: &Target) -> Result<bool, Error> {
        Ok(self.suite(target)?.0.are_in_parts())
    }

    /// Runs the target's reference as if it were a sample.
    pub(crate) fn run_reference(
        &self,
        runner: &mut Runner,
        target: &Target,
    ) -> Result<Outcome, Error> {
        let _span = tracing::debug_span!("reference", task_id = ?target.problem.task_id).entered();
        let (tests, flat) = self.suite(target)?;
        let program = &target.problem.reference();
        if tests.are_in_parts() {
            // Another model's samples may get further than these did.
            if let Some(failure) = runner.find_failing_part(&tests)? {
                return Ok(failure);
            }
            let base = runner.run_base_part(program, &tests, self.timeout)?;
            return Ok(base.failing_reference.unwrap_or(base.outcome));
        }

        let job = Job {
            program,
            // They are then compiled once for the samples and the reference.
            tests: &tests.explained(),
            limits: flat,
        };
        let mut outcome = run_beside_reference(runner, target, job)?;
        runner.name_refusal(&target.problem, &mut outcome)?;
        Ok(outcome)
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
        ProgramKind::Function { .. } | ProgramKind::InFile { .. } => Policy::Samples { flat },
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
