//! Talking to Slurm, and to the shell that runs its scripts.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::plan::Step;

const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// The words, separated by spaces, so that a shell reads each back as it is.
pub(super) fn quote_all<T: AsRef<OsStr>>(words: &[T]) -> OsString {
    let quote = |word: &T| {
        let bytes = word.as_ref().as_encoded_bytes();
        if !bytes.is_empty()
            && bytes
                .iter()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_./=:,+".contains(byte))
        {
            return bytes.to_vec();
        }
        [
            &b"'"[..],
            &bytes
                .split(|&byte| byte == b'\'')
                .collect::<Vec<_>>()
                .join(&b"'\\''"[..]),
            b"'",
        ]
        .concat()
    };
    OsString::from_vec(words.iter().map(quote).collect::<Vec<_>>().join(&b' '))
}

pub(super) fn script_path(step: &Step, work: &Path) -> PathBuf {
    work.join(format!("{}.sh", step.name))
}

/// The user's `options` come after our defaults, which they may change, and before what they may not.
pub(super) fn arguments(
    step: &Step,
    work: &Path,
    options: &[OsString],
    after: Option<&str>,
) -> Vec<OsString> {
    let log = format!(
        "--output={}{}.log",
        step.name,
        if step.array.is_some() { "-%a" } else { "" }
    );
    let mut arguments: Vec<OsString> = vec![
        format!("--job-name=bugsmith-{}", step.name).into(),
        log.into(),
    ];
    arguments.extend_from_slice(options);
    // After any end: a later step that finds its input missing fails and says so, where it would otherwise wait for ever.
    arguments.extend(after.map(|id| format!("--dependency=afterany:{id}").into()));
    arguments.extend(
        step.array
            .as_ref()
            .map(|tasks| format!("--array={tasks}").into()),
    );
    arguments.extend([
        "--parsable".into(),
        "--chdir".into(),
        work.into(),
        script_path(step, work).into(),
    ]);
    arguments
}

pub(super) fn submit(arguments: &[OsString]) -> Result<String> {
    let answer = call(Command::new("sbatch").args(arguments))?;
    let id = answer
        .trim()
        .lines()
        .last()
        .and_then(|line| line.split(';').next())
        .filter(|id| id.parse::<u64>().is_ok());
    id.map(str::to_owned)
        .with_context(|| format!("sbatch answered {answer:?}, which is no job id"))
}

/// Those of the job ids, one a line, that are pending or running.
pub(super) fn still_queued(ids: &str) -> Result<Vec<String>> {
    if ids.trim().is_empty() {
        return Ok(Vec::new());
    }
    // Asking for the ids themselves fails once Slurm has forgotten them.
    let queue = call(Command::new("squeue").args(["--me", "--noheader", "--format=%F"]))?;
    Ok(ids
        .lines()
        .filter(|id| queue.lines().any(|line| line.trim() == *id))
        .map(str::to_owned)
        .collect())
}

pub(super) fn wait_for(ids: &str) -> Result<()> {
    let mut pause = Duration::from_secs(1);
    while !still_queued(ids)?.is_empty() {
        std::thread::sleep(pause);
        pause = pause.mul_f32(1.1).min(LONGEST_PAUSE);
    }
    Ok(())
}

fn call(command: &mut Command) -> Result<String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {name} (--dry-run needs no Slurm)"))?;
    ensure!(
        output.status.success(),
        "{name} failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
