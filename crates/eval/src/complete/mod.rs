//! Samples completions of a data set's prefixes from a model, by the paper's four methods.
//!
//! [`complete`] works out which samples a file lacks. For each of them, a [`Method`] makes a prompt
//! of the prefix, the model continues that prompt, and the reply is trimmed to a program.

mod chat;
mod draft;
mod ending;
mod error;
mod excerpt;
mod foreign;
mod future_imports;
mod gather;
mod in_file;
mod instance;
mod layout;
mod markdown;
mod methods;
mod removal;
mod repair;
mod repair_command;
mod resume;
mod rewrite;
mod run;
mod sample;
mod sample_file;
mod settings;
mod stop;
mod summary;
mod tasks;
mod trim;

pub use error::Error;
pub(crate) use foreign::{ShownPrefix, is_chat_reply};
pub(crate) use markdown::has_marks_of_chat;
pub use repair_command::RepairCommand;
pub use rewrite::Rewrite;
pub use run::complete;
pub use settings::Settings;
pub use summary::Summary;
pub use tasks::Tasks;

pub use crate::method::Method;
pub use crate::mode::Mode;
