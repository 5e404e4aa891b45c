//! Why programs could not be run.

use std::fmt::Display;
use std::path::PathBuf;

use bugsmith_messages::{Blame, Diagnose};

/// Why programs could not be run. It is never a statement about a program.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A protection is missing, and running without it was not allowed.
    #[error("this system lacks a protection: {0}")]
    Unprotected(String),
    /// Something outside a program sent it a signal, each time that it was run.
    #[error("something on this machine keeps ending programs with signal {signal}")]
    Disturbed { signal: i32 },
    /// This temporary folder has too little room for a program's files.
    #[error("the temporary folder {} is full", .0.display())]
    NoRoom(PathBuf),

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
            Self::Unprotected(_) => {
                "If you trust the programs, or run inside another sandbox, pass \
                 --allow-weak-sandbox."
            }
            Self::Disturbed { .. } => {
                "Signal 9 often means that memory ran out, so try fewer --jobs. No verdict was \
                 stored for those runs."
            }

            Self::NoRoom(_) => "Free 16 MiB or more there, or set TMPDIR to another folder.",
            Self::Fault { .. } => "`bugsmith doctor` checks this machine.",
        })
    }
}

/// Makes the function for `map_err` that turns any cause into a fault of `action`.
pub fn fault<E: Display>(action: &'static str) -> impl Fn(E) -> Error {
    move |cause| Error::Fault {
        action,
        cause: cause.to_string(),
    }
}
