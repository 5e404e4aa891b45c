//! Looks for one test that kills a project's mutant, with as few runs of tests as it can.
//!
//! The tests that reach the changed lines run until one fails. In that order an earlier one may be
//! to blame, so the killer must fail alone too. The unchanged function is the control: it goes
//! through the same steps, and must pass.

use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use bugsmith_files::content_key;
use bugsmith_python::{FunctionInProject, PytestOrder};
use bugsmith_workers::Memo;
use tracing::debug_span;

use super::coverage::{Coverage, CoveredTest, Killers};
use super::{MUTANT_MIN_TEST_CPU, mutant_limits, rule_on};
use crate::policy::{SMALL_MEMORY, more_memory};
use crate::{Baseline, Error, Job, Outcome, RunMode, Runner};

/// A test gets so many times what it took alone, where tracing has slowed it already.
const TEST_TIME_FACTOR: u32 = 5;
const MIN_COLLECTION_LIMIT: Duration = Duration::from_secs(2);

/// For the estimate: about so many runs show that a mutant is killed, and about this share of the
/// tests that reach a mutant are run.
const RUNS_OF_A_KILL: u32 = 2;
const SHARE_OF_TESTS_RUN: f64 = 0.25;

/// Judges the mutants of one project. All workers share it.
pub struct Hunter {
    coverage: Arc<Coverage>,
    /// By the key of the tests, which many functions have in common.
    baselines: Memo<String, Baseline>,
    /// Whether a test passes on the unchanged code, by the key of the function and the test's id.
    controls: Memo<(String, String), bool>,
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
            baselines: Memo::default(),
            controls: Memo::default(),
        }
    }

    /// Runs all tests of a `function` together on the unchanged project, as a sample will meet them.
    pub fn measure(
        &self,
        runner: &mut Runner,
        function: &FunctionInProject,
    ) -> Result<Baseline, Error> {
        let tests = &function.tests.pytest;
        self.baselines.get_or_make(content_key(tests), || {
            let mut order = PytestOrder::only(tests);
            order.may_start_processes = function.tests.starts_processes;
            order.limits.memory = SMALL_MEMORY;
            loop {
                let run = runner.recall_pytest(&function.project, &order)?;
                let reference = rule_on(run, tests, RunMode::default());
                match more_memory(order.limits.memory, reference.verdict) {
                    Some(memory) => order.limits.memory = memory,
                    None => {
                        return Ok(Baseline {
                            limits: mutant_limits(&reference, order.limits.memory),
                            reference,
                            unrepeatable: None,
                        });
                    }
                }
            }
        })
    }

    /// A failure in the outcome lists the one test that was seen to kill the mutant, if any was.
    pub fn judge(&self, runner: &mut Runner, quarry: &Quarry<'_>) -> Result<Outcome, Error> {
        let killers = self.killers(quarry.function, &quarry.lines);
        let mut job = quarry.job;
        job.mode.haste.stops_at_failure = true;
        job.mode.haste.collects_only_their_files = killers.is_at_import;
        job.mode.differs_after_import = !killers.is_at_import;

        // Collecting is most of the cost of a fresh start, so one file's tests get the first try.
        let (mut tests, mut later_tests) = (killers.tests, Vec::new());
        if let Some(&first) = tests.first().filter(|_| killers.is_at_import) {
            (tests, later_tests) = tests.iter().partition(|test| test.file() == first.file());
        }
        let mut outcome = self.run(runner, job, &tests)?;
        if outcome.passed() && !later_tests.is_empty() {
            tests = later_tests;
            outcome = self.run(runner, job, &tests)?;
        }

        let failed = outcome.failure.tests.first();
        let Some(place) = tests.iter().position(|test| Some(&test.id) == failed) else {
            return Ok(outcome);
        };
        let killer = tests[place];
        if place > 0 {
            outcome = debug_span!("alone").in_scope(|| self.run(runner, job, &[killer]))?;
        }
        if !outcome.failure.tests.is_empty()
            && self.passes_control(runner, quarry.function, job, killer)?
        {
            return Ok(outcome);
        }

        // A shortcut is to blame, so this run takes none.
        let mut job = quarry.job;
        job.mode.haste.stops_at_failure = true;
        job.mode.reimports = true;
        let limits = self.limits_of(&self.coverage.tests_of(&quarry.function.tests));
        job.mode.haste.limits = &limits;
        debug_span!("in order").in_scope(|| runner.run(job))
    }

    /// About how long one worker takes for [`Self::measure`].
    pub fn time_to_measure(&self, function: &FunctionInProject) -> Duration {
        let tests = self.coverage.tests_of(&function.tests);
        tests.iter().map(|test| test.time_in_suite).sum()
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

    fn passes_control(
        &self,
        runner: &mut Runner,
        function: &FunctionInProject,
        mut job: Job<'_>,
        test: &CoveredTest,
    ) -> Result<bool, Error> {
        // A fresh start on the unchanged file is the same for every function.
        let swapped = if job.mode.differs_after_import {
            &function.key
        } else {
            ""
        };
        self.controls
            .get_or_make((swapped.to_owned(), test.id.clone()), || {
                let _span = debug_span!("control").entered();
                job.mode.haste.skips_last_teardown = true;
                let program = function.reference();
                Ok(self.run(runner, Job { program, ..job }, &[test])?.passed())
            })
    }

    fn run(
        &self,
        runner: &mut Runner,
        job: Job<'_>,
        tests: &[&CoveredTest],
    ) -> Result<Outcome, Error> {
        let ids: Vec<String> = tests.iter().map(|test| test.id.clone()).collect();
        let limits = self.limits_of(tests);
        let mut job = job;
        job.mode.tests = Some(&ids);
        job.mode.haste.limits = &limits;
        runner.run(job)
    }

    /// The limit for collecting, and then that for each of the `tests`.
    fn limits_of(&self, tests: &[&CoveredTest]) -> Vec<Duration> {
        let mut limits = vec![limit_beside(
            self.coverage.collection_time,
            MIN_COLLECTION_LIMIT,
        )];
        for test in tests {
            limits.push(limit_beside(test.time_alone, MUTANT_MIN_TEST_CPU));
        }
        limits
    }
}

/// It is the `floor` times a power of two, so that noise in a measurement seldom moves it.
fn limit_beside(measured: Duration, floor: Duration) -> Duration {
    let mut limit = floor;
    while limit < measured * TEST_TIME_FACTOR {
        limit *= 2;
    }
    limit
}
