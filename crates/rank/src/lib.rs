//! LIBRO (arXiv 2209.11515): reads bug reports, and ranks the tests that may reproduce them.
//!
//! A *candidate* is a test method that a model wrote from a [`BugReport`]. The crate `repro` tries
//! candidates on a Java project, and [`rank()`] orders those that fail there. The two meet in the
//! rows of `runs.jsonl`, each of which is a [`BugRun`].
//!
//! Two abbreviations are the paper's. A *FIB* is a candidate that fails in the buggy version. A
//! *BRT* (bug-reproducing test) is a FIB that passes on the fixed version. In comments, "the
//! original" is the program that the paper's authors published.

mod duplicates;
mod failure;
mod ghrb;
mod matching;
mod metrics;
mod rank;
mod report;
mod runs;

pub use metrics::{Metrics, RunSummary};
pub use rank::{DEFAULT_THRESHOLD, Ranked, Ranking, rank};
pub use report::BugReport;
pub use runs::{BugRun, Outcome, Sample, Style};
