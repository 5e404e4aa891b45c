//! What a model is to do with a row.

use serde::{Deserialize, Serialize};

/// What a model is to do with a row.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    /// It goes on from a clean or a buggy prefix.
    #[default]
    Completion,
    /// It mends a whole buggy program.
    Repair,
}

impl Task {
    pub fn is_completion(&self) -> bool {
        *self == Self::Completion
    }

    pub fn is_repair(&self) -> bool {
        *self == Self::Repair
    }
}
