//! The settings that decide which rows a build makes.

use std::collections::BTreeSet;

use bugsmith_records::Revision;
use bugsmith_syntax::Family;
use serde::{Deserialize, Serialize};

/// The SHA-256 of the authors' uncompressed file. Its only use is to be compared with the hash of
/// what a build wrote.
pub const PUBLISHED_SHA256: &str =
    "52b72a128e890c367a5f9b2b08d03565d76a255c60a92fa6e57dc708a1e682a8";

/// A recipe is a promise of rows, so a family that is added later does not join this list.
const WIDE_FAMILIES: [Family; 9] = [
    Family::Flip,
    Family::Operator,
    Family::Boundary,
    Family::Constant,
    Family::Variable,
    Family::Keyword,
    Family::Condition,
    Family::Branch,
    Family::WhileToIf,
];

/// The settings that decide which rows a build makes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Recipe {
    pub repeated_operator: RepeatedOperator,
    /// The families of bug to make.
    pub bugs: BTreeSet<Family>,
    /// Whether a mutant is also cut inside a line, just after its change.
    pub inline_cuts: bool,
    /// The most instances that one problem may have.
    pub max_per_problem: Option<usize>,
    /// Chooses the instances that stay under `max_per_problem`.
    pub seed: u64,
    /// Whether a variable is swapped only for one that held the same type in the reference's run.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub same_type_variables: bool,
    /// Whether a build finds out which buggy prefixes are dead.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub probe_prefixes: bool,
    /// The first kept the cuts that leave only closing brackets to write.
    #[serde(default = "Revision::first")]
    pub revision: Revision,
}

/// Which operator a site flips in a run such as `a + b + c`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RepeatedOperator {
    /// Each site flips its own operator, as the paper describes.
    Own,
    /// Each site flips the first operator, so all of them make the same mutant. This is the defect
    /// of the published file.
    First,
}

impl Recipe {
    /// The method that the paper describes.
    pub fn paper() -> Self {
        Self {
            repeated_operator: RepeatedOperator::Own,
            bugs: [Family::Flip].into(),
            inline_cuts: false,
            max_per_problem: None,
            seed: 0,
            same_type_variables: false,
            probe_prefixes: false,
            revision: Revision::LATEST,
        }
    }

    /// Nine families of bug, and cuts inside lines.
    pub fn wide() -> Self {
        Self {
            bugs: WIDE_FAMILIES.into(),
            inline_cuts: true,
            ..Self::paper()
        }
    }

    /// [`Recipe::wide`] with variables of the same type, and with its prefixes probed.
    pub fn plus() -> Self {
        Self {
            same_type_variables: true,
            probe_prefixes: true,
            ..Self::wide()
        }
    }

    /// The method that made the authors' file.
    pub fn published() -> Self {
        Self {
            repeated_operator: RepeatedOperator::First,
            ..Self::paper()
        }
    }

    /// Whether a cut must leave more than closing brackets to write.
    pub(crate) fn refuses_closing_cuts(&self) -> bool {
        self.inline_cuts && !self.revision.is_first()
    }

    /// Whether this family's mutants are made with the defect of the published file.
    pub(crate) fn has_published_defect(&self, family: Family) -> bool {
        family == Family::Flip && self.repeated_operator == RepeatedOperator::First
    }
}
