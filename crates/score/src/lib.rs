//! Judges a model's samples against their tests.
//!
//! [`judge()`] runs each sample against its [`Targets`], and counts the verdicts in a tally for
//! each instance. [`judge_stream`] answers each sample at once, and keeps no count.

mod answer;
mod bug;
mod consistency;
mod doctests;
mod evalplus_results;
mod judge;
mod multipl_e;
mod program;
mod queue;
mod references;
mod repair;
mod result_row;
mod sample;
mod sample_fields;
mod sample_reader;
mod scoreboard;
mod settings;
mod stream;
mod targets;

mod warnings;
mod written;

pub use judge::judge;
pub use sample_reader::is_standard_input;
pub use settings::Settings;
pub use stream::judge_stream;
pub use targets::Targets;
