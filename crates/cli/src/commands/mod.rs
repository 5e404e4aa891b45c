//! One file a command.

mod build;
mod complete;
mod completions;
mod diff;
mod doctor;
mod export;
mod fetch;
mod merge;
mod report;
mod reproduce;
mod review;
mod score;
mod slurm;
mod verify;

use std::path::Path;

use bugsmith_eval::Subject;
use bugsmith_records::Dataset;
use clap::{Parser, Subcommand};

use crate::console;
use crate::exit::Exit;

/// Builds benchmarks of buggy code, and proves every row by running it.
#[derive(Debug, Parser)]
#[command(name = "bugsmith", version, args_override_self = true, after_help = AFTER_HELP)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Examples:
  bugsmith build humaneval --recipe published    Rebuild the authors' file, byte for byte
  bugsmith build fixeval --sample                Build a few made-up pairs, offline
  bugsmith review DIR                            Audit a data set in the browser
  bugsmith doctor                                Check Python and the sandbox

Exit codes: 0 done; 1 a check found something; 2 bad usage or input; 3 the machine or a server failed.";

#[derive(Debug, Subcommand)]
enum Command {
    #[command(subcommand)]
    Build(build::Build),
    Review(review::Review),
    Verify(verify::Verify),
    Diff(diff::Diff),
    Export(export::Export),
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
        Self::parse_from(slurm::gather_sbatch_options(std::env::args_os().collect()))
    }

    fn shardable(&self) -> Option<slurm::Shardable> {
        match &self.command {
            Command::Build(command) => Some(command.shardable()),
            Command::Score(command) => Some(command.shardable()),
            _ => None,
        }
    }

    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        match self.command {
            Command::Build(command) => command.run(),
            Command::Review(command) => command.run(),
            Command::Verify(command) => command.run(),
            Command::Diff(command) => command.run(),
            Command::Export(command) => command.run(),
            Command::Complete(command) => command.run(),
            Command::Score(command) => command.run(),
            Command::Report(command) => command.run(),
            Command::Reproduce(command) => command.run(),
            Command::Merge(command) => command.run(),
            Command::Slurm(command) => command.run(),
            Command::Completions(command) => command.run(),
            Command::Fetch(command) => command.run(),
            Command::Doctor(command) => command.run(),
        }
    }
}

/// Opens a data set, or a problem set of any format that a build takes.
fn open_subject(path: &Path) -> anyhow::Result<Subject> {
    let dataset = open_dataset(path)?;
    if dataset.holds_instances()? {
        return Ok(Subject::Instances(Box::new(dataset)));
    }
    let (problems, digest) = bugsmith_mutate::read_problems(&dataset.instances_path())?;
    Ok(Subject::Problems(problems, digest))
}

/// Opens a data set to be used, and warns if it is edited or only a part.
fn open_dataset(path: &Path) -> anyhow::Result<Dataset> {
    let dataset = Dataset::open(path)?;
    dataset
        .caveats()
        .iter()
        .for_each(|caveat| console::warn(caveat));
    Ok(dataset)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_examples_that_parse() {
        let mut pending = vec![Cli::command()];
        while let Some(command) = pending.pop() {
            pending.extend(command.get_subcommands().cloned());
            let help = command
                .get_after_help()
                .map(ToString::to_string)
                .unwrap_or_default()
                .replace("\\\n      ", "");
            let examples: Vec<_> = help
                .lines()
                .map(str::trim)
                .filter(|line| line.starts_with("bugsmith "))
                .collect();
            assert!(
                !examples.is_empty(),
                "{} has no example",
                command.get_name()
            );
            for example in examples {
                // Two spaces start an explanation, and `>` the shell's part.
                let end = example
                    .find("  ")
                    .or(example.find(" >"))
                    .unwrap_or(example.len());
                let words = slurm::gather_sbatch_options(
                    example[..end].split(' ').map(Into::into).collect(),
                );
                assert_eq!(
                    Cli::try_parse_from(words)
                        .err()
                        .map(|error| error.to_string()),
                    None,
                    "{example}"
                );
            }
        }
    }
}
