//! What the pairs of one problem share: its statement, its tests and the outcomes of its programs.

use std::collections::HashMap;
use std::time::Duration;

use bugsmith_codenet::{ContestProblem, Corpus};
use bugsmith_judge::{Finding, Job, Outcome, Runner, Suite, TimeLimit};
use bugsmith_records::{
    Decisions, Failure, IoTest, Language, Revision, TestOrigin, TestRow, TestedProblem, Testing,
};
use bugsmith_statement::Statement;
use bugsmith_workers::Memo;
use once_cell::sync::OnceCell;
use parking_lot::Mutex;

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
    /// That of its pairs.
    pub(crate) language: Language,
    pub(crate) source: &'a ContestProblem,
    pub(crate) decisions: &'a Decisions,
    pub(crate) pairs: Vec<Pair>,
    /// Its `tests` are filled in at the end.
    pub(crate) row: TestedProblem,
    pub(crate) statement: Statement,
    /// The statement as it stands above a program, without a final line break.
    pub(crate) docstring: String,
    /// Whether it is task A of its contest.
    pub(crate) is_first_task: bool,
    revision: Revision,
    /// They are read when they are first needed, since they can be large and most problems of a
    /// build never need them.
    real_tests: OnceCell<TestSet>,
    generated: OnceCell<GeneratedTests>,
    /// What is known of each program, so that it is judged once. An accepted program serves several
    /// pairs, and a splice is often the rejected program itself.
    findings: Memo<Question, Finding>,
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
    language: Language,
    code: String,
    wanted: Wanted,
    is_on_generated_tests: bool,
}

impl<'a> PreparedProblem<'a> {
    pub(crate) fn new(
        corpus: &'a Corpus,
        task_id: &str,
        source: &'a ContestProblem,
        pairs: Vec<Pair>,
        recipe: &Recipe,
        decisions: &'a Decisions,
    ) -> Result<Self, Error> {
        let mut statement = corpus.statement(source)?.unwrap_or_default();
        if recipe.without_statements {
            statement.text = format!("Problem {task_id}");
        }
        if recipe.needed_constraints {
            statement.add_needed_constraints();
        }
        let has_first_task_score = statement.score == Some(FIRST_TASK_SCORE);
        let constraints = statement.parts.constraints.join("\n");
        Ok(Self {
            corpus,
            language: recipe.language,
            source,
            decisions,
            pairs,
            row: TestedProblem {
                task_id: task_id.to_owned(),
                title: source.title.clone(),
                statement: statement.text.clone(),
                constraints: recipe.revision.records_witnesses().then_some(constraints),
                time_limit_ms: source.time_limit_ms.unwrap_or(DEFAULT_TIME_LIMIT_MS),
                comparison: statement.comparison(),
                tests: None,
            },
            docstring: statement.docstring(recipe.language).trim_end().to_owned(),
            statement,
            is_first_task: source.is_first_task.unwrap_or(has_first_task_score),
            revision: recipe.revision,
            real_tests: OnceCell::new(),
            generated: OnceCell::new(),
            findings: Memo::default(),
            known_wrong: Mutex::default(),
        })
    }

    /// This is answered without reading the tests.
    pub(crate) fn has_tests(&self) -> bool {
        !self.statement.samples.is_empty() || self.source.has_judge_tests()
    }

    pub(crate) fn real_tests(&self) -> Result<&TestSet, Error> {
        self.real_tests.get_or_try_init(|| {
            let judge_tests = self.corpus.judge_tests(self.source)?;
            Ok(TestSet::real(
                &self.statement.samples,
                judge_tests,
                self.row.comparison,
            ))
        })
    }

    /// Calls `generate`, unless that has been done. All programs that are judged later get its
    /// tests.
    pub(crate) fn generate_once(
        &self,
        generate: impl FnOnce() -> Result<GeneratedTests, Error>,
    ) -> Result<(), Error> {
        self.generated.get_or_try_init(generate)?;
        Ok(())
    }

    /// The real tests, and then the generated ones.
    pub(crate) fn all_tests(&self) -> Result<impl Iterator<Item = &IoTest>, Error> {
        let generated = self.generated.get().into_iter();
        let generated = generated.flat_map(|generated| generated.tests.list.iter());
        Ok(self.real_tests()?.list.iter().chain(generated))
    }

    /// A test as the data set stores it.
    pub(crate) fn row_of(&self, test: &IoTest) -> TestRow {
        let mut votes = None;
        if TestOrigin::of(&test.name) == TestOrigin::Generated
            && let Some(generated) = self.generated.get()
        {
            votes = generated.votes.get(&test.input).cloned();
        }
        TestRow {
            task_id: self.row.task_id.clone(),
            test: test.clone(),
            votes: votes.unwrap_or_default(),
        }
    }

    /// The keys of its generated tests, with those that reviewers have excluded.
    pub(crate) fn keys_of_generated_tests(&self) -> &[String] {
        self.generated
            .get()
            .map_or(&[], |generated| &generated.keys)
    }

    /// An input on which accepted programs differ, and no majority tells which of them is right.
    pub(crate) fn dispute(&self) -> Option<&Failure> {
        self.generated.get()?.dispute.as_ref()
    }

    /// Whether a program passes that ignores its input, although there is one.
    pub(crate) fn is_solved_by_a_constant(&self) -> Result<bool, Error> {
        let tests: Vec<&IoTest> = self.all_tests()?.collect();
        let has_input = tests.iter().any(|test| !test.input.trim().is_empty());
        Ok(has_input && Testing::have_one_answer(&tests, self.row.comparison))
    }

    /// The same two sets for the sandbox, without one that is empty.
    pub(crate) fn runnable_tests(&self) -> Result<Vec<Suite>, Error> {
        let mut sets = Vec::from_iter(self.real_tests()?.runnable.clone());
        if let Some(generated) = self.generated.get() {
            sets.extend(generated.tests.runnable.clone());
        }
        Ok(sets)
    }

    /// The whole program as it stands in an instance: the docstring, and then `code`.
    pub(crate) fn with_docstring(&self, code: &str) -> String {
        format!("{}{code}", self.docstring)
    }

    /// The program of some `code` in any language. A voter in another one needs no docstring.
    pub(crate) fn program_in(&self, language: Language, code: &str) -> String {
        if language == self.language {
            self.with_docstring(code)
        } else {
            code.to_owned()
        }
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
        let finding = self.judge_on_real_tests(runner, self.language, code, wanted)?;
        if matches!(&finding, Finding::Sure(outcome) if outcome.passed())
            && let Some(generated) = self.generated.get()
            && let Some(tests) = &generated.tests.runnable
            && !generated.known_right.iter().any(|known| known == code)
        {
            return self.judge_on_generated_tests(runner, self.language, code, wanted, tests);
        }
        Ok(finding)
    }

    /// The `tests` are those that the problem has generated, or is about to get.
    pub(crate) fn judge_on_generated_tests(
        &self,
        runner: &mut Runner,
        language: Language,
        code: &str,
        wanted: Wanted,
        tests: &Suite,
    ) -> Result<Finding, Error> {
        let question = Question {
            language,
            code: code.to_owned(),
            wanted,
            is_on_generated_tests: true,
        };
        self.answer(runner, question, tests)
    }

    /// Without any real test, no program can be called right or wrong.
    pub(crate) fn judge_on_real_tests(
        &self,
        runner: &mut Runner,
        language: Language,
        code: &str,
        wanted: Wanted,
    ) -> Result<Finding, Error> {
        let Some(tests) = &self.real_tests()?.runnable else {
            return Ok(Finding::TooClose);
        };
        let question = Question {
            language,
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
        suite: &Suite,
    ) -> Result<Finding, Error> {
        let program = self.program_in(question.language, &question.code);
        let suite = &suite.clone().in_language(question.language);
        let wanted = question.wanted;
        let job = Job::new(&program, suite);
        self.findings.get_or_make(question, || match wanted {
            Wanted::Right => self.time_limit().judge_as_right(runner, job),
            Wanted::Wrong => self.time_limit().judge_as_wrong(runner, job),
        })
    }

    /// Notes how a program fared that the contest's judge rejected.
    pub(crate) fn count_known_wrong(&self, code: &str, outcome: &Outcome) {
        self.known_wrong
            .lock()
            .insert(code.to_owned(), outcome.clone());
    }

    /// The problem's line of `problems.jsonl`, once all its pairs are settled.
    pub(crate) fn summary(&self, was_run: bool) -> Result<TestedProblem, Error> {
        let mut row = self.row.clone();
        if was_run {
            row.tests = Some(self.testing()?);
        }
        Ok(row)
    }

    fn testing(&self) -> Result<Testing, Error> {
        let tests: Vec<&IoTest> = self.all_tests()?.collect();
        let mut testing = Testing::of(tests.iter().copied());
        testing.one_answer =
            !self.revision.is_first() && Testing::have_one_answer(&tests, self.row.comparison);
        if let Some(generated) = self.generated.get() {
            testing.agreeing_users = Some(generated.users).filter(|&users| users > 0);
            testing.promises = generated.promises.clone();
            testing.not_generated = generated.obstacle.clone();
            for test in &generated.excluded {
                testing.excluded.push(self.row_of(test));
            }
        }
        for outcome in self.known_wrong.lock().values() {
            testing.known_wrong += 1;
            testing.caught += usize::from(!outcome.passed());
            testing.caught_by_generated += usize::from(outcome.failure.is_of_generated_test());
        }
        Ok(testing)
    }
}
