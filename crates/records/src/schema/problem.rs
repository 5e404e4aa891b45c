//! A problem, and how its programs are tested.

use serde::{Deserialize, Serialize};

use super::{Language, ProjectTests};

/// What stands for the solution of a problem that has only tests.
const PLACEHOLDERS: [&str; 5] = [
    "",
    "pass",
    "...",
    "raise NotImplementedError",
    "raise NotImplementedError()",
];

/// A program to write.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Problem {
    pub task_id: String,
    pub language: Language,
    /// The start of the program: imports, helpers, the function's header and its docstring.
    pub prompt: String,
    /// The rest of the reference program.
    pub canonical_solution: String,
    /// A wrong `canonical_solution`, if the problem set brings one. Rows do not store it.
    pub buggy_solution: Option<String>,
    pub tests: Tests,
}

/// How the programs of a problem are tested.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Tests {
    /// A function is given to `check(candidate)`. In another language than Python, the tests follow
    /// the program in its file.
    Function(TestCode),
    /// The same, where `check` has only inputs and expects what the reference returns. Such tests
    /// can also be run in parts.
    Oracle(TestCode),
    /// A whole program reads standard input. Its tests are the problem's rows in `tests.jsonl`.
    Stdio,
    /// A project's own tests reach a function. A program is the function's file up to the
    /// function's end, and the data set's snapshot has the rest.
    Pytest(ProjectTests),
}

/// Python that defines `check(candidate)`, or the tests of a function in another language.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TestCode {
    /// The function that is tested, such as `add` or `Solution().solve`.
    pub entry_point: String,
    pub code: String,
}

impl Problem {
    /// The program that solves it.
    pub fn reference(&self) -> String {
        format!("{}{}", self.prompt, self.canonical_solution)
    }

    /// Whether it has a solution, and not only tests.
    pub fn has_reference(&self) -> bool {
        !PLACEHOLDERS.contains(&self.canonical_solution.trim())
    }
}

impl Tests {
    pub fn function(entry_point: String, code: String) -> Self {
        Self::Function(TestCode { entry_point, code })
    }

    /// The name of the function that is tested, without a project's classes around it.
    pub fn function_name(&self) -> Option<&str> {
        match self {
            Self::Function(tests) | Self::Oracle(tests) => Some(&tests.entry_point),
            Self::Stdio => None,
            Self::Pytest(tests) => Some(tests.function_name()),
        }
    }

    /// Where the function stands in its project, if it has one.
    pub fn in_project(&self) -> Option<&ProjectTests> {
        match self {
            Self::Pytest(tests) => Some(tests),
            Self::Function(_) | Self::Oracle(_) | Self::Stdio => None,
        }
    }
}

/// A test of a contest program: what it reads, and what it must print.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct IoTest {
    pub name: String,
    pub input: String,
    pub output: String,
}

/// A line of `tests.jsonl`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRow {
    pub task_id: String,
    #[serde(flatten)]
    pub test: IoTest,
    #[serde(flatten)]
    pub votes: Votes,
}

/// The accepted submissions that were asked for a generated test's answer. A real test has none.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Votes {
    /// The ids of those that gave it. Each inner list is one user's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agreed: Vec<Vec<String>>,
    /// The ids of those that failed, or gave another.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outvoted: Vec<String>,
}
