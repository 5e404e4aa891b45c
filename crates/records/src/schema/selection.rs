//! Which instances a subset takes from another data set.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Verdict;

/// Which instances a subset takes. The filters apply first, then the size, and then the split.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Selection {
    /// The keys of the mutants and pairs that reviewers have excluded, each with their reason.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub errata: BTreeMap<String, Option<String>>,
    /// The verdicts that the buggy program may have. If there are none, any will do.
    pub verdicts: Vec<Verdict>,
    /// Whether the buggy prefix must be known to be alive.
    pub alive: bool,
    /// The fewest tests that the problem may have.
    pub min_tests: Option<usize>,
    /// The most instances, in all parts together.
    pub size: Option<usize>,
    pub balance: Option<Balance>,
    /// If there are no parts, the subset is one folder.
    pub split: Vec<SplitPart>,
    pub seed: u64,
}

/// What a subset of a given size is spread over.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Balance {
    /// The families of bug, and within each the problems.
    Family,
}

/// One side of a split.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SplitPart {
    /// It is the name of its folder too.
    pub name: String,
    /// Its share of the instances. The shares of a split add up to 1.
    pub share: f64,
}
