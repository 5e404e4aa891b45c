//! The rows of `runs.jsonl`, which record what became of each candidate.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::ghrb::GhrbFields;

/// One run's candidates for one bug.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BugRun {
    /// The run's name, which is usually the model's.
    pub run: String,
    /// How the samples record their failures.
    pub style: Style,
    /// The id of the bug's report.
    pub bug_id: String,
    /// The candidates. Their order breaks ties in the ranking.
    pub samples: Vec<Sample>,
}

/// How a failure was recorded. The styles are named after the paper's two benchmarks.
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
    /// No test method was found in its text.
    Unparsed,
    /// It did not compile.
    CompileError,
    /// It did not end, or gave no verdict.
    RunError,
    /// It passed.
    Pass,
    /// It failed an assertion or threw an exception.
    Fail,
}

/// A candidate with its outcomes.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// Its number among the bug's samples.
    pub n: u64,
    /// The model's text. The paper's own GHRB run has no texts.
    pub test: Option<String>,
    /// The outcome on the buggy version.
    pub buggy: Outcome,
    /// The outcome on the fixed version, if it was run there.
    pub fixed: Option<Outcome>,
    /// The class and method that failed on the buggy version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed_test: Option<String>,
    /// The stack trace of that failure, in the run's [`Style`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub output: Option<String>,
    /// In [`Style::Ghrb`], the exception's class with its package.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exception_type: Option<String>,
    /// In [`Style::Ghrb`], the exception with its message, by which failures are clustered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure_message: Option<String>,
    /// In [`Style::Ghrb`], the part of the output that holds the expected and the actual value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value_matching: Option<String>,
    /// All other fields, such as `host`. The ranking reads only `features`, which stands in for a
    /// missing text.
    #[serde(flatten)]
    pub other: Map<String, Value>,
}

impl BugRun {
    /// What keeps it from being ranked, if anything.
    pub fn flaw(&self) -> Option<&'static str> {
        let numbers: HashSet<u64> = self.samples.iter().map(|sample| sample.n).collect();
        if numbers.len() < self.samples.len() {
            return Some("two samples have the same `n`");
        }
        if !self.failing().all(Sample::describes_failure) {
            return Some("a failing sample has no `output`");
        }
        if self.failing().count() > 1 && !self.failing().any(Sample::has_test_or_features) {
            return Some("the failing samples have neither a `test` nor `features`");
        }
        None
    }

    /// The samples that fail on the buggy version.
    pub(crate) fn failing(&self) -> impl Iterator<Item = &Sample> {
        self.samples
            .iter()
            .filter(|sample| sample.buggy == Outcome::Fail)
    }
}

impl Sample {
    /// A sample with its outcome on the buggy version, and nothing else.
    pub fn new(n: u64, test: String, buggy: Outcome) -> Self {
        Self {
            n,
            test: Some(test),
            buggy,
            fixed: None,
            failed_test: None,
            output: None,
            exception_type: None,
            failure_message: None,
            value_matching: None,
            other: Map::new(),
        }
    }

    /// Records a failure in [`Style::Ghrb`]. `output` starts at the exception.
    pub fn set_failure(&mut self, failed_test: String, output: String) {
        let fields = GhrbFields::from_output(&output);
        self.failed_test = Some(failed_test);
        self.output = Some(output);
        self.exception_type = Some(fields.exception_type);
        self.failure_message = Some(fields.failure_message);
        self.value_matching = fields.value_matching;
    }

    /// Whether it fails on the buggy version and passes on the fixed one, and so is a BRT.
    pub fn reproduces(&self) -> bool {
        self.buggy == Outcome::Fail && self.fixed == Some(Outcome::Pass)
    }

    /// Sets one of the [`other`](Self::other) fields.
    pub fn set_other(&mut self, name: &str, value: impl Into<Value>) {
        self.other.insert(name.to_owned(), value.into());
    }

    fn describes_failure(&self) -> bool {
        self.output.is_some() || self.failure_message.is_some()
    }

    fn has_test_or_features(&self) -> bool {
        let features = self.other.get("features");
        self.test.is_some() || features.is_some_and(|features| !features.is_null())
    }
}
