//! What the pairs of one problem share: its statement, its tests and the outcomes of its programs.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use bugsmith_codenet::{ContestProblem, Corpus};
use bugsmith_records::{Comparison, ContestRow, IoTest, TestedProblem, Testing};
use bugsmith_sandbox::{Finding, Outcome, Runner, Tests, TimeLimit};
use bugsmith_statement::Statement;

use crate::pairing::Pair;
use crate::test_sets::{GeneratedTests, TestSet};
use crate::{Error, Recipe};

/// AtCoder's usual limit, for a problem that the problem list lacks.
const DEFAULT_TIME_LIMIT_MS: u64 = 2000;
/// What task A of a Beginner Contest is worth.
const FIRST_TASK_SCORE: u32 = 100;

/// A problem whose statement has been read. Several workers use it at once.
pub(crate) struct PreparedProblem<'a> {
    pub(crate) corpus: &'a Corpus,
    pub(crate) source: &'a ContestProblem,
    pub(crate) pairs: Vec<Pair>,
    pub(crate) row: ContestRow,
    pub(crate) statement: Statement,
    pub(crate) comparison: Comparison,
    /// The statement as it stands above a program, without a final line break.
    pub(crate) docstring: String,
    /// Whether it is task A of its contest.
    pub(crate) is_first_task: bool,
    /// They are read when they are first needed, since they can be large and most problems of a
    /// build never need them.
    real_tests: OnceLock<TestSet>,
    generated: OnceLock<GeneratedTests>,
    /// It is held while tests are generated, so that a second worker waits for them.
    generating: Mutex<()>,
    /// What is known of each program, so that it is judged once. An accepted program serves several
    /// pairs, and a splice is often the rejected program itself.
    findings: Mutex<HashMap<Question, FindingSlot>>,
    /// How each rejected program fared, if it was run to a verdict.
    known_wrong: Mutex<HashMap<String, Outcome>>,
}

/// What a program must be for its pair to be kept.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Wanted {
    Right,
    Wrong,
}

#[derive(PartialEq, Eq, Hash)]
struct Question {
    code: String,
    wanted: Wanted,
    is_on_generated_tests: bool,
}

/// The lock is held while the program runs, so that a second worker waits and does not run it too.
type FindingSlot = Arc<Mutex<Option<Finding>>>;

impl<'a> PreparedProblem<'a> {
    pub(crate) fn new(
        corpus: &'a Corpus,
        task_id: &str,
        source: &'a ContestProblem,
        pairs: Vec<Pair>,
        recipe: &Recipe,
    ) -> Result<Self, Error> {
        let mut statement = corpus.statement(source)?.unwrap_or_default();
        if recipe.needed_constraints {
            statement.add_needed_constraints();
        }
        let has_first_task_score = statement.score == Some(FIRST_TASK_SCORE);
        Ok(Self {
            corpus,
            source,
            pairs,
            row: ContestRow {
                task_id: task_id.to_owned(),
                title: source.title.clone(),
                statement: statement.text.clone(),
                time_limit_ms: source.time_limit_ms.unwrap_or(DEFAULT_TIME_LIMIT_MS),
            },
            comparison: statement.comparison(),
            docstring: statement.docstring().trim_end().to_owned(),
            statement,
            is_first_task: source.is_first_task.unwrap_or(has_first_task_score),
            real_tests: OnceLock::new(),
            generated: OnceLock::new(),
            generating: Mutex::default(),
            findings: Mutex::default(),
            known_wrong: Mutex::default(),
        })
    }

    /// This is answered without reading the tests.
    pub(crate) fn has_tests(&self) -> bool {
        !self.statement.samples.is_empty() || self.source.has_judge_tests()
    }

    pub(crate) fn real_tests(&self) -> Result<&TestSet, Error> {
        if let Some(tests) = self.real_tests.get() {
            return Ok(tests);
        }

        let judge_tests = self.corpus.judge_tests(self.source)?;
        let tests = TestSet::real(&self.statement.samples, judge_tests, self.comparison);
        // Another worker may have read them in the meantime, with the same result.
        Ok(self.real_tests.get_or_init(|| tests))
    }

    /// Calls `generate`, unless that has been done. All programs that are judged later get its
    /// tests.
    pub(crate) fn generate_once(
        &self,
        generate: impl FnOnce() -> Result<GeneratedTests, Error>,
    ) -> Result<(), Error> {
        let _turn = lock(&self.generating);
        if self.generated.get().is_none() {
            let generated = generate()?;
            self.generated.get_or_init(|| generated);
        }
        Ok(())
    }

    /// The real tests, and then the generated ones.
    pub(crate) fn all_tests(&self) -> Result<impl Iterator<Item = &IoTest>, Error> {
        let generated = self.generated.get().into_iter();
        let generated = generated.flat_map(|generated| generated.tests.list.iter());
        Ok(self.real_tests()?.list.iter().chain(generated))
    }

    /// The same two sets for the sandbox, without one that is empty.
    pub(crate) fn runnable_tests(&self) -> Result<Vec<&Tests>, Error> {
        let mut sets = Vec::from_iter(&self.real_tests()?.runnable);
        if let Some(generated) = self.generated.get() {
            sets.extend(&generated.tests.runnable);
        }
        Ok(sets)
    }

    /// The whole program as it stands in an instance: the docstring, and then `code`.
    pub(crate) fn with_docstring(&self, code: &str) -> String {
        format!("{}{code}", self.docstring)
    }

    pub(crate) fn time_limit(&self) -> TimeLimit {
        TimeLimit::new(Duration::from_millis(self.row.time_limit_ms))
    }

    /// Runs `code` under the docstring against all tests, unless it has been run already.
    pub(crate) fn judge(
        &self,
        runner: &mut Runner,
        code: &str,
        wanted: Wanted,
    ) -> Result<Finding, Error> {
        let finding = self.judge_on_real_tests(runner, code, wanted)?;
        if matches!(&finding, Finding::Sure(outcome) if outcome.passed())
            && let Some(generated) = self.generated.get()
            && let Some(tests) = &generated.tests.runnable
            // A witness has answered each of them already, under tighter limits.
            && !generated.witnesses.iter().any(|witness| witness == code)
        {
            let question = Question {
                code: code.to_owned(),
                wanted,
                is_on_generated_tests: true,
            };
            return self.answer(runner, question, tests);
        }
        Ok(finding)
    }

    /// Without any real test, no program can be called right or wrong.
    pub(crate) fn judge_on_real_tests(
        &self,
        runner: &mut Runner,
        code: &str,
        wanted: Wanted,
    ) -> Result<Finding, Error> {
        let Some(tests) = &self.real_tests()?.runnable else {
            return Ok(Finding::TooClose);
        };
        let question = Question {
            code: code.to_owned(),
            wanted,
            is_on_generated_tests: false,
        };
        self.answer(runner, question, tests)
    }

    fn answer(
        &self,
        runner: &mut Runner,
        question: Question,
        tests: &Tests,
    ) -> Result<Finding, Error> {
        let program = self.with_docstring(&question.code);
        let wanted = question.wanted;
        let slot = Arc::clone(lock(&self.findings).entry(question).or_default());
        let mut known = lock(&slot);
        if let Some(finding) = &*known {
            return Ok(finding.clone());
        }

        let finding = match wanted {
            Wanted::Right => self.time_limit().judge_as_right(runner, &program, tests)?,
            Wanted::Wrong => self.time_limit().judge_as_wrong(runner, &program, tests)?,
        };
        *known = Some(finding.clone());
        Ok(finding)
    }

    /// Notes how a program fared that the contest's judge rejected.
    pub(crate) fn count_known_wrong(&self, code: &str, outcome: &Outcome) {
        lock(&self.known_wrong).insert(code.to_owned(), outcome.clone());
    }

    /// The problem's line of `problems.jsonl`, once all its pairs are settled.
    pub(crate) fn summary(&self, was_run: bool) -> Result<TestedProblem, Error> {
        let testing = if was_run { Some(self.testing()?) } else { None };
        Ok(TestedProblem::new(
            self.row.clone(),
            self.comparison,
            testing,
        ))
    }

    fn testing(&self) -> Result<Testing, Error> {
        let mut testing = Testing::of(self.all_tests()?);
        if let Some(generated) = self.generated.get() {
            testing.agreeing_users = Some(generated.witnesses.len()).filter(|&users| users > 0);
            testing.not_generated = generated.obstacle.clone();
        }
        for outcome in lock(&self.known_wrong).values() {
            testing.known_wrong += 1;
            testing.caught += usize::from(!outcome.passed());
            testing.caught_by_generated += usize::from(outcome.failure.is_of_generated_test());
        }
        Ok(testing)
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
