//! What bugsmith tells its user: progress, warnings, errors with their blame, numbers in words, and
//! other people's text made safe to show.

pub mod counts;
mod diagnose;
mod job_error;
mod plain_text;
mod progress;
mod warning_log;
mod words;

pub use diagnose::{Blame, Diagnose};
pub use job_error::JobError;
pub use plain_text::{markdown_code, markdown_text, printable};
pub use progress::Progress;
pub use warning_log::WarningLog;
pub use words::{counted, plural, thousands};

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");
