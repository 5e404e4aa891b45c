//! What the pairs of one problem share.

use std::collections::HashMap;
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
    /// An accepted program serves several pairs, and a splice is often the rejected program itself.
    outcomes: Mutex<HashMap<String, Outcome>>,
}

impl<'a> Task<'a> {
    pub(crate) fn new(corpus: &'a Corpus, id: &str, problem: &'a ContestProblem) -> Result<Self, Error> {
        let statement = corpus.statement(problem)?.unwrap_or_default();
        let time_limit_ms = problem.time_limit_ms.unwrap_or(DEFAULT_TIME_LIMIT_MS);
        Ok(Self {
            docstring: statement.docstring().trim_end().to_owned(),
            is_first: problem.is_first_task.unwrap_or(statement.score == Some(FIRST_TASK_SCORE)),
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
        let same = |one: &str, other: &str| one.split_ascii_whitespace().eq(other.split_ascii_whitespace());
        let mut tests = self.samples.clone();
        for test in self.corpus.judge_tests(self.problem)? {
            if !tests.iter().any(|earlier| same(&earlier.input, &test.input) && same(&earlier.output, &test.output)) {
                tests.push(test);
            }
        }
        let tests: Arc<[IoTest]> = tests.into();
        Ok(self.tests.get_or_init(|| (Arc::clone(&tests), Tests::stdio(tests))))
    }

    /// Runs `code` under the docstring, as it will stand in an instance. `None` if there is no test.
    pub(crate) fn judge(&self, runner: &mut Runner, code: &str) -> Result<Option<Outcome>, Error> {
        let outcomes = || self.outcomes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(outcome) = outcomes().get(code) {
            return Ok(Some(outcome.clone()));
        }
        let Some(tests) = &self.tests()?.1 else { return Ok(None) };
        let limits = Limits::default().with_cpu(Duration::from_millis(self.row.time_limit_ms));
        let outcome = runner.run(Job { program: &format!("{}{code}", self.docstring), tests, limits })?;
        outcomes().insert(code.to_owned(), outcome.clone());
        Ok(Some(outcome))
    }
}
