use serde::{Deserialize, Serialize};

/// A function to write, in HumanEval's format.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub task_id: String,
    /// The start of the program: imports, helpers, the function's header and its docstring.
    pub prompt: String,
    pub entry_point: String,
    /// The rest of the reference program.
    pub canonical_solution: String,
    /// Code that defines `check(candidate)`.
    pub test: String,
}

impl Problem {
    /// Whether it is a whole program that reads standard input, and not a function.
    pub fn is_contest(&self) -> bool {
        self.entry_point.is_empty()
    }
}

/// A test of a contest program: what it reads, and what it must print.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct IoTest {
    pub name: String,
    pub input: String,
    pub output: String,
}

/// A line of `problems.jsonl`: a contest problem.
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
