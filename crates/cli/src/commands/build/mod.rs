//! `bugsmith build`, with a subcommand for each kind of data set.

mod fixeval;
mod humaneval;
mod mutant_args;
mod output_args;
mod repo;
mod summary;
mod task_args;

use bugsmith_pipeline::Error;
use bugsmith_pipeline::slurm::Shardable;

use crate::exit::Exit;

pub(super) use self::summary::print_summary;

/// Build a data set of buggy and clean prefixes, or of programs to repair
#[derive(Debug, clap::Subcommand)]
#[command(after_help = "\
Examples:
  bugsmith build humaneval --recipe published
  bugsmith build fixeval --sample
  bugsmith build repo path/to/project")]
pub(crate) enum Build {
    Humaneval(humaneval::HumanEval),
    Fixeval(fixeval::FixEval),
    Repo(repo::Repo),
}

impl Build {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        match self {
            Self::Humaneval(command) => command.run(),
            Self::Fixeval(command) => command.run(),
            Self::Repo(command) => command.run(),
        }
    }

    pub(super) fn shardable(&self) -> Result<Shardable, Error> {
        Ok(match self {
            Self::Humaneval(command) => Shardable::from(&command.options()?),
            Self::Fixeval(command) => Shardable::from(&command.options()?),
            Self::Repo(command) if command.check => {
                return Err(Error::input("--check builds nothing, and so has no shards"));
            }
            Self::Repo(command) => Shardable::from(&command.options()?),
        })
    }
}
