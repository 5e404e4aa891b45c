//! One file a command.

mod build;
mod doctor;
mod fetch;

use clap::{Parser, Subcommand};

use crate::exit::Exit;

/// Builds benchmarks of buggy code, and proves every row by running it.
#[derive(Debug, Parser)]
#[command(name = "bugsmith", version, after_help = AFTER_HELP)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  bugsmith build humaneval --recipe published    Rebuild the authors' file, byte for byte
  bugsmith doctor                                Check Python and the sandbox

Exit codes: 0 done; 1 a check found something; 2 bad usage or input; 3 the machine or a server failed.";

#[derive(Debug, Subcommand)]
enum Command {
    #[command(subcommand)]
    Build(build::Build),
    Fetch(fetch::Fetch),
    Doctor(doctor::Doctor),
}

impl Cli {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self.command {
            Command::Build(command) => command.run(),
            Command::Fetch(command) => command.run(),
            Command::Doctor(command) => command.run(),
        }
    }
}
