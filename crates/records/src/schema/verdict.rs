//! What became of a program that was run.

use serde::{Deserialize, Serialize};
use strum::Display;

use super::TestOrigin;

/// What became of a program that was run against its tests.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, Display,
)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Pass,
    /// A failed assertion or wrong output.
    Fail,
    /// Any other exception.
    Error,
    SyntaxError,
    Timeout,
    MemoryLimit,
    OutputLimit,
    /// Ended before its checks finished.
    EarlyExit,
    /// Died by a signal.
    Crash,
}

/// The test that a program did not pass. A part is absent where the run cannot tell it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Failure {
    /// The statement of the test code, or the name of a test with input and output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// The exception, or the limit that was reached.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// For a function of a project: the ids of all tests that fail. `test` is the first of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
}

impl Failure {
    /// Whether a contest program failed a generated test, and so passed all real ones.
    pub fn is_of_generated_test(&self) -> bool {
        self.test.as_deref().map(TestOrigin::of) == Some(TestOrigin::Generated)
    }

    /// A failure that names no test.
    pub fn from_message(message: impl Into<String>) -> Self {
        Self {
            message: Some(message.into()),
            ..Self::default()
        }
    }
}
