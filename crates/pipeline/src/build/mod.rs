//! The jobs that build a data set.
//!
//! Each kind of data set has a file here that reads its input and has its own crate prove the
//! candidates. The rest is shared: a [`Destination`](destination::Destination) claims the folder
//! and reads the decisions, and [`finish()`] adds the card and puts the folder in place.
//!
//! A new kind needs such a file, a variant of `BuildKind`, its words in `publish`'s
//! `card/description.rs`, its settings in `rebuild/repeat.rs`, and a `From` in `slurm.rs` if it is
//! to run on a cluster.

mod corpus;
mod destination;
mod finish;
mod fixeval;
mod humaneval;
mod published;
mod repo;
mod repo_plan;
mod warnings;

pub use corpus::{ContestFiles, Submissions};
pub use destination::OutputOptions;
pub use finish::Built;
pub(crate) use finish::finish;
pub use fixeval::{FixEvalOptions, FixEvalRecipe, build_fixeval, save_corpus};
pub use humaneval::{HumanEvalOptions, HumanEvalRecipe, build_humaneval};
pub use published::PublishedFile;

pub(crate) use destination::warn_of_torn_lines;
pub(crate) use repo::build_project;
pub use repo::{RepoOptions, RepoRecipe, build_repo, check_repo};
pub(crate) use repo_plan::ProjectInput;
