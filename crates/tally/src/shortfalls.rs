//! Counts the samples that are not simply a model's whole answer to its prefix.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The counts for one sample, one instance or one group.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shortfalls {
    /// The samples that a filter or a full context kept from the model. They are left out of
    /// pass@k, and out of the other counts.
    pub unanswered: usize,
    /// The samples that ended at the limit on tokens, or at the end of the context.
    pub cut_off: usize,
    /// The samples that the model itself refused to write.
    pub refused: usize,
    pub prefix_not_kept: usize,
    /// The settings that a server refused or ignored.
    pub not_applied: BTreeSet<String>,
}

impl Shortfalls {
    pub fn add(&mut self, other: &Self) {
        self.unanswered += other.unanswered;
        self.cut_off += other.cut_off;
        self.refused += other.refused;
        self.prefix_not_kept += other.prefix_not_kept;
        self.not_applied.extend(other.not_applied.iter().cloned());
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn settings_not_applied(&self) -> String {
        Vec::from_iter(self.not_applied.iter().map(String::as_str)).join(", ")
    }
}
