//! Talking to Slurm, through `sbatch` and `squeue`.

use std::ffi::OsString;
use std::process::{Command, Stdio};
use std::time::Duration;

use bugsmith_messages::JobError as Error;

use crate::job_id::JobId;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

pub(crate) fn submit(arguments: &[OsString]) -> Result<JobId, Error> {
    let mut sbatch = Command::new("sbatch");
    // This variable would make an array of every job.
    sbatch.args(arguments).env_remove("SBATCH_ARRAY_INX");
    let answer = call(&mut sbatch)?;

    let job = JobId::parse(answer.trim().lines().last().unwrap_or_default());
    if job.number.parse::<u64>().is_err() {
        return Err(Error::machine(format!(
            "sbatch answered {answer:?}, which is no job id"
        )));
    }
    Ok(job)
}

/// The numbers of those of the jobs that are pending or running.
pub(crate) fn still_queued(jobs: &[JobId]) -> Result<Vec<&str>, Error> {
    let mut queued = Vec::new();
    for neighbours in jobs.chunk_by(|one, next| one.cluster == next.cluster) {
        let queue = list_queue(neighbours[0].cluster.as_deref())?;
        for job in neighbours {
            if queue.lines().any(|line| line.trim() == job.number) {
                queued.push(job.number.as_str());
            }
        }
    }
    Ok(queued)
}

/// The numbers of all of this user's jobs, one a line. Asking for certain numbers fails once Slurm
/// has forgotten them.
fn list_queue(cluster: Option<&str>) -> Result<String, Error> {
    let mut squeue = Command::new("squeue");
    // Without `--all`, it passes over hidden partitions.
    squeue.args(["--me", "--all", "--noheader", "--format=%F"]);
    match cluster {
        Some(name) => squeue.arg(format!("--clusters={name}")),
        // A sibling cluster may have taken the job.
        None => squeue.arg("--federation"),
    };

    // With these variables, people narrow or move their own view of the queue.
    for (name, _) in std::env::vars_os() {
        if name.as_encoded_bytes().starts_with(b"SQUEUE_") || name == "SLURM_CLUSTERS" {
            squeue.env_remove(name);
        }
    }
    call(&mut squeue)
}

pub(crate) fn wait_for(jobs: &[JobId]) -> Result<(), Error> {
    let mut pause = FIRST_PAUSE;
    while !still_queued(jobs)?.is_empty() {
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
