mod card;
mod fixeval;
mod humaneval;
mod output;

pub(super) use self::output::finish;
use super::slurm::Shardable;
use crate::exit::Exit;

/// Build a data set of buggy and clean prefixes
#[derive(Debug, clap::Subcommand)]
#[command(
    after_help = "Examples:\n  bugsmith build humaneval --recipe published\n  bugsmith build fixeval --sample"
)]
pub(crate) enum Build {
    Humaneval(humaneval::HumanEval),
    Fixeval(fixeval::FixEval),
}

impl Build {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Humaneval(command) => command.run(),
            Self::Fixeval(command) => command.run(),
        }
    }

    pub(super) fn shardable(&self) -> Shardable {
        match self {
            Self::Humaneval(command) => command.shardable(),
            Self::Fixeval(command) => command.shardable(),
        }
    }
}
