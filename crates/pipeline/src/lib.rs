//! bugsmith's jobs, each as one function: options in, a folder and a summary out.
//!
//! The `bugsmith` command only parses its arguments, calls one of these and prints the summary. So
//! a program that calls them gets the same bytes.
//!
//! ```
//! use bugsmith_pipeline::{HumanEvalOptions, HumanEvalRecipe, ScoreOptions};
//!
//! # let examples = std::path::Path::new("../../examples/tutorial");
//! # let scratch = tempfile::tempdir()?;
//! # let out = scratch.path();
//! let mut build = HumanEvalOptions::new(HumanEvalRecipe::Paper);
//! build.input = Some(examples.join("problems.jsonl"));
//! build.output.folder = Some(out.join("set"));
//! # build.run.use_cache = false;
//! let built = bugsmith_pipeline::build_humaneval(&build, &())?;
//! assert_eq!(built.funnel.instances, 5);
//!
//! let samples = examples.join("samples.jsonl");
//! let score = ScoreOptions::new(samples, built.folder, out.join("scores"));
//! # let mut score = score;
//! # score.run.use_cache = false;
//! let scored = bugsmith_pipeline::score(&score, &())?;
//! let buggy = &scored.summary.groups()[0];
//! assert_eq!(buggy.mode(), Some("buggy"));
//! assert_eq!(buggy.pass_at(1), Some(0.5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The last argument of a job is a [`Progress`], which hears of its phases and its warnings. `&()`
//! ignores them. Each run of a program is also a `tracing` event of the level `DEBUG`.

mod build;
mod complete;
mod diff;
mod doctor;
mod environments;
mod export;
mod json;
mod merge;
mod rebuild;
mod report;
mod reproduce;
mod running;
mod score;
mod score_stream;
pub mod slurm;
mod subset;
mod verify;

pub use bugsmith_complete::Hint;
pub use bugsmith_downloads::{FetchOptions, Fetched, fetch};
pub use bugsmith_judge::Tools;
pub use bugsmith_messages::{Blame, JobError as Error, Progress};
pub use bugsmith_model::Server;
pub use bugsmith_records::{Language, Task};
pub use bugsmith_repo::Overview;
pub use build::{
    Built, ContestFiles, FixEvalOptions, FixEvalRecipe, HumanEvalOptions, HumanEvalRecipe,
    OutputOptions, PublishedFile, RepoOptions, RepoRecipe, Submissions, build_fixeval,
    build_humaneval, build_repo, check_repo, save_corpus,
};
pub use complete::{CompleteOptions, complete};
pub use diff::{DiffOptions, diff};
pub use doctor::{DoctorOptions, Health, Observation, doctor};
pub use export::{ExportFormat, ExportOptions, Exported, export};
pub use merge::{MergeOptions, Merged, merge};
pub use rebuild::{RebuildOptions, Rebuilt, rebuild};
pub use report::{ReportOptions, Reported, report};
pub use reproduce::{
    Candidates, JavaOptions, ModelCandidates, RankOptions, RankedRuns, RankedTest,
    ReproduceOptions, Reproduced, rank, reproduce,
};
pub use running::RunOptions;
pub use score::{ScoreOptions, Scored, score};
pub use score_stream::{StreamOptions, score_stream};
pub use subset::{SubsetOptions, subset};
pub use verify::{Verified, VerifyOptions, verify};

/// Compiles the examples of the manual's page on this crate.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;
