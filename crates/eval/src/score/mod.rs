//! Judges samples, and estimates pass@k.

mod judge;
mod sample;
mod summary;
mod tally;
mod targets;

pub use judge::{Settings, judge};
pub use summary::{GroupSummary, Summary};
pub use tally::Tally;
pub(crate) use tally::{Bug, Group};
pub use targets::Targets;

/// The `kind` of a folder of scores.
pub const KIND: &str = "score";
pub const RESULTS: &str = "results.jsonl";
pub const TALLIES: &str = "scores.jsonl";
pub const SUMMARY: &str = "summary.json";
