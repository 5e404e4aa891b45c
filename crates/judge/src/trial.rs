//! Runs one program against its problem's tests, under the limits of a model's sample.

use std::time::Duration;

use bugsmith_records::{Failure, Problem, Verdict};

use crate::parts::{BASE_PART, LAST_PART};
use crate::suite::Kind;
use crate::{Error, Job, Outcome, Policy, Runner, Suite, Suites, TestCount};

/// What a program's tests say of it.
pub struct Ruling {
    pub verdict: Verdict,
    /// A program that passes has none.
    pub failure: Option<Failure>,
    /// It is there if it was asked for, and the problem has separate tests.
    pub test_count: Option<TestCount>,
    /// Whether it passes the base inputs, for a problem that has base and plus inputs. In a set
    /// with generated tests, the base is the real tests.
    pub passed_base: Option<bool>,
    /// The module that it could not import, if that is how it failed.
    pub missing_module: Option<Box<str>>,
    /// The reference's run, if that failed to give the expected values.
    pub failing_reference: Option<Box<Outcome>>,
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

/// How a model's samples are judged. All workers share it.
pub struct Trial<'a> {
    pub suites: &'a Suites,
    /// What replaces a problem's usual time limit.
    pub timeout: Option<Duration>,
    /// Whether to go on after a sample's first failure, and count the tests that it passes.
    pub counts_tests: bool,
}

impl Trial<'_> {
    pub fn run_sample(
        &self,
        runner: &mut Runner,
        problem: &Problem,
        program: &str,
    ) -> Result<Ruling, Error> {
        let suite = self.suites.get(problem)?;
        if let Kind::Oracle(_) = suite.kind {
            return self.run_in_parts(runner, &suite, program);
        }

        let job = self.job(program, &suite);
        let outcome = run_beside_reference(runner, problem, job)?;
        let mut ruling = Ruling::of(&outcome);
        if self.suites.has_generated_tests() {
            ruling.passed_base = Some(outcome.passed() || outcome.failure.is_of_generated_test());
        }
        if self.counts_tests {
            ruling.test_count = match &suite.kind {
                Kind::Stdio(tests) => Some(TestCount::of_contest(tests, &outcome, |suite| {
                    run_beside_reference(runner, problem, Job { suite, ..job })
                })?),
                Kind::Pytest(function) => Some(TestCount::in_project(&function.tests, &outcome)),
                Kind::Function(_) | Kind::Oracle(_) | Kind::Compile | Kind::Unanswered(_) => None,
            };
        }
        Ok(ruling)
    }

    fn run_in_parts(
        &self,
        runner: &mut Runner,
        suite: &Suite,
        program: &str,
    ) -> Result<Ruling, Error> {
        let parts = runner.run_parts(program, suite, self.timeout, LAST_PART)?;
        let mut ruling = Ruling::of(&parts.outcome);
        ruling.passed_base = Some(parts.passed_base);
        ruling.failing_reference = parts.failing_reference.map(Box::new);
        if self.counts_tests && ruling.failing_reference.is_none() {
            ruling.test_count =
                runner.count_in_parts(program, suite, self.timeout, &parts.outcome)?;
        }
        Ok(ruling)
    }

    /// Runs the problem's reference as if it were a sample.
    pub fn run_reference(&self, runner: &mut Runner, problem: &Problem) -> Result<Outcome, Error> {
        let _span = tracing::debug_span!("reference", task_id = ?problem.task_id).entered();
        let suite = self.suites.get(problem)?;
        let program = &problem.reference();
        if let Kind::Oracle(_) = suite.kind {
            // Another model's samples may get further than these did.
            if let Some(failure) = runner.find_failing_part(&suite)? {
                return Ok(failure);
            }
            let base = runner.run_parts(program, &suite, self.timeout, BASE_PART)?;
            return Ok(base.failing_reference.unwrap_or(base.outcome));
        }

        let mut outcome = run_beside_reference(runner, problem, self.job(program, &suite))?;
        runner.name_refusal(program, &suite, &mut outcome)?;
        Ok(outcome)
    }

    fn job<'j>(&self, program: &'j str, suite: &'j Suite) -> Job<'j> {
        let mut job = Job::new(program, suite).explained();
        job.limits.cpu = self.timeout.unwrap_or(job.limits.cpu);
        job
    }
}

/// Runs a job under its flat limits, and again under wider ones if the reference needs them too.
fn run_beside_reference(
    runner: &mut Runner,
    problem: &Problem,
    mut job: Job<'_>,
) -> Result<Outcome, Error> {
    let outcome = runner.run(job)?;
    if !matches!(outcome.verdict, Verdict::Timeout | Verdict::MemoryLimit) {
        return Ok(outcome);
    }

    let flat = job.limits;
    let policy = Policy::for_samples(job.suite, flat);
    let program = &problem.reference();
    let baseline = tracing::debug_span!("reference")
        .in_scope(|| policy.measure(runner, Job { program, ..job }))?;
    if !baseline.reference.passed() || baseline.limits == flat {
        return Ok(outcome);
    }
    job.limits = baseline.limits;
    runner.run(job)
}
