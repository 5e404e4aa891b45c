//! A line of the samples file, as it is written and as it is read back.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::ending::Ending;
use super::repair::RepairOutcome;
use super::rewrite::{Gap, RewriteAction};
use crate::method::Method;
use crate::mode::Mode;

/// A line as it is written.
#[derive(Serialize)]
pub(super) struct Sample<'a> {
    pub(super) instance_id: &'a str,
    pub(super) task_id: &'a str,
    pub(super) mode: Mode,
    pub(super) method: Method,
    pub(super) model: &'a str,
    pub(super) index: u32,
    #[serde(flatten)]
    pub(super) attempt: Attempt,
    /// Whether the program still has the prefix's code.
    pub(super) prefix_kept: bool,
    pub(super) prefix_hash: &'a str,
    pub(super) seed: u32,
    pub(super) settings: &'a Map<String, Value>,
    /// The settings that the server refuses or ignores.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub(super) not_applied: &'a [&'a str],
}

/// A program, and what was done to get it.
#[derive(Clone, Default, Serialize)]
pub(super) struct Attempt {
    /// What the model wrote.
    pub(super) completion: String,
    /// The program to judge.
    pub(super) solution: String,
    #[serde(flatten)]
    pub(super) ending: Ending,
    /// Whether a second request fetched a helper that the stop strings had cut off.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) continued: bool,
    #[serde(flatten)]
    pub(super) prefix_changes: PrefixChanges,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) repair: Option<RepairOutcome>,
}

/// What a method did to the prefix before the model saw it.
#[derive(Clone, Default, Serialize)]
pub(super) struct PrefixChanges {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) removed_lines: Option<usize>,
    /// How many lines above a project's function were left out to fit the model's context.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) unseen_lines: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) gap: Option<Gap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) rewrite: Option<RewriteAction>,
}

/// What is needed of a sample from an earlier run.
#[derive(Deserialize)]
pub(super) struct EarlierSample {
    pub(super) instance_id: String,
    pub(super) mode: Mode,
    pub(super) method: Method,
    pub(super) model: String,
    pub(super) index: u32,
    pub(super) prefix_hash: String,
    pub(super) settings: Map<String, Value>,
    #[serde(flatten)]
    pub(super) ending: Ending,
}
