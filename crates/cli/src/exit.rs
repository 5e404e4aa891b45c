//! Turns a command's result into a message and an exit code.

use std::process::ExitCode;

use bugsmith_records as records;
use bugsmith_sandbox as sandbox;

use crate::console;

/// The exit codes, which scripts rely on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    BadInput = 2,
    /// The machine or a server failed.
    Failed = 3,
}

/// Bad usage or input that no one file's reader reports.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Usage(pub(crate) String);

pub(crate) fn report(result: anyhow::Result<Exit>) -> ExitCode {
    ExitCode::from(result.unwrap_or_else(|error| explain(&error)) as u8)
}

/// Prints `error` with what to try next, and returns its exit code.
pub(crate) fn explain(error: &anyhow::Error) -> Exit {
    console::note(&format!("error: {error:#}"));
    let (exit, advice) = classify(error);
    advice.into_iter().for_each(console::note);
    exit
}

fn classify(error: &anyhow::Error) -> (Exit, Option<&'static str>) {
    match cause(error) {
        Some(sandbox::Error::Python { .. }) => return (Exit::Failed, Some("Name an interpreter with --python PATH.")),
        Some(sandbox::Error::Unprotected(_)) => {
            return (
                Exit::Failed,
                Some("If you trust the programs, or run inside another sandbox, pass --allow-weak-sandbox."),
            );
        }
        Some(_) => return (Exit::Failed, Some("`bugsmith doctor` checks this machine.")),
        None => {}
    }
    let bad_input = error.is::<Usage>() || matches!(cause(error), Some(records::Error::Input { .. }));
    (if bad_input { Exit::BadInput } else { Exit::Failed }, None)
}

/// The error of type `E` that `error` is or wraps.
fn cause<E: std::error::Error + 'static>(error: &anyhow::Error) -> Option<&E> {
    error.chain().find_map(|cause| match cause.downcast_ref() {
        Some(bugsmith_pairs::Error::File(inner)) => (inner as &dyn std::error::Error).downcast_ref(),
        Some(bugsmith_pairs::Error::Sandbox(inner)) => (inner as &dyn std::error::Error).downcast_ref(),
        None => cause.downcast_ref(),
    })
}
