//! The rows of a built data set. `docs/formats.md` describes them for users.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Failure, Verdict};

/// A line of `instances.jsonl`. The order of the fields is the published one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instance {
    pub task_id: String,
    pub prompt: String,
    pub entry_point: String,
    pub canonical_solution: String,
    pub test: String,
    pub clean_prompt: String,
    pub buggy_prompt: String,
    pub instance_id: String,
}

/// What turns the clean program into the buggy one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub family: String,
    pub from: String,
    pub to: String,
}

/// Where a change starts in the clean program, counting lines and characters from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub line: usize,
    pub column: usize,
    /// The line of the function's header, or the last line of a contest program's docstring.
    pub header_line: usize,
    /// The number of lines in the program.
    pub lines: usize,
}

/// A line of `evidence.jsonl`: why an instance is one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub instance_id: String,
    /// Identifies the mutant or pair. All cuts of one mutant share it, so one decision covers them.
    pub key: String,
    pub task_id: String,
    /// `clean_prompt + suffix` passes and `buggy_prompt + suffix` does not.
    pub suffix: String,
    pub change: Change,
    pub position: Position,
    /// The last line of the clean prefix.
    pub cut_line: usize,
    pub verdict: Verdict,
    pub failing_test: Failure,
}

/// Why a candidate was left out.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    ReferenceFails,
    LastLine,
    SyntaxError,
    Survived,
}

impl Reason {
    /// The reason in words, for tables.
    pub fn explain(self) -> &'static str {
        match self {
            Self::ReferenceFails => "the reference fails its own tests",
            Self::LastLine => "on the last line, which leaves no cut",
            Self::SyntaxError => "does not compile",
            Self::Survived => "the mutant passes the tests",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A line of `dropped.jsonl`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dropped {
    pub key: String,
    pub task_id: String,
    pub reason: Reason,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    /// The verdict of the run that settled it, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing_test: Option<Failure>,
    /// From the clean code to the buggy code.
    #[serde(default)]
    pub diff: String,
    /// A mutant was never cut, so its two "prefixes" are whole programs.
    #[serde(default)]
    pub clean_prompt: String,
    #[serde(default)]
    pub buggy_prompt: String,
}

impl Dropped {
    pub fn new(key: String, task_id: String, reason: Reason, clean: String, buggy: String) -> Self {
        Self {
            key,
            task_id,
            reason,
            change: None,
            position: None,
            verdict: None,
            failing_test: None,
            diff: unified_diff(&clean, &buggy),
            clean_prompt: clean,
            buggy_prompt: buggy,
        }
    }
}

/// What a build made of one site or pair.
#[derive(Debug, Clone, PartialEq)]
pub enum Candidate {
    Kept(Kept),
    Dropped(Dropped),
}

/// A candidate that was proved, with the places at which it is cut into instances.
#[derive(Debug, Clone, PartialEq)]
pub struct Kept {
    pub key: String,
    pub clean: String,
    pub buggy: String,
    pub change: Change,
    pub position: Position,
    pub verdict: Verdict,
    pub failing_test: Failure,
    pub cuts: Vec<Cut>,
}

/// A place after the change, given by the length of what follows it: both programs end with that text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cut {
    pub suffix_bytes: usize,
}

impl Cut {
    /// Splits `program` into prefix and suffix.
    pub fn split(self, program: &str) -> (&str, &str) {
        program.split_at_checked(program.len().saturating_sub(self.suffix_bytes)).unwrap_or((program, ""))
    }
}

/// A unified diff from `clean` to `buggy`.
pub fn unified_diff(clean: &str, buggy: &str) -> String {
    let diff = similar::TextDiff::from_lines(clean, buggy);
    diff.unified_diff().context_radius(2).missing_newline_hint(false).header("clean", "buggy").to_string()
}
