//! The names of the paper's four ways to complete a prefix.

use serde::{Deserialize, Serialize};
use strum::{EnumString, VariantNames};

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
}
