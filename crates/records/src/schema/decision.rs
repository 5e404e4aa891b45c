//! A reviewer's decision on a mutant or a pair.

use serde::{Deserialize, Serialize};

use super::AuditSample;

/// Whether a reviewer wants a candidate in the data set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Keep,
    Exclude,
}

/// A line of `decisions.jsonl`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decision {
    /// The key of the mutant or pair.
    pub key: String,
    pub decision: Choice,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reviewer: Option<String>,
    /// When it was made. It is only ever shown, so any form will do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<serde_json::Value>,
    /// Withdraws this reviewer's decision. `decision` then repeats what the build did, so that a
    /// script that knows nothing of undoing still comes to the right rows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undone: bool,
    /// Takes back this reviewer's last line on the key, as if it had never been written. The other
    /// fields then repeat what holds afterwards, for the same kind of script.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub reverts: bool,
    /// Only the first decision of an audit has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit_sample: Option<Box<AuditSample>>,
}

impl Decision {
    pub fn new(key: String, decision: Choice) -> Self {
        Self {
            key,
            decision,
            reason: None,
            reviewer: None,
            time: None,
            undone: false,
            reverts: false,
            audit_sample: None,
        }
    }

    /// The reviewer's name, unless it is missing or empty.
    pub fn signature(&self) -> Option<&str> {
        let reviewer = self.reviewer.as_deref();
        reviewer.filter(|name| !name.is_empty())
    }
}
