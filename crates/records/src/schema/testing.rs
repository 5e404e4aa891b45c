//! Where a contest problem's tests come from, and how strong they are.

use std::fmt;

use bugsmith_messages::thousands;
use serde::{Deserialize, Serialize};

use super::{Comparison, IoTest, TestRow, test_key};

/// Who made a test. Its name tells.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum TestOrigin {
    /// An example in the statement.
    Sample,
    /// The judge's tests, or those of a file of pairs.
    Supplied,
    /// Drawn from the statement's constraints by bugsmith.
    Generated,
}

impl TestOrigin {
    /// With its space, this is not how a file of the judge's is named.
    const GENERATED: &str = "generated ";

    pub fn of(name: &str) -> Self {
        if name.starts_with(Self::GENERATED) {
            Self::Generated
        } else if name.starts_with("sample") {
            Self::Sample
        } else {
            Self::Supplied
        }
    }
}

impl IoTest {
    /// A problem's generated test. They count from 1.
    pub fn generated(number: usize, input: String, output: String) -> Self {
        let name = format!("{}{number}", TestOrigin::GENERATED);
        Self {
            name,
            input,
            output,
        }
    }

    /// Its number, if it is a generated test.
    pub fn generated_number(&self) -> Option<usize> {
        self.name.strip_prefix(TestOrigin::GENERATED)?.parse().ok()
    }
}

impl TestRow {
    /// The key under which reviewers decide on it. Only a generated test has one.
    pub fn key(&self) -> Option<String> {
        let is_generated = TestOrigin::of(&self.test.name) == TestOrigin::Generated;
        is_generated.then(|| test_key(&self.task_id, &self.test.input))
    }
}

/// A line of `problems.jsonl`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TestedProblem {
    pub task_id: String,
    pub title: Option<String>,
    pub statement: String,
    /// The statement's constraints, a line for each. Earlier releases did not write them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub constraints: Option<String>,
    /// The CPU time that each test is allowed.
    pub time_limit_ms: u64,
    #[serde(default)]
    pub comparison: Comparison,
    /// It is absent if none of the problem's programs was run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<Testing>,
}

/// What is known of one problem's tests.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Testing {
    pub samples: usize,
    pub supplied: usize,
    pub generated: usize,
    /// How many users' accepted programs gave the answer to each generated test.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agreeing_users: Option<usize>,
    /// The promises about the answer to which those programs' answers were held.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub promises: Vec<String>,
    /// Whether all tests have the same answer, so that printing it passes.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub one_answer: bool,
    /// Why no test was generated, if that was tried.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_generated: Option<String>,
    /// The different rejected programs that were run to a verdict.
    pub known_wrong: usize,
    /// Those of them that fail a test.
    pub caught: usize,
    /// Those of the caught ones that pass all but generated tests.
    pub caught_by_generated: usize,
    /// The generated tests that reviewers excluded. They are not in `tests.jsonl`, nor counted.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excluded: Vec<TestRow>,
}

impl Testing {
    /// Whether printing the first test's answer passes all `tests`.
    pub fn have_one_answer(tests: &[&IoTest], comparison: Comparison) -> bool {
        let Some(first) = tests.first() else {
            return false;
        };
        tests
            .iter()
            .all(|test| comparison.accepts(&test.output, &first.output))
    }

    /// Counts the tests. Nothing is known yet of what they catch.
    pub fn of<'a>(tests: impl IntoIterator<Item = &'a IoTest>) -> Self {
        let mut testing = Self::default();
        for test in tests {
            match TestOrigin::of(&test.name) {
                TestOrigin::Sample => testing.samples += 1,
                TestOrigin::Supplied => testing.supplied += 1,
                TestOrigin::Generated => testing.generated += 1,
            }
        }
        testing
    }
}

/// How strong the tests of a data set's instances are.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestStrength {
    pub instances: usize,
    pub instances_with_samples_only: usize,
    pub instances_with_generated_tests: usize,
    /// Those of them whose answers come from the programs of a single user.
    pub instances_answered_by_one_user: usize,
    /// Those whose tests all have the same answer.
    pub instances_with_one_answer: usize,
    /// Those on whose problem a rejected program passes every test.
    pub instances_that_pass_a_wrong_program: usize,
    /// The rejected programs that were run, of the problems that have an instance.
    pub known_wrong: usize,
    pub known_wrong_passing: usize,
}

impl TestStrength {
    /// Counts a problem that has so many instances.
    pub fn count(&mut self, testing: &Testing, instances: usize) {
        let passing = testing.known_wrong.saturating_sub(testing.caught);
        self.instances += instances;
        self.known_wrong += testing.known_wrong;
        self.known_wrong_passing += passing;
        if testing.supplied + testing.generated == 0 {
            self.instances_with_samples_only += instances;
        }
        if testing.generated > 0 {
            self.instances_with_generated_tests += instances;
        }
        if testing.generated > 0 && testing.agreeing_users == Some(1) {
            self.instances_answered_by_one_user += instances;
        }
        if testing.one_answer {
            self.instances_with_one_answer += instances;
        }
        if passing > 0 {
            self.instances_that_pass_a_wrong_program += instances;
        }
    }

    pub(super) fn add_shard(&mut self, other: &Self) {
        self.instances += other.instances;
        self.instances_with_samples_only += other.instances_with_samples_only;
        self.instances_with_generated_tests += other.instances_with_generated_tests;
        self.instances_answered_by_one_user += other.instances_answered_by_one_user;
        self.instances_with_one_answer += other.instances_with_one_answer;
        self.instances_that_pass_a_wrong_program += other.instances_that_pass_a_wrong_program;
        self.known_wrong += other.known_wrong;
        self.known_wrong_passing += other.known_wrong_passing;
    }
}

/// Two lines, without a line break after them.
impl fmt::Display for TestStrength {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Instances with the statement's samples as their only tests: {} of {}. With generated \
             tests: {}.",
            thousands(self.instances_with_samples_only),
            thousands(self.instances),
            thousands(self.instances_with_generated_tests),
        )?;
        if self.instances_answered_by_one_user > 0 {
            let instances = thousands(self.instances_answered_by_one_user);
            write!(f, " With answers from a single user: {instances}.")?;
        }
        write!(
            f,
            "\nPrograms that the judge rejected but these tests pass: {} of {}. Instances whose \
             problem has one: {}.",
            thousands(self.known_wrong_passing),
            thousands(self.known_wrong),
            thousands(self.instances_that_pass_a_wrong_program),
        )
    }
}
