//! `bugsmith merge`.

use std::path::PathBuf;

use bugsmith_pipeline::{Error, MergeOptions, Merged};

use super::{build, score};
use crate::console::{self, Console};
use crate::exit::Exit;

/// Join the shards of a build or a scoring into what one run would have written
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Example:
  bugsmith build humaneval --shard 0/2 --out parts/0
  bugsmith build humaneval --shard 1/2 --out parts/1
  bugsmith merge parts/* --out whole")]
pub(crate) struct Merge {
    /// The folders of all shards, in any order
    #[arg(required = true, value_name = "DIR")]
    shards: Vec<PathBuf>,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

impl Merge {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let options = MergeOptions::new(self.shards, &self.out);
        match bugsmith_pipeline::merge(&options, &Console)? {
            Merged::Dataset(built) => build::print_summary(&built)?,
            Merged::Scores(scored) => score::print_summary(&scored)?,
            _ => console::print(&format!("Wrote {}", self.out.display()))?,
        }
        Ok(Exit::Done)
    }
}
