//! What the pairs of one problem share: its statement, its tests and the outcomes of its programs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use bugsmith_codenet::{ContestProblem, Corpus};
use bugsmith_records::{ContestRow, IoTest};
use bugsmith_sandbox::{Finding, Runner, Tests, TimeLimit};

use crate::Error;

/// AtCoder's usual limit, for a problem that the problem list lacks.
const DEFAULT_TIME_LIMIT_MS: u64 = 2000;
/// What task A of a Beginner Contest is worth.
const FIRST_TASK_SCORE: u32 = 100;

/// A problem whose statement has been read. Several workers use it at once.
pub(crate) struct PreparedProblem<'a> {
    pub(crate) corpus: &'a Corpus,
    pub(crate) row: ContestRow,
    /// The statement as it stands above a program, without a final line break.
    pub(crate) docstring: String,
    /// Whether it is task A of its contest.
    pub(crate) is_first_task: bool,
    source: &'a ContestProblem,
    /// The examples in the statement.
    samples: Vec<IoTest>,
    /// These are read when they are first needed. The judge's tests can be large, and most problems
    /// of a build never need them.
    tests: OnceLock<ProblemTests>,
    /// What is known of each program, so that it is judged once. An accepted program serves several
    /// pairs, and a splice is often the rejected program itself.
    findings: Mutex<HashMap<(Wanted, String), FindingSlot>>,
}

/// What a program must be for its pair to be kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Wanted {
    Right,
    Wrong,
}

/// The lock is held while the program runs, so that a second worker waits and does not run it too.
type FindingSlot = Arc<Mutex<Option<Finding>>>;

pub(crate) struct ProblemTests {
    /// The samples, and then the judge's tests that repeat no earlier one.
    pub(crate) list: Arc<[IoTest]>,
    /// The same tests for the sandbox. It is `None` if there are none.
    pub(crate) runnable: Option<Tests>,
}

impl<'a> PreparedProblem<'a> {
    pub(crate) fn new(
        corpus: &'a Corpus,
        task_id: &str,
        source: &'a ContestProblem,
    ) -> Result<Self, Error> {
        let statement = corpus.statement(source)?.unwrap_or_default();
        let has_first_task_score = statement.score == Some(FIRST_TASK_SCORE);
        Ok(Self {
            corpus,
            docstring: statement.docstring().trim_end().to_owned(),
            row: ContestRow {
                task_id: task_id.to_owned(),
                title: source.title.clone(),
                statement: statement.text,
                time_limit_ms: source.time_limit_ms.unwrap_or(DEFAULT_TIME_LIMIT_MS),
            },
            is_first_task: source.is_first_task.unwrap_or(has_first_task_score),
            source,
            samples: statement.samples,
            tests: OnceLock::new(),
            findings: Mutex::default(),
        })
    }

    /// This is answered without reading the tests.
    pub(crate) fn has_tests(&self) -> bool {
        !self.samples.is_empty() || self.source.has_judge_tests()
    }

    pub(crate) fn tests(&self) -> Result<&ProblemTests, Error> {
        if let Some(tests) = self.tests.get() {
            return Ok(tests);
        }

        let mut list = self.samples.clone();
        for test in self.corpus.judge_tests(self.source)? {
            if !list.iter().any(|earlier| is_same_test(earlier, &test)) {
                list.push(test);
            }
        }

        // Another worker may have read them in the meantime, with the same result.
        let list: Arc<[IoTest]> = list.into();
        Ok(self.tests.get_or_init(|| ProblemTests {
            runnable: Tests::stdio(Arc::clone(&list)),
            list,
        }))
    }

    /// The whole program as it stands in an instance: the docstring, and then `code`.
    pub(crate) fn with_docstring(&self, code: &str) -> String {
        format!("{}{code}", self.docstring)
    }

    /// Runs `code` under the docstring, unless it has been run already. `tests` are this problem's.
    pub(crate) fn judge(
        &self,
        runner: &mut Runner,
        tests: &Tests,
        code: &str,
        wanted: Wanted,
    ) -> Result<Finding, Error> {
        let slot = self.finding_slot(wanted, code);
        let mut known = slot.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(finding) = &*known {
            return Ok(finding.clone());
        }

        let program = self.with_docstring(code);
        let limit = TimeLimit::new(Duration::from_millis(self.row.time_limit_ms));
        let finding = match wanted {
            Wanted::Right => limit.judge_as_right(runner, &program, tests)?,
            Wanted::Wrong => limit.judge_as_wrong(runner, &program, tests)?,
        };
        *known = Some(finding.clone());
        Ok(finding)
    }

    fn finding_slot(&self, wanted: Wanted, code: &str) -> FindingSlot {
        let mut findings = self.findings.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(findings.entry((wanted, code.to_owned())).or_default())
    }
}

fn is_same_test(one: &IoTest, other: &IoTest) -> bool {
    has_same_words(&one.input, &other.input) && has_same_words(&one.output, &other.output)
}

fn has_same_words(one: &str, other: &str) -> bool {
    one.split_ascii_whitespace()
        .eq(other.split_ascii_whitespace())
}
