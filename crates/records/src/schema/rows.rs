//! The rows that a build keeps: instances, and the evidence for them.

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use super::{Failure, Liveness, Reason, StoredProblem, Verdict};

/// A line of `instances.jsonl`. The order of the fields is the published one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instance {
    #[serde(deserialize_with = "bugsmith_files::deserialize_id")]
    pub task_id: String,
    pub prompt: String,
    pub entry_point: String,
    pub canonical_solution: String,
    pub test: String,
    pub clean_prompt: String,
    pub buggy_prompt: String,
    #[serde(deserialize_with = "bugsmith_files::deserialize_id")]
    pub instance_id: String,
}

impl Instance {
    pub(crate) fn new(
        problem: StoredProblem,
        clean_prompt: String,
        buggy_prompt: String,
        instance_id: String,
    ) -> Self {
        let StoredProblem {
            task_id,
            prompt,
            entry_point,
            canonical_solution,
            test,
        } = problem;
        Self {
            task_id,
            prompt,
            entry_point,
            canonical_solution,
            test,
            clean_prompt,
            buggy_prompt,
            instance_id,
        }
    }

    /// The fields that it has from its problem.
    pub fn problem(&self) -> StoredProblem {
        StoredProblem {
            task_id: self.task_id.clone(),
            prompt: self.prompt.clone(),
            entry_point: self.entry_point.clone(),
            canonical_solution: self.canonical_solution.clone(),
            test: self.test.clone(),
        }
    }
}

/// What turns the clean program into the buggy one.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// The name of a mutant's family of bug, or [`Change::SUBMISSION`] for a pair.
    pub family: String,
    /// Only a bug that a person made has it, and not one of the first release.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<ChangeKind>,
    pub from: String,
    pub to: String,
}

/// What a person got wrong, going by the syntax of the fix.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Operator,
    /// Where a range, a slice or a comparison by size ends.
    Bound,
    Constant,
    Variable,
    Call,
    OutputText,
    MissingStatement,
    ExtraStatement,
    /// Changes of more than one kind.
    Several,
    /// One change of none of these kinds, such as a keyword or a rewritten expression.
    Other,
}

impl Change {
    /// The `family` of a pair, whose bug a person made and no rule of ours.
    pub const SUBMISSION: &str = "submission";
    /// The `family` of a change that spans all bugs of a program with several.
    pub const COMBINATION: &str = "combination";

    /// The name by which bugs are grouped: a pair's kind, or else the family.
    pub fn group(&self) -> &str {
        match self.kind {
            Some(kind) => kind.into(),
            None => &self.family,
        }
    }

    /// Whether it makes a mutant, and not a pair.
    pub fn is_mutation(&self) -> bool {
        self.family != Self::SUBMISSION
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

/// One of the bugs in a repair row's program.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BugInRow {
    #[serde(flatten)]
    pub change: Change,
    /// Where the change starts in the clean program, as in a [`Position`].
    pub line: usize,
    pub column: usize,
    /// The same line in the buggy program. If lines are missing there, it is the one after them.
    pub buggy_line: usize,
    /// The key of the mutant or pair that has this bug alone.
    pub key: String,
}

impl BugInRow {
    /// A program with so many bugs takes 26 more runs to prove, and each further bug doubles that.
    pub const MAX_PER_PROGRAM: usize = 5;
}

/// A line of `evidence.jsonl`: the proof that an instance's prefix holds a bug.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    pub instance_id: String,
    /// Identifies the mutant or pair. All cuts of a mutant share it, so one decision covers them.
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
    /// Only a repair row has them. They are in the order of the text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bugs: Vec<BugInRow>,
    #[serde(flatten)]
    pub pair: Option<PairFacts>,
    /// Whether the buggy prefix is dead, if the build probed that.
    #[serde(
        rename = "dead_prefix",
        default,
        deserialize_with = "Liveness::deserialize_present",
        skip_serializing_if = "Option::is_none"
    )]
    pub liveness: Option<Liveness>,
    /// For a function of a project: its file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
}

/// What the rows of a pair add to those of a mutant.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PairFacts {
    pub rejected_id: String,
    pub accepted_id: String,
    /// The edit distance between the prefixes. It is null if a program could not be read.
    pub distance: Option<usize>,
    /// How the rejected program went on after its prefix.
    pub rejected_suffix: String,
    /// The names of the tests, if any were run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<String>,
    /// The rule that would have dropped the pair, had a reviewer not kept it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overruled: Option<Reason>,
    /// Whether the clean program has other names than its author gave it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub respelt: bool,
    /// Whether the statement has an image, which the prompt cannot show.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub statement_has_image: bool,
}

/// The field that says which problem a row belongs to. The rows of every data set file have it.
#[derive(Deserialize)]
pub struct Owner {
    pub task_id: String,
}
