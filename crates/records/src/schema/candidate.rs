//! A site or a pair on its way through a build, which keeps it or drops it with a reason.

use bugsmith_diffs::{hunks, lines};
use serde::{Deserialize, Serialize};

use super::{BugInRow, Change, Failure, Liveness, PairFacts, Position, Reason, Verdict};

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
    /// Only a program to repair has them.
    pub bugs: Vec<BugInRow>,
    /// What a probe found at each cut. It is empty if the build probes no prefixes.
    pub liveness: Vec<Liveness>,
    pub pair: Option<PairFacts>,
}

/// A place after the change. It is given by the length of the suffix, which both programs share.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Cut {
    pub suffix_bytes: usize,
}

impl Cut {
    /// The one cut of a program to repair, which leaves it whole.
    pub const AT_END: Self = Self { suffix_bytes: 0 };

    /// Splits `program` into prefix and suffix.
    pub fn split(self, program: &str) -> (&str, &str) {
        program
            .split_at_checked(program.len().saturating_sub(self.suffix_bytes))
            .unwrap_or((program, ""))
    }
}

/// A line of `dropped.jsonl`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Dropped {
    pub key: String,
    pub task_id: String,
    pub reason: Reason,
    /// If `reason` is a heuristic, a later rule that no reviewer can overrule and that would drop
    /// it too. Only the rules that need no run are tried.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub later_reason: Option<Reason>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub position: Option<Position>,
    /// The verdict of the run that settled it, if one did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub verdict: Option<Verdict>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing_test: Option<Failure>,
    /// Only a combination has them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bugs: Vec<BugInRow>,
    /// From the clean code to the buggy code.
    #[serde(default)]
    pub diff: String,
    /// A dropped mutant was never cut, so its two "prefixes" are whole programs.
    #[serde(default)]
    pub clean_prompt: String,
    #[serde(default)]
    pub buggy_prompt: String,
    /// The rest of a pair's accepted program.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub suffix: String,
    /// The number of instances that a reviewer's exclusion took away.
    #[serde(skip)]
    pub excluded_cuts: usize,
    /// The ids of those instances, where ids are the indexes of the authors' file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub instance_ids: Vec<String>,
    #[serde(flatten)]
    pub pair: Option<PairFacts>,
}

impl Dropped {
    /// What every dropped candidate has.
    pub fn new(key: String, task_id: String, reason: Reason, clean: String, buggy: String) -> Self {
        Self {
            key,
            task_id,
            reason,
            later_reason: None,
            change: None,
            position: None,
            verdict: None,
            failing_test: None,
            bugs: Vec::new(),
            diff: unified_diff(&clean, &buggy),
            clean_prompt: clean,
            buggy_prompt: buggy,
            suffix: String::new(),
            excluded_cuts: 0,
            instance_ids: Vec::new(),
            pair: None,
        }
    }

    /// Adds the run that settled it. A run that passed has no failing test.
    pub fn with_run(mut self, verdict: Verdict, failure: Failure) -> Self {
        self.verdict = Some(verdict);
        if verdict != Verdict::Pass {
            self.failing_test = Some(failure);
        }
        self
    }
}

/// A unified diff from `clean` to `buggy`.
fn unified_diff(clean: &str, buggy: &str) -> String {
    // Without a final line break, a last line would differ from the same line further up.
    let clean = format!("{clean}\n");
    let buggy = format!("{buggy}\n");
    let hunks = hunks(&lines(&clean), &lines(&buggy), 2);
    if hunks.is_empty() {
        return hunks;
    }
    format!("--- clean\n+++ buggy\n{hunks}")
}
