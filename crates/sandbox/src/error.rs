//! Why programs could not be run.

use std::fmt::Display;
use std::path::PathBuf;

use bugsmith_messages::{Blame, Diagnose};

/// Why programs could not be run. It is never a statement about a program.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The interpreter does not start, or is not a CPython that is new enough.
    #[error("cannot use {} as Python: {cause}", path.display())]
    Python { path: PathBuf, cause: String },
    /// A protection is missing, and running without it was not allowed.
    #[error("this system lacks a protection: {0}")]
    Unprotected(String),
    /// Something outside a program sent it a signal, each time that it was run.
    #[error("something on this machine keeps ending programs with signal {signal}")]
    Disturbed { signal: i32 },
    /// This temporary folder has too little room for a program's files.
    #[error("the temporary folder {} is full", .0.display())]
    NoRoom(PathBuf),
    /// A problem's reference imports a module that the interpreter lacks.
    #[error("the reference or the tests of {task_id} need the Python module `{module}`")]
    MissingModule { module: String, task_id: String },
    /// A step of the sandbox's own work failed.
    #[error("the sandbox failed to {action}: {cause}")]
    Fault { action: &'static str, cause: String },
}

impl Diagnose for Error {
    fn blame(&self) -> Blame {
        Blame::Machine
    }

    fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Self::Python { .. } => "Name an interpreter with --python PATH.",
            Self::Unprotected(_) => {
                "If you trust the programs, or run inside another sandbox, pass \
                 --allow-weak-sandbox."
            }
            Self::Disturbed { .. } => {
                "Signal 9 often means that memory ran out, so try fewer --jobs. No verdict was \
                 stored for those runs."
            }
            Self::MissingModule { .. } => {
                "Install it, or name an interpreter that has it with --python PATH."
            }
            Self::NoRoom(_) => "Free 16 MiB or more there, or set TMPDIR to another folder.",
            Self::Fault { .. } => "`bugsmith doctor` checks this machine.",
        })
    }
}

/// Why a stage that reads files and runs programs could not go on.
#[derive(Debug, thiserror::Error)]
pub enum StageError {
    #[error(transparent)]
    File(#[from] bugsmith_files::Error),
    #[error(transparent)]
    Sandbox(#[from] Error),
}

impl Diagnose for StageError {
    fn blame(&self) -> Blame {
        match self {
            Self::File(error) => error.blame(),
            Self::Sandbox(error) => error.blame(),
        }
    }

    fn advice(&self) -> Option<&'static str> {
        match self {
            Self::File(error) => error.advice(),
            Self::Sandbox(error) => error.advice(),
        }
    }
}

/// Makes the function for `map_err` that turns any cause into a fault of `action`.
pub(crate) fn fault<E: Display>(action: &'static str) -> impl Fn(E) -> Error {
    move |cause| Error::Fault {
        action,
        cause: cause.to_string(),
    }
}
