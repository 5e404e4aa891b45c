//! Judges samples, and estimates pass@k.

mod doubts;
mod judge;
mod merge;
mod sample;
mod summary;
mod tally;
mod targets;

pub use judge::{Judged, Settings, judge};
pub use merge::merge;
pub use summary::{GroupSummary, Summary};
pub use tally::Tally;
pub(crate) use tally::{Bug, Group};
pub use targets::Targets;

/// The `kind` of a folder of scores.
pub const KIND: &str = "score";
pub const RESULTS: &str = "results.jsonl";
pub const TALLIES: &str = "scores.jsonl";
pub const SUMMARY: &str = "summary.json";
