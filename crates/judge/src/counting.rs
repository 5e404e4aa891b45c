//! Counts the tests that a program passes, where a problem has separate ones.
//!
//! A verdict needs only the first failure. So counting takes further runs, and starts from the
//! verdict's outcome.

use std::time::Duration;

use bugsmith_python::{PASSED_MARK, Stage, count_inputs};
use bugsmith_records::{ProjectTests, Verdict};

use crate::parts::{BASE_PART, LAST_PART, limits_beside};
use crate::suite::StdioTests;
use crate::{Error, Job, Outcome, Runner, Suite, recording};

/// After so many tests have timed out or crashed, the rest count as failed. An endless program
/// would otherwise cost its limit once for each test.
const MAX_SETBACKS: usize = 3;

/// How many of its problem's tests a program passes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct TestCount {
    pub passed: usize,
    pub total: usize,
}

impl TestCount {
    /// Counts for a function of a project that had this `outcome`.
    pub(crate) fn in_project(tests: &ProjectTests, outcome: &Outcome) -> Self {
        let total = tests.pytest.len();
        let failed = outcome.failure.tests.len();
        // A run that did not come to its end has no list of failures.
        let is_counted = outcome.passed() || failed > 0;
        let passed = if is_counted { total - failed } else { 0 };
        Self { passed, total }
    }

    /// Counts for a contest program that had this `outcome` on all its tests together. `run_one`
    /// runs it on a single test.
    pub(crate) fn of_contest(
        stdio: &StdioTests,
        outcome: &Outcome,
        mut run_one: impl FnMut(Suite) -> Result<Outcome, Error>,
    ) -> Result<Self, Error> {
        let total = stdio.list.len();
        let failing_name = outcome.failure.test.as_ref();
        let mut names = stdio.list.iter().map(|test| Some(&test.name));
        let Some(first_failure) = names.position(|name| name == failing_name) else {
            // It has passed them all, or it does not compile.
            let passed = if outcome.passed() { total } else { 0 };
            return Ok(Self { passed, total });
        };

        let mut passed = first_failure;
        let mut setbacks = usize::from(is_setback(outcome));
        for test in &stdio.list[first_failure + 1..] {
            if setbacks < MAX_SETBACKS
                && let Some(alone) = Suite::stdio([test.clone()], stdio.comparison)
            {
                let outcome = run_one(alone)?;
                passed += usize::from(outcome.passed());
                setbacks += usize::from(is_setback(&outcome));
            }
        }
        Ok(Self { passed, total })
    }
}

fn is_setback(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Timeout | Verdict::Crash)
}

impl Runner {
    /// Counts the inputs for a program that had this `outcome` part by part.
    /// It is `None` if the reference fails on any part.
    pub(crate) fn count_in_parts(
        &mut self,
        job: Job<'_>,
        input_cpu: Option<Duration>,
        outcome: &Outcome,
    ) -> Result<Option<TestCount>, Error> {
        let mut count = TestCount::default();
        let mut setbacks = 0;
        for part in BASE_PART..=LAST_PART {
            let recording = recording::of(self, job.suite, part)?;
            if !recording.reference.passed() {
                return Ok(None);
            }
            let inputs = count_inputs(&recording.values);
            count.total += inputs;
            if outcome.passed() {
                count.passed = count.total;
                continue;
            }

            let mut next = 0;
            while next < inputs && setbacks < MAX_SETBACKS {
                let stage = Stage::Mark {
                    part,
                    recording: &recording.values,
                    first: next,
                };
                let job = job.at_stage(stage);
                let run =
                    self.run_or_recall(job.with_limits(limits_beside(&recording, input_cpu)))?;
                for &mark in run.recording.iter().take(inputs - next) {
                    count.passed += usize::from(mark == PASSED_MARK);
                    next += 1;
                }
                if next < inputs {
                    // The run ended in this input, and another takes up the rest.
                    next += 1;
                    setbacks += 1;
                }
            }
        }
        Ok(Some(count))
    }
}
