//! A line of the samples file, as it is written and as it is read back.

use bugsmith_records::{Method, Mode};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::draft::Draft;
use crate::ending::Ending;
use crate::repair::RepairOutcome;
use crate::rewrite::{Gap, RewriteAction};

/// A line as it is written.
#[derive(Serialize)]
pub(crate) struct Sample<'a> {
    pub(crate) instance_id: &'a str,
    pub(crate) task_id: &'a str,
    pub(crate) mode: Mode,
    pub(crate) method: Method,
    pub(crate) model: &'a str,
    pub(crate) index: u32,
    #[serde(flatten)]
    pub(crate) attempt: Attempt,
    /// Whether the program still has the prefix's code. A repair has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) prefix_kept: Option<bool>,
    pub(crate) prefix_hash: &'a str,
    pub(crate) seed: u32,
    pub(crate) settings: &'a Map<String, Value>,
    /// The settings that the server refuses or ignores.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub(crate) not_applied: &'a [&'a str],
}

/// A program, and what was done to get it.
#[derive(Clone, Serialize)]
pub(crate) struct Attempt {
    /// Its `solution` is the repaired one, if there is a `repair`.
    #[serde(flatten)]
    pub(crate) draft: Draft,
    #[serde(flatten)]
    pub(crate) prefix_changes: PrefixChanges,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) repair: Option<RepairOutcome>,
}

/// What a method did to the prefix before the model saw it.
#[derive(Clone, Default, Serialize)]
pub(crate) struct PrefixChanges {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) removed_lines: Option<usize>,
    /// How many lines above a project's function were left out to fit the model's context.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) unseen_lines: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) gap: Option<Gap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rewrite: Option<RewriteAction>,
}

/// What is needed of a sample from an earlier run.
#[derive(Deserialize)]
pub(crate) struct EarlierSample {
    pub(crate) instance_id: String,
    pub(crate) mode: Mode,
    pub(crate) method: Method,
    pub(crate) model: String,
    pub(crate) index: u32,
    pub(crate) prefix_hash: String,
    pub(crate) settings: Map<String, Value>,
    #[serde(flatten)]
    pub(crate) ending: Ending,
}
