//! Judges a program for one function of a project, by the tests that reach that function.

mod coverage;
mod hunt;
mod runs;

use std::collections::HashMap;
use std::time::Duration;

use bugsmith_files::content_key;
use bugsmith_jail::Limits;
use bugsmith_python::{
    FunctionInProject, Interpreters, Manner, Observe, Placement, PytestOrder, PytestReport,
    TestOutcome, exceptions,
};
use bugsmith_records::{Failure, Verdict};

use crate::baseline::round_up;
use crate::shared::Shared;
use crate::{Error, Job, Outcome, RunMode, ruling};

pub use self::coverage::{Coverage, CoveredTest};
pub use self::hunt::{Hunter, Quarry};
pub use self::runs::PytestRun;

/// A mutant that runs past its limits is dropped, so tight ones can cost a row but not a truth.
const MUTANT_CPU_FACTOR: u32 = 10;
const MUTANT_MIN_TEST_CPU: Duration = Duration::from_millis(250);
const MUTANT_MEMORY_FACTOR: u64 = 2;

impl Outcome {
    /// The limits for the same tests on a patched project, if this run was on the unchanged one.
    pub fn limits_for_patches(&self) -> Limits {
        mutant_limits(self, 0).with_memory(Limits::default().memory)
    }
}

pub(crate) fn judge(
    interpreters: &mut Interpreters,
    shared: &Shared,
    function: &FunctionInProject,
    job: Job<'_>,
) -> Result<Outcome, Error> {
    let observe = if job.mode.is_probed {
        Observe::Probes
    } else {
        Observe::Nothing
    };
    let mut manner = Manner {
        tests: None,
        haste: job.mode.haste,
        differs_after_import: job.mode.differs_after_import,
        observe,
        reimports: job.mode.reimports,
        is_guarded: job.mode.placement != Placement::Plain,
    };
    let mut tests = job.mode.tests.unwrap_or(&function.tests.pytest);
    loop {
        manner.tests = Some(tests);
        let exit = function.run(interpreters, job.program, job.limits, manner)?;
        let outcome = rule_on(PytestRun::of(exit.into()), tests, job.mode);

        // Each test passes alone and in the whole suite. But among those of one function, a test
        // may lack the one that clears up before it, and must then start a run of its own.
        let failed = outcome.failure.test.as_ref();
        let place = tests
            .iter()
            .position(|test| Some(test) == failed)
            .unwrap_or(0);
        if place == 0 || job.mode.tests.is_some() || pass_together(interpreters, shared, function)?
        {
            return Ok(outcome);
        }
        tests = &tests[place..];
    }
}

/// Whether the tests of a `function` pass in one run on the unchanged project.
fn pass_together(
    interpreters: &mut Interpreters,
    shared: &Shared,
    function: &FunctionInProject,
) -> Result<bool, Error> {
    let tests = &function.tests.pytest;
    let key = content_key(&[function.project.key(), &content_key(tests)]);
    shared.passing_together.get_or_make(key, || {
        let exit = interpreters.run_pytest(&function.project, &PytestOrder::only(tests))?;
        Ok(rule_on(PytestRun::of(exit.into()), tests, RunMode::default()).passed())
    })
}

/// The outcome of a run that was to be of these `tests`.
fn rule_on(run: PytestRun, tests: &[String], mode: RunMode<'_>) -> Outcome {
    let PytestRun {
        ending: mut outcome,
        mut report,
    } = run;
    let failures = report
        .results
        .iter()
        .filter(|result| result.outcome == TestOutcome::Failed);
    let refusals: Vec<bool> = failures
        .map(|result| result.refused_call.is_some())
        .collect();
    let only_refusals_failed = !refusals.is_empty() && !refusals.contains(&false);

    if mode.haste.stops_at_failure && !only_refusals_failed {
        // The run has gone on past these, to the failure that counts.
        report
            .results
            .retain(|result| result.refused_call.is_none());
    }

    if outcome.verdict == Verdict::Error {
        // pytest could not start, as when a `conftest.py` imports code that now raises.
        outcome.failure.tests = tests.to_vec();
        outcome.failure.test = tests.first().cloned();
    } else if !outcome.passed() {
        outcome.failure.test = report.unfinished_test;
    } else if let Some((verdict, failure)) = failure_in(&report, tests, mode.is_probed) {
        outcome.verdict = verdict;
        outcome.failure = failure;
    }

    // Outside the sandbox, these tests might have passed or never ended. So none is listed.
    let message = outcome.failure.message.as_deref().unwrap_or_default();
    if exceptions::is_lack_of_memory(message) || only_refusals_failed {
        outcome.failure.tests.clear();
    } else if mode.haste.stops_at_failure {
        // A module that cannot be imported fails all its tests at once.
        outcome.failure.tests.truncate(1);
    }
    outcome
}

/// How a run that came to its end has failed, unless each test has passed.
fn failure_in(
    report: &PytestReport,
    tests: &[String],
    is_probed: bool,
) -> Option<(Verdict, Failure)> {
    let mut results = HashMap::new();
    for result in &report.results {
        // Two tests can have one id, and then both must pass.
        let known = results.entry(&result.test).or_insert(result);
        if known.outcome == TestOutcome::Passed {
            *known = result;
        }
    }

    let mut failure = Failure::default();
    let mut not_run = None;
    for test in tests {
        let result = results.get(test);
        let message = match result.map(|result| result.outcome) {
            Some(TestOutcome::Passed) => continue,
            Some(TestOutcome::Failed) => result.and_then(|result| result.summary.as_deref()),
            None if report.why_uncollected(test).is_some() => report.why_uncollected(test),
            Some(TestOutcome::Skipped) | None => {
                not_run.get_or_insert(test);
                continue;
            }
        };
        if failure.tests.is_empty() {
            failure.test = Some(test.clone());
            failure.message = message.map(ruling::as_evidence);
        }
        failure.tests.push(test.clone());
    }

    if !failure.tests.is_empty() {
        let message = failure.message.as_deref().unwrap_or_default();
        let verdict = if exceptions::is_failed_check(message) {
            Verdict::Fail
        } else {
            Verdict::Error
        };
        return Some((verdict, failure));
    }
    // A probe at import leaves every test open.
    let test = not_run.filter(|_| !is_probed)?;
    let mut failure = Failure::from_message("the test was skipped, or is no longer there");
    failure.test = Some(test.clone());
    Some((Verdict::EarlyExit, failure))
}

/// The limits of a function's mutants, beside a `reference` that passed with this much `memory`.
pub(crate) fn mutant_limits(reference: &Outcome, memory: u64) -> Limits {
    let mut test_cpu = reference.slowest_call * MUTANT_CPU_FACTOR;
    if test_cpu > MUTANT_MIN_TEST_CPU {
        test_cpu = round_up(test_cpu);
    }
    PytestOrder::only(&[])
        .limits
        .with_cpu_per_call(test_cpu.max(MUTANT_MIN_TEST_CPU))
        .with_memory(memory * MUTANT_MEMORY_FACTOR)
}
