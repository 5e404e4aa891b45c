//! Submits a sharded command to Slurm. Slurm does all the scheduling; this only works out what is missing.

mod plan;
mod sbatch;

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Write;

use anyhow::{Context, ensure};

pub(super) use self::plan::Shardable;
use self::plan::{Plan, Step};
use crate::console;
use crate::exit::{Exit, Usage};

/// Run a build or a scoring as a Slurm job array, then merge its shards
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "bugsmith slurm --shards <N> [OPTIONS] [SBATCH OPTIONS] -- <COMMAND>..."
)]
#[command(after_help = "\
Example:
  bugsmith slurm --shards 32 --partition cpu --cpus-per-task 4 --time 2:00:00 -- \\
      build fixeval --codenet Project_CodeNet.tar.gz --recipe wide --out buggy-fixeval

Options that are not listed here go to sbatch. Run it again to submit only what is missing.")]
pub(crate) struct Slurm {
    /// How many tasks the array has
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    shards: u32,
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

/// Turns each argument of `slurm` that is not ours into `--sbatch=ARGUMENT`, since clap has no way to pass them on.
pub(crate) fn gather_sbatch_options(mut arguments: Vec<OsString>) -> Vec<OsString> {
    if arguments.get(1).is_none_or(|command| command != "slurm") {
        return arguments;
    }
    let mut is_value = false;
    for argument in arguments[2..]
        .iter_mut()
        .take_while(|argument| *argument != "--")
    {
        let text = argument.to_string_lossy().into_owned();
        let is_ours = is_value
            || matches!(
                text.split('=').next(),
                Some("--shards" | "--dry-run" | "--wait" | "--help" | "-h")
            );
        is_value = text == "--shards";
        if !is_ours {
            *argument = [OsString::from("--sbatch="), argument.clone()]
                .into_iter()
                .collect();
        }
    }
    arguments
}

impl Slurm {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let is_taken = |option: &&OsString| {
            matches!(
                option.to_string_lossy().split('=').next(),
                Some("--array" | "-a" | "--wrap" | "--chdir" | "-D")
            )
        };
        if let Some(option) = self.sbatch.iter().find(is_taken) {
            return Err(Usage(format!(
                "{} cannot go to sbatch: bugsmith sets it",
                option.display()
            ))
            .into());
        }
        let plan = Plan::new(self.command, self.shards)?;
        let steps = plan.missing_steps();
        if steps.is_empty() {
            console::print(&format!(
                "Nothing is missing: {} is finished",
                plan.out.display()
            ))?;
            return Ok(Exit::Done);
        }
        if self.dry_run {
            for (index, step) in steps.iter().enumerate() {
                let after = index
                    .checked_sub(1)
                    .map(|earlier| format!("ID_OF_{}", steps[earlier].name.to_uppercase()));
                let call = sbatch::quote_all(&sbatch::arguments(
                    step,
                    &plan.work,
                    &self.sbatch,
                    after.as_deref(),
                ));
                console::print(&format!(
                    "# sbatch {}\n{}\n ",
                    call.display(),
                    step.script.display()
                ))?;
            }
            return Ok(Exit::Done);
        }

        plan.prepare()?;
        let jobs = plan.work.join("jobs");
        let lock = File::options()
            .create(true)
            .append(true)
            .open(&jobs)
            .with_context(|| format!("cannot write {}", jobs.display()))?;
        // Two calls at once must not both find nothing queued.
        let _ = lock.lock();
        let queued = sbatch::still_queued(&fs::read_to_string(&jobs)?)?;
        ensure!(
            queued.is_empty(),
            Usage(format!(
                "jobs {} of this run are still queued or running; wait for them, or cancel them",
                queued.join(", ")
            ))
        );
        let mut after = None;
        for step in plan.missing_steps() {
            let id = submit(&step, &plan, &self.sbatch, after.as_deref(), &lock)?;
            console::print(&format!("Submitted job {id}: {}", step.description))?;
            after = Some(id);
        }
        drop(lock);
        console::print(&format!("Logs and shards are in {}", plan.work.display()))?;
        if self.wait {
            sbatch::wait_for(&fs::read_to_string(&jobs)?)?;
            let missing: Vec<_> = plan
                .missing_steps()
                .into_iter()
                .map(|step| step.description)
                .collect();
            ensure!(
                missing.is_empty(),
                "these did not finish: {}. See the logs, then run this again",
                missing.join("; ")
            );
            console::print(&format!("Wrote {}", plan.out.display()))?;
        }
        Ok(Exit::Done)
    }
}

/// Returns the job's id, which is also added to `jobs`.
fn submit(
    step: &Step,
    plan: &Plan,
    options: &[OsString],
    after: Option<&str>,
    mut jobs: &File,
) -> anyhow::Result<String> {
    let script = sbatch::script_path(step, &plan.work);
    fs::write(&script, step.script.as_encoded_bytes())
        .with_context(|| format!("cannot write {}", script.display()))?;
    let id = sbatch::submit(&sbatch::arguments(step, &plan.work, options, after))?;
    writeln!(jobs, "{id}")?;
    Ok(id)
}
