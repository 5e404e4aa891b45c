//! Problems, and the tests of those that read standard input.

use serde::{Deserialize, Serialize};

use super::{ProjectTests, files};

/// A program to write, in HumanEval's format. [`Problem::kind`] tells how it is tested.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    #[serde(deserialize_with = "bugsmith_files::deserialize_id")]
    pub task_id: String,
    /// The start of the program: imports, helpers, the function's header and its docstring.
    pub prompt: String,
    /// The name of the function that is tested.
    pub entry_point: String,
    /// The rest of the reference program.
    pub canonical_solution: String,
    /// Code that defines `check(candidate)`.
    pub test: String,
}

/// How the programs of a problem are tested.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ProblemKind<'a> {
    /// The code in `check` defines `check(candidate)`, which is given the function `entry_point`.
    Function {
        entry_point: &'a str,
        check: &'a str,
    },
    /// A whole program reads standard input. Its tests are the problem's rows in `tests.jsonl`.
    Contest,
    /// A function of a project, whose `test` holds its [`ProjectTests`]. A program is the
    /// function's file up to the function's end, and the data set's snapshot has the rest.
    Project,
}

impl<'a> ProblemKind<'a> {
    /// The published rows have no field for the kind. A contest problem is stored with an empty
    /// `entry_point`, which only this function and [`Problem::contest`] need to know.
    pub(super) fn of(entry_point: &'a str, test: &'a str) -> Self {
        if entry_point.is_empty() {
            Self::Contest
        } else if test.starts_with(ProjectTests::START) {
            Self::Project
        } else {
            Self::Function {
                entry_point,
                check: test,
            }
        }
    }
}

impl Problem {
    /// A contest problem. In place of code, its `test` says where the tests are.
    pub fn contest(task_id: String, prompt: String, canonical_solution: String) -> Self {
        Self {
            test: format!("{}#{task_id}", files::TESTS),
            entry_point: String::new(),
            task_id,
            prompt,
            canonical_solution,
        }
    }

    pub fn kind(&self) -> ProblemKind<'_> {
        ProblemKind::of(&self.entry_point, &self.test)
    }

    /// Whether it is a whole program that reads standard input, and not a function.
    pub fn is_contest(&self) -> bool {
        self.kind() == ProblemKind::Contest
    }

    /// The program that solves it.
    pub fn reference(&self) -> String {
        format!("{}{}", self.prompt, self.canonical_solution)
    }
}

/// A test of a contest program: what it reads, and what it must print.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct IoTest {
    pub name: String,
    pub input: String,
    pub output: String,
}

/// A contest problem: the fields that a line of `problems.jsonl` starts with.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ContestRow {
    pub task_id: String,
    pub title: Option<String>,
    pub statement: String,
    /// The CPU time that each test is allowed.
    pub time_limit_ms: u64,
}

/// A line of `tests.jsonl`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRow {
    pub task_id: String,
    #[serde(flatten)]
    pub test: IoTest,
}
