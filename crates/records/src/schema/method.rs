//! The names of the paper's four ways to complete a prefix.

use serde::{Deserialize, Serialize};

/// How a program is made from a prefix. The methods are in the paper's order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The model continues the prefix as it is.
    Naive,
    /// The prefix's partial code is removed first.
    Removal,
    /// The finished program is passed on for repair.
    CompleteRewrite,
    /// The prefix's most surprising line is rewritten first.
    RewriteComplete,
}

impl Method {
    /// The method that has this name in files. Other tools' samples may name any other.
    pub fn from_name(name: &str) -> Option<Self> {
        serde_json::from_value(name.into()).ok()
    }
}
