//! The rows of a built data set. `docs/formats.md` describes them for users.

use serde::{Deserialize, Serialize};

use crate::{Failure, Reason, Verdict};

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

impl Change {
    /// Whether it is one of the paper's, which are few enough to be told apart by their operators.
    pub fn is_flip(&self) -> bool {
        self.family == "flip"
    }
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
    #[serde(flatten)]
    pub pair: Option<PairFacts>,
}

/// What the rows of a pair add to those of a mutant.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PairFacts {
    pub rejected_id: String,
    pub accepted_id: String,
    /// Between the prefixes. It is null if a program could not be read.
    pub distance: Option<usize>,
    /// How the rejected program went on after its prefix.
    pub rejected_suffix: String,
    /// The names of the tests, if any were run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    /// The rule that would have dropped the pair, had a reviewer not kept it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overruled: Option<Reason>,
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
    /// The rest of a pair's accepted program.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub suffix: String,
    #[serde(flatten)]
    pub pair: Option<PairFacts>,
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
            suffix: String::new(),
            pair: None,
        }
    }
}

/// What a build made of one site or pair.
#[derive(Debug, Clone, PartialEq)]
pub enum Candidate {
    Kept(Box<Kept>),
    Dropped(Box<Dropped>),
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
    pub pair: Option<PairFacts>,
}

/// A place after the change, given by the length of what follows it: both programs end with that text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cut {
    pub suffix_bytes: usize,
}

impl Cut {
    /// Splits `program` into prefix and suffix.
    pub fn split(self, program: &str) -> (&str, &str) {
        program
            .split_at_checked(program.len().saturating_sub(self.suffix_bytes))
            .unwrap_or((program, ""))
    }
}

/// A unified diff from `clean` to `buggy`.
fn unified_diff(clean: &str, buggy: &str) -> String {
    // Without a final line break, a last line would differ from the same line further up.
    let (clean, buggy) = (format!("{clean}\n"), format!("{buggy}\n"));
    let diff = similar::TextDiff::from_lines(&clean, &buggy);
    diff.unified_diff()
        .context_radius(2)
        .header("clean", "buggy")
        .to_string()
}
