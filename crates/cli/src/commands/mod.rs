//! The commands, a file each: its options, its call of the pipeline, and what it prints.

mod build;
mod complete;
mod completions;
mod diff;
mod doctor;
mod export;
mod fetch;
mod merge;
mod rebuild;
mod report;
mod reproduce;
mod review;
mod score;
mod slurm;
mod subset;
mod verify;

use std::ffi::OsString;

use bugsmith_pipeline::Error;
use bugsmith_pipeline::slurm::Shardable;
use clap::{CommandFactory, Parser, Subcommand};

use crate::exit::Exit;

/// Builds benchmarks of buggy code, and proves every row by running it.
#[derive(Debug, Parser)]
#[command(name = "bugsmith", version, args_override_self = true, after_help = AFTER_HELP)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Tell which program ran, under what limits, for how long, and whether from the cache
    #[arg(long, global = true, display_order = 900)]
    pub(crate) verbose: bool,
}

const AFTER_HELP: &str = "\
Examples:
  bugsmith build humaneval --recipe published    Rebuild the authors' file, byte for byte
  bugsmith build fixeval --sample                Build a few made-up pairs, offline
  bugsmith review DIR                            Audit a data set in the browser
  bugsmith doctor                                Check Python and the sandbox

Exit codes: 0 done; 1 a check found something; 2 bad usage or input; \
3 the machine or a server failed.";

#[derive(Debug, Subcommand)]
enum Command {
    #[command(subcommand)]
    Build(build::Build),
    Review(review::Review),
    Verify(verify::Verify),
    Diff(diff::Diff),
    Subset(subset::Subset),
    Export(export::Export),
    Rebuild(rebuild::Rebuild),
    Complete(complete::Complete),
    Score(score::Score),
    Report(report::Report),
    #[command(subcommand)]
    Reproduce(reproduce::Reproduce),
    Merge(merge::Merge),
    Slurm(slurm::Slurm),
    Fetch(fetch::Fetch),
    Doctor(doctor::Doctor),
    Completions(completions::Completions),
}

impl Cli {
    pub(crate) fn from_arguments() -> Self {
        let arguments = slurm::gather_sbatch_options(std::env::args_os().collect());
        Self::try_parse_from(&arguments).unwrap_or_else(|error| {
            // clap prints its complaint itself and quotes the argument, which may be a file's name
            // with escape codes. So it is asked to complain of a printable copy.
            let shown = arguments
                .iter()
                .map(|word| bugsmith_messages::printable(&word.to_string_lossy()));
            Self::try_parse_from(shown).err().unwrap_or(error).exit()
        })
    }

    pub(crate) fn run(self) -> Result<Exit, Error> {
        match self.command {
            Command::Build(command) => command.run(),
            Command::Review(command) => command.run(),
            Command::Verify(command) => command.run(),
            Command::Diff(command) => command.run(),
            Command::Subset(command) => command.run(),
            Command::Export(command) => command.run(),
            Command::Rebuild(command) => command.run(),
            Command::Complete(command) => command.run(),
            Command::Score(command) => command.run(),
            Command::Report(command) => command.run(),
            Command::Reproduce(command) => command.run(),
            Command::Merge(command) => command.run(),
            Command::Slurm(command) => command.run(parse_shardable),
            Command::Completions(command) => command.run(Self::command()),
            Command::Fetch(command) => command.run(),
            Command::Doctor(command) => command.run(),
        }
    }
}

/// Parses the command that `slurm` is to split into shards.
fn parse_shardable(arguments: &[OsString]) -> Result<Shardable, Error> {
    let mut words = vec![OsString::from("bugsmith")];
    words.extend_from_slice(arguments);
    let cli = Cli::try_parse_from(words).map_err(|error| {
        let message = error.to_string();
        Error::input(message.trim().trim_start_matches("error: "))
    })?;
    match &cli.command {
        Command::Build(command) => command.shardable(),
        Command::Score(command) => command.shardable(),
        _ => Err(Error::input("only `build` and `score` can be sharded")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The command lines at the end of a command's help.
    fn examples_of(command: &clap::Command) -> Vec<String> {
        let help = command.get_after_help().cloned().unwrap_or_default();
        let joined = help.to_string().replace("\\\n      ", "");
        let mut examples = Vec::new();
        for line in joined.lines().map(str::trim) {
            if line.starts_with("bugsmith ") {
                // Two spaces start an explanation, and `>` starts the shell's part.
                let end = line.find("  ").or(line.find(" >")).unwrap_or(line.len());
                examples.push(line[..end].to_owned());
            }
        }
        examples
    }

    #[test]
    fn every_command_has_examples_that_parse() {
        let mut pending = vec![Cli::command()];
        while let Some(command) = pending.pop() {
            pending.extend(command.get_subcommands().cloned());
            let examples = examples_of(&command);
            assert!(
                !examples.is_empty(),
                "{} has no example",
                command.get_name()
            );

            for example in examples {
                let words = example.split(' ').map(OsString::from).collect();
                if let Err(error) = Cli::try_parse_from(slurm::gather_sbatch_options(words)) {
                    panic!("{example}: {error}");
                }
            }
        }
    }
}
