//! The names of the paper's four ways to complete a prefix, and of the two to ask for a repair.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

/// How a program is made from a prefix. The methods are in the paper's order.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    Display,
    EnumString,
    VariantNames,
)]
#[strum(serialize_all = "kebab-case")]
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
    /// For the repair task: the model is shown the buggy program.
    Repair,
    /// The same with its failing test.
    RepairWithTest,
}

impl Method {
    /// The names of those that complete a prefix.
    pub const OF_COMPLETION: &[&str] = Self::VARIANTS.split_at(Self::Repair as usize).0;

    pub fn is_repair(self) -> bool {
        matches!(self, Self::Repair | Self::RepairWithTest)
    }
}
