//! Judges samples, and estimates pass@k.
//!
//! [`judge`] runs each sample against its [`Targets`] and counts the verdicts in a [`Tally`] for
//! each instance. A [`Summary`] then averages the tallies. [`judge_stream`] answers each sample at
//! once, and keeps no count.

mod bug;
mod by_prefix;
mod consistency;
mod coverage;
mod files;
mod judge;
mod merge;
mod program;
mod queue;
mod references;
mod result_row;
mod sample;
mod sample_fields;
mod sample_reader;
mod scoreboard;
mod settings;
mod shortfalls;
mod stream;
mod summary;
mod tally;
mod targets;
mod trial;
mod warnings;
mod written;

pub(crate) use bug::Bug;
pub(crate) use coverage::Coverage;
pub use files::{KIND, RESULTS, SUMMARY, TALLIES};
pub use judge::{Judged, judge};
pub use merge::merge;
pub use sample_reader::is_standard_input;
pub use settings::Settings;
pub use stream::judge_stream;
pub use summary::{GroupSummary, Summary};
pub(crate) use tally::Group;
pub use tally::Tally;
pub use targets::Targets;
