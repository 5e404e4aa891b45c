//! The options that every build has for its output.

use std::path::PathBuf;

use bugsmith_pipeline::OutputOptions;
use bugsmith_records::Shard;

#[derive(Debug, clap::Args)]
pub(super) struct OutputArgs {
    /// The folder to write [default: data-out/buggy-SET-RECIPE, or …-RECIPE-repair]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Reviewers' decisions to apply [default: decisions.jsonl in the output folder]
    #[arg(long, value_name = "FILE")]
    decisions: Option<PathBuf>,
    /// Build only part K of N of the problems, for `bugsmith merge`
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
}

impl OutputArgs {
    pub(super) fn options(&self) -> OutputOptions {
        let mut options = OutputOptions::default();
        options.folder = self.out.clone();
        options.decisions = self.decisions.clone();
        options.shard = self.shard;
        options
    }
}
