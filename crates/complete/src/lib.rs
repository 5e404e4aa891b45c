//! Samples completions of a data set's prefixes from a model, by the paper's four methods, or
//! repairs of its buggy programs.
//!
//! [`complete`] works out which samples a file lacks. For each of them, a method makes a prompt
//! of the prefix, the model continues that prompt, and the reply is trimmed to a program.

mod draft;
mod ending;
mod hint;
mod mend;
mod methods;
mod repair;
mod repair_command;
mod resume;
mod rewrite;
mod run;
mod sample;
mod sample_file;
mod settings;
mod summary;
mod tasks;

pub use hint::Hint;
pub use repair_command::RepairCommand;
pub use rewrite::Rewrite;
pub use run::complete;
pub use settings::Settings;
pub use summary::Summary;
pub use tasks::Tasks;
