//! Reading records, from users' files and from finished folders.
//!
//! There are three readers of JSON Lines, each with a job of its own:
//!
//! - A [`RecordReader`] streams a file as people save it: compressed, in UTF-16, as an array,
//!   pretty-printed, as Parquet, or through a pipe. It cannot go back to a record.
//! - [`RecordLines`] reads a live stream. It goes on after a bad line, since it takes each alone.
//! - A [`LineFile`] takes only the plain lines that bugsmith writes. In return it knows where each
//!   line lies, so that a caller can index a large file, scan it in parts, or cut off a torn line.

mod audit;
mod contest_tests;
mod dataset;
mod decision_history;
mod decision_line;
mod decisions;
mod dropped_bugs;
mod follow_up;
mod gzip;
mod input;
mod line_file;
mod manifest;
mod object_end;
mod parquet_lists;
mod parquet_rows;
mod record;
mod record_lines;
mod record_reader;
mod reopening;
mod scanner;
mod shards;
mod snapshot;
mod surrogates;
mod task_lists;
mod torn_lines;

pub use contest_tests::ContestTests;
pub(crate) use dataset::read_rows;
pub use dataset::{Dataset, Row};
pub use decisions::Decisions;
pub use dropped_bugs::DroppedBugs;
pub use follow_up::LonePrefix;
pub use input::{Input, digest_of, open_bytes, open_text};
pub use line_file::{Line, LineFile, Span};
pub(crate) use record::Owner;
pub use record::Record;
pub use record_lines::RecordLines;
pub use record_reader::RecordReader;
pub use shards::Shards;
pub use snapshot::{Snapshot, SnapshotEntry};
