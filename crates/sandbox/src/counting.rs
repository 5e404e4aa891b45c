//! Counts the tests that a program passes, where a problem has separate ones.
//!
//! A verdict needs only the first failure. So counting takes further runs, and starts from the
//! verdict's outcome.

use std::time::Duration;

use bugsmith_records::Verdict;

use crate::job::TestKind;
use crate::parts::{BASE_PART, LAST_PART, limits_beside};
use crate::{Error, Job, Outcome, Runner, Tests, recording};

/// After so many tests have timed out or crashed, the rest count as failed. An endless program
/// would otherwise cost its limit once for each test.
const MAX_SETBACKS: usize = 3;
/// What `mark_each` in `python/bugsmith_parts.py` writes for an input that passes.
const PASSED_MARK: u8 = b'+';

/// How many of its problem's tests a program passes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct TestCount {
    pub passed: usize,
    pub total: usize,
}

impl TestCount {
    /// Counts for a function of a project that had this `outcome`. Other tests give `None`.
    pub fn in_project(tests: &Tests, outcome: &Outcome) -> Option<Self> {
        let total = tests.in_project()?.tests.pytest.len();
        let failed = outcome.failure.tests.len();
        // A run that did not come to its end has no list of failures.
        let is_counted = outcome.passed() || failed > 0;
        let passed = if is_counted { total - failed } else { 0 };
        Some(Self { passed, total })
    }

    /// Counts for a contest program that had this `outcome` on all the `tests` together. `run_one`
    /// runs it on a single test. Other kinds of tests give `None`.
    pub fn of_contest<E>(
        tests: &Tests,
        outcome: &Outcome,
        mut run_one: impl FnMut(&Tests) -> Result<Outcome, E>,
    ) -> Result<Option<Self>, E> {
        let TestKind::Stdio(stdio) = &tests.kind else {
            return Ok(None);
        };
        let total = stdio.list.len();
        let failing_name = outcome.failure.test.as_ref();
        let mut names = stdio.list.iter().map(|test| Some(&test.name));
        let Some(first_failure) = names.position(|name| name == failing_name) else {
            // It has passed them all, or it does not compile.
            let passed = if outcome.passed() { total } else { 0 };
            return Ok(Some(Self { passed, total }));
        };

        let mut passed = first_failure;
        let mut setbacks = usize::from(is_setback(outcome));
        for test in &stdio.list[first_failure + 1..] {
            if setbacks < MAX_SETBACKS
                && let Some(alone) = Tests::stdio([test.clone()])
            {
                let outcome = run_one(&alone.compared_by(stdio.comparison))?;
                passed += usize::from(outcome.passed());
                setbacks += usize::from(is_setback(&outcome));
            }
        }
        Ok(Some(Self { passed, total }))
    }
}

fn is_setback(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Timeout | Verdict::Crash)
}

impl Runner {
    /// Counts the inputs for a program that had this `outcome` in
    /// [`run_in_parts`](Self::run_in_parts). It is `None` if the reference fails on any part.
    pub fn count_in_parts(
        &mut self,
        program: &str,
        tests: &Tests,
        input_cpu: Option<Duration>,
        outcome: &Outcome,
    ) -> Result<Option<TestCount>, Error> {
        let mut count = TestCount::default();
        let mut setbacks = 0;
        for part in BASE_PART..=LAST_PART {
            let recording = recording::of(self, tests, part)?;
            if !recording.reference.passed() {
                return Ok(None);
            }
            count.total += recording.inputs();
            if outcome.passed() {
                count.passed = count.total;
                continue;
            }

            let mut next = 0;
            while next < recording.inputs() && setbacks < MAX_SETBACKS {
                let run = self.run_or_recall(Job {
                    program,
                    tests: &tests.to_mark(part, &recording.values, next),
                    limits: limits_beside(&recording, input_cpu),
                })?;
                for &mark in run.recording.iter().take(recording.inputs() - next) {
                    count.passed += usize::from(mark == PASSED_MARK);
                    next += 1;
                }
                if next < recording.inputs() {
                    // The run ended in this input, and another takes up the rest.
                    next += 1;
                    setbacks += 1;
                }
            }
        }
        Ok(Some(count))
    }
}
