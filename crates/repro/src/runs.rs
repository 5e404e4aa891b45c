//! The rows of `runs.jsonl`.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One run's candidates for one bug.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BugRun {
    pub run: String,
    pub style: Style,
    pub bug_id: String,
    /// Their order breaks ties.
    pub samples: Vec<Sample>,
}

/// How a failure was recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    /// As Defects4J prints it: `output` names the test, and the exception is its second line.
    D4j,
    /// `output` starts at the exception.
    Ghrb,
}

/// What became of a candidate on one version of the project.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Unparsed,
    CompileError,
    /// It did not end, or gave no verdict.
    RunError,
    Pass,
    Fail,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sample {
    pub n: u64,
    /// The paper's own GHRB run has no texts.
    pub test: Option<String>,
    pub buggy: Outcome,
    pub fixed: Option<Outcome>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_test: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exception_type: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_message: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value_matching: Option<String>,
    /// Fields on which ranking does not depend, such as `host`; and `features`, which stands in for a missing text.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl BugRun {
    /// What keeps it from being ranked, if anything.
    pub fn flaw(&self) -> Option<&'static str> {
        let failing = || {
            self.samples
                .iter()
                .filter(|sample| sample.buggy == Outcome::Fail)
        };
        let has_nothing = |sample: &Sample| {
            sample.test.is_none() && sample.other.get("features").is_none_or(Value::is_null)
        };
        if self
            .samples
            .iter()
            .map(|sample| sample.n)
            .collect::<HashSet<_>>()
            .len()
            < self.samples.len()
        {
            Some("two samples have the same `n`")
        } else if failing()
            .any(|sample| sample.output.is_none() && sample.failure_message.is_none())
        {
            Some("a failing sample has no `output`")
        } else if failing().count() > 1 && failing().all(has_nothing) {
            Some("the failing samples have neither a `test` nor `features`")
        } else {
            None
        }
    }
}

impl Sample {
    pub fn new(n: u64, test: String, buggy: Outcome) -> Self {
        let (failed_test, output, exception_type, failure_message, value_matching) =
            Default::default();
        Self {
            n,
            test: Some(test),
            buggy,
            fixed: None,
            failed_test,
            output,
            exception_type,
            failure_message,
            value_matching,
            other: Map::new(),
        }
    }

    /// Records a failure in the [`Style::Ghrb`]. `output` starts at the exception.
    pub fn set_failure(&mut self, failed_test: String, output: String) {
        let (exception_type, message, value) = crate::failure::ghrb_fields(&output);
        (
            self.exception_type,
            self.failure_message,
            self.value_matching,
        ) = (Some(exception_type), Some(message), value);
        (self.failed_test, self.output) = (Some(failed_test), Some(output));
    }

    /// Whether it fails on the buggy version and passes on the fixed one: a BRT.
    pub fn reproduces(&self) -> bool {
        self.buggy == Outcome::Fail && self.fixed == Some(Outcome::Pass)
    }
}
