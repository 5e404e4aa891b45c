//! The names in a folder of scores.

/// The `kind` in the folder's manifest.
pub const KIND: &str = "score";
/// The file that has each sample with its verdict.
pub const RESULTS: &str = "results.jsonl";
/// The file that has the tallies.
pub const TALLIES: &str = "scores.jsonl";
/// The file that has the summary.
pub const SUMMARY: &str = "summary.json";
