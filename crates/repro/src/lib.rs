//! LIBRO (arXiv 2209.11515): from a bug report to ranked tests that may reproduce the bug.
//!
//! [`run`] tries candidates on a Java project, and [`rank()`] orders those that fail there. The two meet in the rows
//! of `runs.jsonl`.

mod duplicates;
mod failure;
mod lexer;
mod matching;
mod metrics;
mod rank;
mod report;
pub mod run;
mod runs;

pub use metrics::{Metrics, RunSummary};
pub use rank::{DEFAULT_THRESHOLD, Ranked, Ranking, rank};
pub use report::BugReport;
pub use runs::{BugRun, Outcome, Sample, Style};
