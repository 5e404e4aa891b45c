//! Completion, then rewriting: passes a finished program to a model or a command that may repair it.

use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use bugsmith_model::{Api, Client, Finish, Prompt, Sampling};
use serde::Serialize;
use serde_json::{Value, json};

use super::draft::Drafter;
use super::task::Task;
use super::{Error, chat, layout, stop};

const MAX_OUTPUT_BYTES: u64 = 4 << 20;
const BEFORE: &str = "# A program that may have a bug:";
const AFTER: &str = "# The same program, with any bug fixed:";

/// A shell command that reads a program and prints it repaired.
#[derive(Debug, Clone)]
pub struct RepairCommand {
    pub line: String,
    pub timeout: Duration,
    /// Variables that it does not get, since they hold keys.
    pub hidden: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Outcome {
    Changed,
    Unchanged,
    /// The repair was empty, unfinished or too long for the context, so the program stands.
    Unusable,
}

pub(super) enum Repairer<'a> {
    Model(&'a Client),
    Command {
        command: &'a RepairCommand,
        threshold: f64,
    },
}

impl Repairer<'_> {
    pub(super) fn settings(&self) -> Value {
        match self {
            Self::Model(client) => {
                json!({"repair": "model", "rewrite_model": client.model(), "rewrite_api": client.api()})
            }
            Self::Command { command, threshold } => {
                json!({"repair": "command", "repair_command": command.line, "threshold": threshold})
            }
        }
    }

    /// The program to judge, and how it came about.
    pub(super) fn repair(&self, task: &Task, program: &str) -> Result<(String, Outcome), Error> {
        let repaired = match self {
            Self::Model(client) => match by_model(client, task, program) {
                Err(bugsmith_model::Error::Context(_)) => None,
                result => result?,
            },
            Self::Command { command, threshold } => Some(command.run(task, program, *threshold)?),
        };
        let code = |text: &str| -> Vec<String> {
            text.lines()
                .map(str::trim_end)
                .filter(|line| !line.is_empty())
                .map(str::to_owned)
                .collect()
        };
        Ok(
            match repaired.filter(|repaired| !repaired.trim().is_empty()) {
                Some(repaired) if code(&repaired) != code(program) => (repaired, Outcome::Changed),
                Some(_) => (program.to_owned(), Outcome::Unchanged),
                None => (program.to_owned(), Outcome::Unusable),
            },
        )
    }
}

fn by_model(
    client: &Client,
    task: &Task,
    program: &str,
) -> Result<Option<String>, bugsmith_model::Error> {
    // Room to write `text` out again: code seldom has fewer than two bytes a token.
    let drafter = |text: &str| {
        let max_tokens = u32::try_from(text.len() / 2 + 64).unwrap_or(u32::MAX);
        Drafter {
            client,
            task,
            sampling: Sampling::GREEDY,
            max_tokens,
        }
    };
    let (program, (statement, code)) = (program.trim_end(), task.split(program));
    let draft = if client.api() == Api::Chat {
        let drafter = Drafter {
            max_tokens: drafter(program).max_tokens.saturating_add(512),
            ..drafter(program)
        };
        let question = chat::repairing(program);
        // A reply without a program of its own would be joined to the old one.
        let is_joined = |solution: &str| {
            solution.starts_with(&format!("{program}\n")) && solution.trim_end() != program
        };
        drafter
            .replies(question, program, 0, 1)?
            .pop()
            .filter(|draft| !is_joined(&draft.solution))
    } else {
        let early = stop::ends_with_function(task, statement)
            && super::task::ends_with(program, &task.entry_point);
        let mut request = drafter(code).request(statement, early, 0);
        request.prompt = Prompt::Text(format!("{BEFORE}\n{program}\n\n{AFTER}\n{statement}"));
        request.stop.insert(0, "\n# The same program".into());
        request.stop.push(format!("\n{BEFORE}"));
        let choice = client.sample(&request, 1)?.pop();
        let draft = choice.map(|choice| drafter(code).continuation(statement, &choice));
        draft.filter(|draft| !layout::lines(&draft.completion).is_empty())
    };
    // Prose, such as a refusal, has no line of the code that it was to mend.
    let lines: Vec<&str> = code
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    let is_related = |solution: &String| {
        lines.len() < 3 || solution.lines().any(|line| lines.contains(&line.trim()))
    };
    Ok(draft
        .filter(|draft| draft.finish == Finish::Stop)
        .map(|draft| draft.solution)
        .filter(is_related))
}

impl RepairCommand {
    fn run(&self, task: &Task, program: &str, threshold: f64) -> Result<String, Error> {
        let failed =
            |cause: String| format!("the repair command failed on {}: {cause}", task.instance_id);
        let mut command = Command::new("sh");
        command.arg("-c").arg(&self.line);
        command
            .env("BUGSMITH_INSTANCE_ID", &task.instance_id)
            .env("BUGSMITH_ENTRY_POINT", &task.entry_point);
        command.env("BUGSMITH_THRESHOLD", threshold.to_string());
        for name in &self.hidden {
            command.env_remove(name);
        }
        let (status, output) = filter(command, program, self.timeout)
            .map_err(|cause| Error::Repair(failed(cause.to_string())))?;
        match status.code() {
            Some(0) => Ok(output),
            // The shell's codes for a command that it cannot find or start.
            Some(126 | 127) => Err(Error::Usage(failed(status.to_string()))),
            _ => Err(Error::Repair(failed(status.to_string()))),
        }
    }
}

/// Through files, since a pipe would block on a command that does not read, or whose children keep it open.
fn filter(
    mut command: Command,
    input: &str,
    timeout: Duration,
) -> io::Result<(ExitStatus, String)> {
    let (mut stdin, mut stdout) = (tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut child = command.stdin(stdin).stdout(stdout.try_clone()?).spawn()?;
    let start = Instant::now();
    let status = loop {
        let status = child.try_wait()?;
        let fault = match status {
            _ if stdout.metadata()?.len() > MAX_OUTPUT_BYTES => "it printed more than 4 MiB",
            Some(status) => break status,
            None if start.elapsed() > timeout => "it took longer than --request-timeout",
            None => {
                std::thread::sleep(Duration::from_millis(5));
                continue;
            }
        };
        _ = child.kill().and_then(|()| child.wait());
        return Err(io::Error::other(fault));
    };
    let mut output = String::new();
    stdout.rewind()?;
    stdout.read_to_string(&mut output)?;
    Ok((status, output))
}
