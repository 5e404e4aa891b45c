//! `bugsmith reproduce`, with its two subcommands.

mod findings;
mod java_args;
mod rank;
mod run;

use bugsmith_pipeline::Error;

use crate::exit::Exit;

/// Turn a bug report into ranked Java tests that may reproduce it (LIBRO)
#[derive(Debug, clap::Subcommand)]
#[command(after_help = "\
Example:
  bugsmith reproduce run --report bug.md --project . --samples tests.jsonl --out found")]
pub(crate) enum Reproduce {
    Run(Box<run::Run>),
    Rank(rank::Rank),
}

impl Reproduce {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        match self {
            Self::Run(command) => command.run(),
            Self::Rank(command) => command.run(),
        }
    }
}
