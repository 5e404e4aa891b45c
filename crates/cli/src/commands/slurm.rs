//! `bugsmith slurm`.

use std::ffi::OsString;
use std::path::Path;

use bugsmith_pipeline::Error;
use bugsmith_pipeline::slurm::{Shardable, ShardedRun, SlurmOptions, Submitted};

use crate::console::{self, Console};
use crate::exit::Exit;

/// The options after `slurm` that are ours. All others, `--verbose` too, go to `sbatch`.
const OWN_OPTIONS: [&str; 6] = [
    "--shards",
    "--throttle",
    "--dry-run",
    "--wait",
    "--help",
    "-h",
];

/// Run a build or a scoring as a Slurm job array, then merge its shards
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "bugsmith slurm --shards <N> [OPTIONS] [SBATCH OPTIONS] -- <COMMAND>..."
)]
// This hides the global option from the help, since here `--verbose` goes to sbatch.
#[command(arg = clap::arg!(--verbose).hide(true))]
#[command(after_help = "\
Example:
  bugsmith slurm --shards 32 --partition cpu --cpus-per-task 4 --time 2:00:00 -- \\
      build fixeval --codenet Project_CodeNet.tar.gz --recipe wide --out buggy-fixeval

Options that are not listed here go to sbatch. Run it again to submit only what is missing.")]
pub(crate) struct Slurm {
    /// How many tasks the array has
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    shards: u32,
    /// Run at most this many of them at once
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    throttle: Option<u32>,
    /// Print the scripts and the calls of sbatch, and submit nothing
    #[arg(long)]
    dry_run: bool,
    /// Return only when the merge has ended
    #[arg(long)]
    wait: bool,
    /// Where `gather_sbatch_options` puts them
    #[arg(long, hide = true, allow_hyphen_values = true)]
    sbatch: Vec<OsString>,
    /// `build …` or `score …`, without --shard
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

impl Slurm {
    /// `parse` makes the job of the command that follows `--`.
    pub(crate) fn run(
        self,
        parse: fn(&[OsString]) -> Result<Shardable, Error>,
    ) -> Result<Exit, Error> {
        let arguments = without_program_name(self.command);
        let binary = std::env::current_exe().map_err(Error::machine)?;
        let mut options = SlurmOptions::new(parse(&arguments)?, binary, arguments, self.shards);
        options.throttle = self.throttle;
        options.sbatch_options = self.sbatch;
        let run = ShardedRun::new(options)?;

        let calls = run.missing_calls();
        if calls.is_empty() {
            console::print(&format!(
                "Nothing is missing: {} is finished",
                run.out().display()
            ))?;
            return Ok(Exit::Done);
        }
        if self.dry_run {
            for call in calls {
                let arguments = call.arguments.display();
                console::print(&format!(
                    "# sbatch {arguments}\n{}\n ",
                    call.script.display()
                ))?;
            }
            return Ok(Exit::Done);
        }

        run.submit(&Console, &mut print_submitted)?;
        console::print(&format!(
            "Logs and shards are in {}",
            run.work_folder().display()
        ))?;
        if self.wait {
            run.wait()?;
            console::print(&format!("Wrote {}", run.out().display()))?;
        }
        Ok(Exit::Done)
    }
}

fn print_submitted(job: Submitted) -> Result<(), Error> {
    console::print(&format!("Submitted job {}: {}", job.id, job.description))
}

/// People write the command as they would run it, with `bugsmith` at its start.
fn without_program_name(mut command: Vec<OsString>) -> Vec<OsString> {
    if let Some(first) = command.first()
        && Path::new(first)
            .file_name()
            .is_some_and(|name| name == "bugsmith")
    {
        command.remove(0);
    }
    command
}

/// Turns each argument of `slurm` that is not ours into `--sbatch=ARGUMENT`, since clap has no way
/// to pass unknown options on. The arguments of any other command stay as they are.
pub(super) fn gather_sbatch_options(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let after_program = arguments.iter_mut().skip(1);
    let mut rest = after_program.skip_while(|argument| *argument == "--verbose");
    if rest.next().is_none_or(|command| command != "slurm") {
        return arguments;
    }

    while let Some(argument) = rest.next() {
        if argument == "--" {
            break;
        }
        if argument == "--shards" || argument == "--throttle" {
            // Its value is ours too.
            rest.next();
            continue;
        }
        let text = argument.to_string_lossy();
        let name = text.split('=').next().unwrap_or_default();
        if !OWN_OPTIONS.contains(&name) {
            let mut passed_on = OsString::from("--sbatch=");
            passed_on.push(&argument);
            *argument = passed_on;
        }
    }
    arguments
}
