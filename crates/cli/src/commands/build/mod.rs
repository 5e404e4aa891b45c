mod card;
mod humaneval;

use crate::exit::Exit;

/// Build a data set of buggy and clean prefixes
#[derive(Debug, clap::Subcommand)]
#[command(after_help = "Example:\n  bugsmith build humaneval --recipe published")]
pub(crate) enum Build {
    Humaneval(humaneval::HumanEval),
}

impl Build {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Humaneval(command) => command.run(),
        }
    }
}
