//! Runs each test by itself, to see that it passes so and what it reaches.

use std::collections::HashMap;
use std::time::Duration;

use bugsmith_judge::{CoveredTest, Error, PytestRun, Runner, Sandbox};
use bugsmith_messages::Progress;
use bugsmith_python::{Observe, PytestOrder, PytestReport, TestOutcome};
use bugsmith_records::{Project, SetAside, SuiteTest, Verdict};
use tracing::debug_span;

use super::causes;
use super::chance::ChanceTests;

/// A test that passes half the time gets through so many more runs once in 65,536 times.
const CHANCE_RUNS: u32 = 16;
/// A slow test gets only as many as fit in this time, but no fewer than these.
const CHANCE_TIME: Duration = Duration::from_secs(1);
const MIN_CHANCE_RUNS: u32 = 2;

/// A test's run by itself, with the tracing.
struct Traced {
    run: PytestRun,
    memory: u64,
}

/// Returns the tests of the `suite` that are used, and sets aside the others. `whole` is a run of
/// them all.
pub(super) fn run_each(
    project: &Project,
    suite: &mut [SuiteTest],
    whole: &PytestReport,
    sandbox: &Sandbox<'_>,
    progress: &dyn Progress,
) -> Result<Vec<CoveredTest>, Error> {
    let chance_tests = ChanceTests::find(suite, project.snapshot());
    let mut seconds_in_suite = HashMap::new();
    for result in &whole.results {
        seconds_in_suite.insert(&result.test, result.seconds);
    }

    let candidates = Vec::from_iter(suite.iter_mut().filter(|test| test.set_aside.is_none()));
    progress.start("tests alone", Some(candidates.len()));
    let covered = sandbox.map(candidates, |runner, test| {
        let id = test.test.clone();
        let _span = debug_span!("alone", test = ?id).entered();
        let run = run_alone(runner, project, &id, chance_tests.contains(&id))?;
        progress.advance(1);
        let Traced { run, memory } = match run {
            Ok(traced) => traced,
            Err(set_aside) => {
                *test = set_aside;
                return Ok(None);
            }
        };
        let seconds = seconds_in_suite.get(&id).copied().unwrap_or_default();
        Ok(Some(CoveredTest {
            may_vary: chance_tests.contains(&id),
            id,
            draws_examples: run
                .report
                .results
                .iter()
                .any(|result| result.draws_examples),
            reach: run.report.reach,
            memory,
            time_alone: run.ending.cpu,
            time_in_suite: Duration::try_from_secs_f64(seconds).unwrap_or_default(),
        }))
    })?;
    Ok(covered.into_iter().flatten().collect())
}

/// Returns the run that was traced, or the test as it is set aside.
fn run_alone(
    runner: &mut Runner,
    project: &Project,
    test: &String,
    may_pass_by_chance: bool,
) -> Result<Result<Traced, SuiteTest>, Error> {
    let mut order = PytestOrder::only(std::slice::from_ref(test));
    order.observe = Observe::Calls;
    let [least_memory, more_memories @ ..] = CoveredTest::MEMORIES;
    order.limits.memory = least_memory;
    let mut traced = runner.recall_pytest(project, &order)?;
    // A lack of memory also shows as a thread that cannot start, or a library that cannot load.
    for memory in more_memories {
        if why_no_pass(&traced).is_some() && traced.ending.verdict != Verdict::Timeout {
            order.limits.memory = memory;
            traced = runner.recall_pytest(project, &order)?;
        }
    }

    // A test of the stack's depth or of a debugger may mind only the tracing.
    order.observe = Observe::Nothing;
    if why_no_pass(&traced).is_some()
        && let Some(cause) = why_no_pass(&runner.recall_pytest(project, &order)?)
    {
        return Ok(Err(SuiteTest::set_aside(
            test,
            SetAside::NeedsOthers,
            cause,
        )));
    }

    order.haste.skips_last_teardown = true;
    let mut spent = Duration::ZERO;
    while may_pass_by_chance
        && order.seed < CHANCE_RUNS
        && (order.seed < MIN_CHANCE_RUNS || spent < CHANCE_TIME)
    {
        order.seed += 1;
        let run = runner.recall_pytest(project, &order)?;
        spent += run.ending.cpu;
        if let Some(cause) = why_no_pass(&run) {
            let cause = format!("in some runs, {cause}");
            return Ok(Err(SuiteTest::set_aside(test, SetAside::Varies, cause)));
        }
    }
    Ok(Ok(Traced {
        run: traced,
        memory: order.limits.memory,
    }))
}

fn why_no_pass(run: &PytestRun) -> Option<String> {
    if !run.ending.passed() {
        return Some(run.ending.failure.message.clone().unwrap_or_default());
    }
    let results = &run.report.results;
    if results.is_empty() {
        return Some("pytest does not find it again".to_owned());
    }
    results
        .iter()
        .find(|it| it.outcome != TestOutcome::Passed)
        .map(causes::of)
}
