//! What the pairs of one problem share.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use bugsmith_codenet::{ContestProblem, Corpus};
use bugsmith_records::{ContestRow, IoTest};
use bugsmith_sandbox::{Job, Limits, Outcome, Runner, Tests};

use crate::Error;

/// AtCoder's usual limit, for a problem that the list lacks.
const DEFAULT_TIME_LIMIT_MS: u64 = 2000;
/// What task A of a Beginner Contest is worth.
const FIRST_TASK_SCORE: u32 = 100;

pub(crate) struct Task<'a> {
    pub(crate) row: ContestRow,
    /// Without a final line break.
    pub(crate) docstring: String,
    pub(crate) is_first: bool,
    corpus: &'a Corpus,
    problem: &'a ContestProblem,
    samples: Vec<IoTest>,
    /// Judge tests can be large, and most problems of a build never need them.
    tests: OnceLock<(Arc<[IoTest]>, Option<Tests>)>,
    /// An accepted program serves several pairs, and a splice is often the rejected program itself. Each has a lock of
    /// its own, held while it runs: two runs of a program near its time limit could disagree.
    outcomes: Mutex<HashMap<String, Arc<Mutex<Option<Outcome>>>>>,
    is_near_limit: AtomicBool,
}

impl<'a> Task<'a> {
    pub(crate) fn new(
        corpus: &'a Corpus,
        id: &str,
        problem: &'a ContestProblem,
    ) -> Result<Self, Error> {
        let statement = corpus.statement(problem)?.unwrap_or_default();
        let time_limit_ms = problem.time_limit_ms.unwrap_or(DEFAULT_TIME_LIMIT_MS);
        Ok(Self {
            docstring: statement.docstring().trim_end().to_owned(),
            is_first: problem
                .is_first_task
                .unwrap_or(statement.score == Some(FIRST_TASK_SCORE)),
            row: ContestRow {
                task_id: id.to_owned(),
                title: problem.title.clone(),
                statement: statement.text,
                time_limit_ms,
            },
            samples: statement.samples,
            corpus,
            problem,
            tests: OnceLock::new(),
            outcomes: Mutex::default(),
            is_near_limit: AtomicBool::new(false),
        })
    }

    pub(crate) fn has_tests(&self) -> bool {
        !self.samples.is_empty() || self.problem.has_judge_tests()
    }

    /// The samples, then the judge tests that do not repeat one.
    pub(crate) fn tests(&self) -> Result<&(Arc<[IoTest]>, Option<Tests>), Error> {
        if let Some(tests) = self.tests.get() {
            return Ok(tests);
        }
        let same = |one: &str, other: &str| {
            one.split_ascii_whitespace()
                .eq(other.split_ascii_whitespace())
        };
        let mut tests = self.samples.clone();
        for test in self.corpus.judge_tests(self.problem)? {
            if !tests.iter().any(|earlier| {
                same(&earlier.input, &test.input) && same(&earlier.output, &test.output)
            }) {
                tests.push(test);
            }
        }
        let tests: Arc<[IoTest]> = tests.into();
        Ok(self
            .tests
            .get_or_init(|| (Arc::clone(&tests), Tests::stdio(tests))))
    }

    /// Runs `code` under the docstring, as it will stand in an instance. `None` if there is no test.
    pub(crate) fn judge(&self, runner: &mut Runner, code: &str) -> Result<Option<Outcome>, Error> {
        let Some(tests) = &self.tests()?.1 else {
            return Ok(None);
        };
        let mut outcomes = self.outcomes.lock().unwrap_or_else(PoisonError::into_inner);
        let slot = Arc::clone(outcomes.entry(code.to_owned()).or_default());
        drop(outcomes);
        let mut outcome = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if outcome.is_none() {
            let limits = Limits::default().with_cpu(self.time_limit());
            *outcome = Some(runner.run(Job {
                program: &format!("{}{code}", self.docstring),
                tests,
                limits,
            })?);
        }
        Ok(outcome.clone())
    }

    /// Like [`judge`](Self::judge), and notes a run that a faster or slower machine might have judged otherwise.
    pub(crate) fn judge_timed(
        &self,
        runner: &mut Runner,
        code: &str,
    ) -> Result<Option<Outcome>, Error> {
        let outcome = self.judge(runner, code)?;
        if outcome
            .as_ref()
            .is_some_and(|outcome| outcome.cpu > self.time_limit() / 2)
        {
            self.is_near_limit.store(true, Ordering::Relaxed);
        }
        Ok(outcome)
    }

    pub(crate) fn is_near_limit(&self) -> bool {
        self.is_near_limit.load(Ordering::Relaxed)
    }

    fn time_limit(&self) -> Duration {
        Duration::from_millis(self.row.time_limit_ms)
    }
}
