//! Reading a data set's folder, and reviewers' decisions.

mod audit;
mod contest_tests;
mod dataset;
mod decision_file;
mod decision_history;
mod decision_line;
mod decisions;
mod dropped_bugs;
mod follow_up;
mod manifest;
mod project;
mod shards;
mod snapshot;
mod standing;

pub use contest_tests::ContestTests;
pub(crate) use dataset::read_rows;
pub use dataset::{Dataset, Row};
pub use decisions::Decisions;
pub use dropped_bugs::DroppedBugs;
pub use follow_up::LonePrefix;
pub use project::Project;
pub use shards::Shards;
pub use snapshot::{Snapshot, SnapshotEntry};
pub use standing::Standing;
