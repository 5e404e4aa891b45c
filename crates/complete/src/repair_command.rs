//! Runs the user's own command for repairing a program.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

use bugsmith_jail::Warden;
use bugsmith_messages::JobError as Error;
use bugsmith_replies::InstanceToComplete;

const MAX_OUTPUT_BYTES: u64 = 4 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(5);

// The shell's exit codes for a command that it cannot start or cannot find.
const NOT_EXECUTABLE: i32 = 126;
const NOT_FOUND: i32 = 127;

/// A shell command that reads a program and prints it repaired.
#[derive(Debug, Clone)]
pub struct RepairCommand {
    /// What `sh -c` is given.
    pub line: String,
    /// How long one repair may take.
    pub timeout: Duration,
    /// Environment variables that it does not get, since they hold keys.
    pub hidden: Vec<String>,
}

/// A command that has ended by itself.
struct Exited {
    status: ExitStatus,
    output: String,
}

impl RepairCommand {
    /// What the command prints for `program`.
    pub(crate) fn run(
        &self,
        instance: &InstanceToComplete,
        program: &str,
        threshold: f64,
    ) -> Result<String, Error> {
        let id = &instance.instance_id;
        let start = Instant::now();
        let result = run_with_input(self.command(instance, threshold), program, self.timeout);
        tracing::debug!(
            instance = ?id,
            limit = ?self.timeout,
            ended = ?ending(&result),
            took = ?start.elapsed(),
            "ran the repair command",
        );

        let exited = result.map_err(|cause| Error::machine(failure(id, cause)))?;
        match exited.status.code() {
            Some(0) => Ok(exited.output),
            Some(NOT_EXECUTABLE | NOT_FOUND) => Err(Error::input(failure(id, exited.status))),
            _ => Err(Error::machine(failure(id, exited.status))),
        }
    }

    fn command(&self, instance: &InstanceToComplete, threshold: f64) -> Command {
        let entry_point = instance.problem.tests.function_name().unwrap_or_default();
        let mut command = Command::new("sh");
        command
            .arg("-c")
            .arg(&self.line)
            .env("BUGSMITH_INSTANCE_ID", &instance.instance_id)
            .env("BUGSMITH_ENTRY_POINT", entry_point)
            .env("BUGSMITH_THRESHOLD", threshold.to_string());
        for name in &self.hidden {
            command.env_remove(name);
        }
        command
    }
}

fn failure(instance_id: &str, cause: impl Display) -> String {
    format!("the repair command failed on {instance_id}: {cause}")
}

/// How a command ended, in words.
fn ending(result: &io::Result<Exited>) -> String {
    match result {
        Ok(exited) => exited.status.to_string(),
        Err(cause) => cause.to_string(),
    }
}

/// Input and output go through files. A pipe would block on a command that does not read, or whose
/// children keep it open.
fn run_with_input(mut command: Command, input: &str, timeout: Duration) -> io::Result<Exited> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut stdout = tempfile::tempfile()?;

    // The shell's children must end with it, at its time limit or when we are killed.
    let mut warden = Warden::start()?;
    command.process_group(0);
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).spawn()?;
    warden.watch(child.id())?;
    let status = wait_within_limits(&mut child, &stdout, timeout)?;
    drop(warden);

    let mut output = String::new();
    stdout.rewind()?;
    stdout.read_to_string(&mut output)?;
    Ok(Exited { status, output })
}

/// Waits for the child to end, and kills it if it prints too much or takes too long.
fn wait_within_limits(
    child: &mut Child,
    stdout: &File,
    timeout: Duration,
) -> io::Result<ExitStatus> {
    let start = Instant::now();
    loop {
        let status = child.try_wait()?;
        if stdout.metadata()?.len() > MAX_OUTPUT_BYTES {
            kill(child);
            return Err(io::Error::other("it printed more than 4 MiB"));
        }
        if let Some(status) = status {
            return Ok(status);
        }
        if start.elapsed() > timeout {
            kill(child);
            return Err(io::Error::other("it took longer than --request-timeout"));
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

/// A failure here is passed over, since the reason for the kill is the one to report.
fn kill(child: &mut Child) {
    if child.kill().is_ok() {
        let _ = child.wait();
    }
}
