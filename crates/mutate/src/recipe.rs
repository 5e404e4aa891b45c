use serde::Serialize;

/// The SHA-256 of the authors' uncompressed file. It is only ever compared with what a build wrote.
pub const PUBLISHED_SHA256: &str = "52b72a128e890c367a5f9b2b08d03565d76a255c60a92fa6e57dc708a1e682a8";

/// The settings that decide which rows a build makes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Recipe {
    pub repeated_operator: RepeatedOperator,
}

/// Which operator a site flips in a run such as `a + b + c`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RepeatedOperator {
    Own,
    /// The defect of the published file: every site of the run makes the same mutant.
    First,
}

impl Recipe {
    /// The method that the paper describes.
    pub fn paper() -> Self {
        Self { repeated_operator: RepeatedOperator::Own }
    }

    /// The method that made the authors' file.
    pub fn published() -> Self {
        Self { repeated_operator: RepeatedOperator::First, ..Self::paper() }
    }
}
