//! Looks for one test that kills a project's mutant, with as few runs of tests as it can.
//!
//! The tests that reach the changed lines run until one fails. An earlier one may be to blame for
//! that, so a killer must fail as the first of its run. The unchanged function is the control: it
//! goes through the same steps, and must pass.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use bugsmith_jail::Limits;
use bugsmith_python::{FunctionInProject, PytestOrder};
use bugsmith_workers::Memo;
use tracing::debug_span;

use super::coverage::{Coverage, CoveredTest, Killers};
use super::{MUTANT_MEMORY_FACTOR, MUTANT_MIN_TEST_CPU};
use crate::policy::SMALL_MEMORY;
use crate::{Baseline, Error, Job, Outcome, Runner};

/// A test gets so many times what it took alone, where tracing has slowed it already.
const TEST_TIME_FACTOR: u32 = 5;
const MIN_COLLECTION_LIMIT: Duration = Duration::from_secs(2);
/// After a fresh start, a test may be the first to import something.
const MIN_FRESH_TEST_LIMIT: Duration = Duration::from_secs(1);

/// A test that reads the clock may fail on a busy machine, and so must fail so many times more.
const FURTHER_FAILURES: u32 = 2;

/// For the estimate: about so many runs show that a mutant is killed, and about this share of the
/// tests that reach a mutant are run.
const RUNS_OF_A_KILL: u32 = 2;
const SHARE_OF_TESTS_RUN: f64 = 0.25;

/// Judges the mutants of one project. All workers share it.
pub struct Hunter {
    coverage: Arc<Coverage>,
    /// Whether each control has passed.
    controls: Memo<Control, bool>,
}

#[derive(PartialEq, Eq, Hash)]
struct Control {
    test: String,
    start: Start,
    /// The key of the function that is swapped. A fresh start is the same for all.
    function: Option<String>,
}

/// How a run comes by the changed code. The quickest is first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Start {
    Swap,
    HastyImport,
    PlainImport,
}

/// A mutant of a function, with the lines whose run could show it.
pub struct Quarry<'a> {
    pub job: Job<'a>,
    pub function: &'a FunctionInProject,
    pub lines: RangeInclusive<usize>,
}

impl Hunter {
    pub fn new(coverage: Arc<Coverage>) -> Self {
        Self {
            coverage,
            controls: Memo::default(),
        }
    }

    /// The limits for all tests of a `function` together. The survey has shown that they pass.
    pub fn baseline(&self, function: &FunctionInProject) -> Baseline {
        let tests = self.coverage.tests_of(&function.tests);
        let limits = self.call_limits(&tests, Start::Swap);
        // The first limit is for collecting, which only such a function's runs do.
        let is_swapped = !function.tests.runs_at_import;
        let slowest = limits.into_iter().skip(usize::from(is_swapped)).max();
        Baseline {
            limits: limits_for(&tests).with_cpu_per_call(slowest.unwrap_or_default()),
            ..Baseline::unmeasured()
        }
    }

    /// A failure in the outcome lists the one test that was seen to kill the mutant, if any was.
    pub fn judge(&self, runner: &mut Runner, quarry: &Quarry<'_>) -> Result<Outcome, Error> {
        let killers = self.killers(quarry.function, &quarry.lines);
        let mut start = if killers.is_at_import {
            Start::HastyImport
        } else {
            Start::Swap
        };
        let mut waiting = killers.tests.as_slice();
        // Collecting is most of a hasty import's cost, so one file's tests get the first try.
        let mut is_one_file = start == Start::HastyImport;
        loop {
            let mut tests = waiting;
            if let Some(first) = waiting.first().filter(|_| is_one_file) {
                let of_its_file = waiting.iter().take_while(|it| it.file() == first.file());
                tests = &waiting[..of_its_file.count()];
            }
            let outcome = self.run(runner, quarry.job, tests, start)?;
            if outcome.passed() && tests.len() < waiting.len() {
                waiting = &waiting[tests.len()..];
                is_one_file = false;
                continue;
            }
            let failed = outcome.failure.tests.first();
            let Some(place) = tests.iter().position(|test| Some(&test.id) == failed) else {
                return Ok(outcome);
            };

            if place > 0 || (start == Start::HastyImport && !is_one_file) {
                waiting = &waiting[place..];
            } else if !self.fails_again(runner, quarry.job, tests[0], start)?
                || self.is_hidden_in_suite(runner, quarry, tests[0], start)?
            {
                waiting = &waiting[1..];
            } else if self.passes_control(runner, quarry, tests[0], start)? {
                return Ok(outcome);
            } else if start == Start::PlainImport {
                waiting = &waiting[1..];
            } else {
                // The shortcut may be to blame.
                start = Start::PlainImport;
            }
            is_one_file = start == Start::HastyImport;
        }
    }

    /// About how long one worker takes for [`Self::judge`].
    pub fn time_to_judge(
        &self,
        function: &FunctionInProject,
        lines: &RangeInclusive<usize>,
    ) -> Duration {
        let killers = self.killers(function, lines);
        let first = killers
            .tests
            .first()
            .map_or(Duration::ZERO, |test| test.time_alone);
        let all: Duration = killers.tests.iter().map(|test| test.time_in_suite).sum();
        let mut time = first * RUNS_OF_A_KILL + all.mul_f64(SHARE_OF_TESTS_RUN);
        if killers.is_at_import {
            time += self.coverage.collection_time / 2;
        }
        time
    }

    fn killers(&self, function: &FunctionInProject, lines: &RangeInclusive<usize>) -> Killers<'_> {
        let last_line = function.reference().lines().count();
        self.coverage.killers(&function.tests, last_line, lines)
    }

    fn fails_again(
        &self,
        runner: &mut Runner,
        mut job: Job<'_>,
        test: &CoveredTest,
        start: Start,
    ) -> Result<bool, Error> {
        for attempt in (1..=FURTHER_FAILURES).filter(|_| test.may_vary) {
            job.mode.attempt = attempt;
            if self.run(runner, job, &[test], start)?.passed() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether the `test` passes after the earlier ones that leave state behind. A sample meets the
    /// tests in the suite's order, and would pass with this bug.
    fn is_hidden_in_suite(
        &self,
        runner: &mut Runner,
        quarry: &Quarry<'_>,
        test: &CoveredTest,
        start: Start,
    ) -> Result<bool, Error> {
        let mut tests = self
            .coverage
            .leaving_state_before(test, &quarry.function.tests);
        if tests.is_empty() {
            return Ok(false);
        }
        tests.push(test);
        let _span = debug_span!("after others").entered();
        Ok(self.run(runner, quarry.job, &tests, start)?.passed())
    }

    fn passes_control(
        &self,
        runner: &mut Runner,
        quarry: &Quarry<'_>,
        test: &CoveredTest,
        start: Start,
    ) -> Result<bool, Error> {
        let control = Control {
            test: test.id.clone(),
            start,
            function: (start == Start::Swap).then(|| quarry.function.key.clone()),
        };
        self.controls.get_or_make(control, || {
            let _span = debug_span!("control").entered();
            let mut job = quarry.job;
            job.program = quarry.function.reference();
            job.mode.haste.skips_last_teardown = true;
            Ok(self.run(runner, job, &[test], start)?.passed())
        })
    }

    fn run(
        &self,
        runner: &mut Runner,
        job: Job<'_>,
        tests: &[&CoveredTest],
        start: Start,
    ) -> Result<Outcome, Error> {
        let ids: Vec<String> = tests.iter().map(|test| test.id.clone()).collect();
        let call_limits = self.call_limits(tests, start);
        let mut job = job.with_limits(limits_for(tests));
        job.mode.tests = Some(&ids);
        job.mode.reimports = start != Start::Swap;
        job.mode.differs_after_import = start == Start::Swap;
        job.mode.haste.imports_hastily = start == Start::HastyImport;
        job.mode.haste.limits = &call_limits;
        job.mode.haste.stops_at_failure = true;
        runner.run(job)
    }

    /// The limit for collecting, and then that for each of the `tests`.
    fn call_limits(&self, tests: &[&CoveredTest], start: Start) -> Vec<Duration> {
        let floor = match start {
            Start::Swap => MUTANT_MIN_TEST_CPU,
            Start::HastyImport | Start::PlainImport => MIN_FRESH_TEST_LIMIT,
        };
        let mut limits = vec![limit_beside(
            self.coverage.collection_time,
            MIN_COLLECTION_LIMIT,
        )];
        for test in tests {
            limits.push(limit_beside(test.time_alone, floor));
        }
        limits
    }
}

fn limits_for(tests: &[&CoveredTest]) -> Limits {
    let needed = tests.iter().map(|test| test.memory).max();
    PytestOrder::only(&[])
        .limits
        .with_memory(needed.unwrap_or(SMALL_MEMORY) * MUTANT_MEMORY_FACTOR)
}

/// It is the `floor` times a power of two, so that noise in a measurement seldom moves it.
fn limit_beside(measured: Duration, floor: Duration) -> Duration {
    let mut limit = floor;
    while limit < measured * TEST_TIME_FACTOR {
        limit *= 2;
    }
    limit
}
