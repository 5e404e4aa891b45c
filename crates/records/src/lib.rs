//! The records that bugsmith's stages exchange, and the files that hold them.
//!
//! Stages never call each other: one writes an [`OutputFolder`], and the next reads it with a [`RecordReader`].

mod dataset;
mod decisions;
mod error;
mod folder;
mod funnel;
mod hash;
mod json;
mod manifest;
mod merge;
mod problem;
mod progress;
mod reader;
mod reason;
mod shard;
mod stored;
mod text;
mod verdict;
mod words;
mod writer;

pub use dataset::{Candidate, Change, Cut, Dropped, Evidence, Instance, Kept, PairFacts, Position};
pub use decisions::{Choice, Decision, Decisions};
pub use error::Error;
pub use folder::{OutputFile, OutputFolder};
pub use funnel::{Funnel, Kills, Reviewed, Step};
pub use hash::{content_key, sha256};
pub use json::to_python_json;
pub use manifest::{FORMAT_VERSION, FileDigest, Manifest};
pub use merge::merge_datasets;
pub use problem::{ContestRow, IoTest, Problem, TestRow};
pub use progress::Progress;
pub use reader::{Record, RecordReader};
pub use reason::Reason;
pub use shard::{Shard, Shards};
pub use stored::{ContestTests, Dataset, Row};
pub use text::{Input, digest_of, open_bytes, open_text};
pub use verdict::{Failure, Verdict};
pub use words::{counted, plural, thousands};
pub use writer::DatasetWriter;
use writer::instance_id;

/// The names of the files in a built data set.
pub mod files {
    pub const INSTANCES: &str = "instances.jsonl";
    pub const EVIDENCE: &str = "evidence.jsonl";
    pub const DROPPED: &str = "dropped.jsonl";
    pub const PROBLEMS: &str = "problems.jsonl";
    pub const TESTS: &str = "tests.jsonl";
    pub const DECISIONS: &str = "decisions.jsonl";
    /// In a shard: where its rows belong in the whole.
    pub const ORDER: &str = "order.json";
    pub const MANIFEST: &str = "manifest.json";
    pub const CARD: &str = "README.md";
}
