//! A reviewer's decision on a mutant, a pair, a whole problem or a generated test.

use bugsmith_files::content_key;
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
    /// The key of a mutant or a pair, or else a [`problem_key`] or a [`test_key`].
    pub key: String,
    pub decision: Choice,
    /// Names the problem or the test for those who read the file. Only the key counts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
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
    /// Whether its reviewer came to a record that others disputed. It then holds wherever it stands
    /// in the file, for as long as most reviewers are on its side.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub settles: bool,
    /// Only the first decision of an audit has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit_sample: Option<Box<AuditSample>>,
}

impl Decision {
    pub fn new(key: String, decision: Choice) -> Self {
        Self {
            key,
            decision,
            subject: None,
            reason: None,
            reviewer: None,
            time: None,
            undone: false,
            reverts: false,
            settles: false,
            audit_sample: None,
        }
    }

    /// The reviewer's name, unless it is missing or empty.
    pub fn signature(&self) -> Option<&str> {
        let reviewer = self.reviewer.as_deref();
        reviewer.filter(|name| !name.is_empty())
    }
}

/// The key under which reviewers decide on all records of a problem at once.
pub fn problem_key(task_id: &str) -> String {
    content_key(&["problem", task_id])
}

/// The key of a generated test. It follows from the input, since another seed gives other names.
pub fn test_key(task_id: &str, input: &str) -> String {
    content_key(&["test", task_id, input])
}
