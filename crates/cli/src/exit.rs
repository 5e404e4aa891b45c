//! Turns a command's result into a message and an exit code.

use std::process::ExitCode;

use bugsmith_eval::complete;
use bugsmith_model as model;
use bugsmith_records as records;
use bugsmith_repro::run as repro;
use bugsmith_sandbox as sandbox;

use crate::console;

/// The exit codes, which scripts rely on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    /// A check found something.
    Found = 1,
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
fn explain(error: &anyhow::Error) -> Exit {
    console::note(&format!("error: {error:#}"));
    let (exit, advice) = classify(error);
    advice.into_iter().for_each(console::note);
    exit
}

fn classify(error: &anyhow::Error) -> (Exit, Option<&'static str>) {
    match cause(error) {
        Some(sandbox::Error::Python { .. }) => {
            return (
                Exit::Failed,
                Some("Name an interpreter with --python PATH."),
            );
        }
        Some(sandbox::Error::Unprotected(_)) => {
            return (
                Exit::Failed,
                Some(
                    "If you trust the programs, or run inside another sandbox, pass --allow-weak-sandbox.",
                ),
            );
        }
        Some(_) => return (Exit::Failed, Some("`bugsmith doctor` checks this machine.")),
        None => {}
    }
    match error.downcast_ref() {
        Some(complete::Error::Model(inner)) => return classify_model(inner),
        Some(complete::Error::Usage(_) | complete::Error::File(records::Error::Input { .. })) => {
            return (Exit::BadInput, None);
        }
        _ => {}
    }
    match error.downcast_ref() {
        Some(repro::Error::Jdk(_)) => {
            return (
                Exit::Failed,
                Some("Install a JDK, or name one with --java-home DIR."),
            );
        }
        Some(repro::Error::BuildTool { .. }) => {
            return (
                Exit::Failed,
                Some("Name the project's libraries yourself with --classpath."),
            );
        }
        Some(repro::Error::File(records::Error::Input { .. })) => return (Exit::BadInput, None),
        _ => {}
    }
    if let Some(inner) = cause(error) {
        return classify_model(inner);
    }
    let bad_input =
        error.is::<Usage>() || matches!(cause(error), Some(records::Error::Input { .. }));
    (
        if bad_input {
            Exit::BadInput
        } else {
            Exit::Failed
        },
        None,
    )
}

fn classify_model(error: &model::Error) -> (Exit, Option<&'static str>) {
    let advice = match error {
        model::Error::Settings(_) => return (Exit::BadInput, None),
        model::Error::Refused {
            status: 401 | 403, ..
        } => Some(
            "The key is read from OPENAI_API_KEY, or from the variable that --api-key-env names.",
        ),
        model::Error::Refused {
            status: 300..=399 | 404 | 405,
            ..
        } => Some("Check --endpoint, --model and --api."),
        model::Error::Failed { .. } => {
            Some("When the server is well, the same command goes on where this one ended.")
        }
        _ => None,
    };
    (Exit::Failed, advice)
}

/// The error of type `E` that `error` is or wraps.
fn cause<E: std::error::Error + 'static>(error: &anyhow::Error) -> Option<&E> {
    error.chain().find_map(|cause| match cause.downcast_ref() {
        Some(sandbox::StageError::File(inner)) => (inner as &dyn std::error::Error).downcast_ref(),
        Some(sandbox::StageError::Sandbox(inner)) => {
            (inner as &dyn std::error::Error).downcast_ref()
        }
        None => cause.downcast_ref(),
    })
}
