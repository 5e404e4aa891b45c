//! Talking to Slurm, through `sbatch` and `squeue`.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::Error;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Submits a job, and returns its id.
pub(super) fn submit(arguments: &[OsString]) -> Result<String, Error> {
    let answer = call(Command::new("sbatch").args(arguments))?;
    // The last line is `ID` or `ID;CLUSTER`.
    let last_line = answer.trim().lines().last().unwrap_or_default();
    let id = last_line.split(';').next().unwrap_or_default();
    if id.parse::<u64>().is_err() {
        return Err(Error::machine(format!(
            "sbatch answered {answer:?}, which is no job id"
        )));
    }
    Ok(id.to_owned())
}

/// Those of the jobs that are pending or running.
pub(super) fn still_queued(ids: &[String]) -> Result<Vec<String>, Error> {
    let mut queued = ids.to_vec();
    if !queued.is_empty() {
        // Asking for the ids themselves fails once Slurm has forgotten them.
        let queue = call(Command::new("squeue").args(["--me", "--noheader", "--format=%F"]))?;
        queued.retain(|id| queue.lines().any(|line| line.trim() == id));
    }
    Ok(queued)
}

pub(super) fn wait_for(ids: &[String]) -> Result<(), Error> {
    let mut pause = FIRST_PAUSE;
    while !still_queued(ids)?.is_empty() {
        std::thread::sleep(pause);
        pause = pause.mul_f32(1.1).min(LONGEST_PAUSE);
    }
    Ok(())
}

/// Runs one of Slurm's commands, and returns what it printed.
fn call(command: &mut Command) -> Result<String, Error> {
    tracing::debug!(?command, "calling Slurm");
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().map_err(|cause| {
        Error::machine(format!(
            "cannot run {name} (--dry-run needs no Slurm): {cause}"
        ))
    })?;
    if !output.status.success() {
        let errors = String::from_utf8_lossy(&output.stderr);
        return Err(Error::machine(format!("{name} failed: {}", errors.trim())));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
