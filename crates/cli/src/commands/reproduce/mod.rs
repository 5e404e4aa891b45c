mod findings;
mod rank;
mod run;

use crate::exit::Exit;

/// Turn a bug report into ranked Java tests that may reproduce it (LIBRO)
#[derive(Debug, clap::Subcommand)]
#[command(
    after_help = "Example:\n  bugsmith reproduce run --report bug.md --project . --samples tests.jsonl --out found"
)]
pub(crate) enum Reproduce {
    Run(Box<run::Run>),
    Rank(rank::Rank),
}

impl Reproduce {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Run(command) => command.run(),
            Self::Rank(command) => command.run(),
        }
    }
}
