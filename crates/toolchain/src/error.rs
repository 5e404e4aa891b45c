//! Why a toolchain could not be used.

use bugsmith_messages::{Blame, Diagnose};

/// Why programs could not be compiled or run. It is never a statement about a program.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Jail(#[from] bugsmith_jail::Error),
    #[error(transparent)]
    Missing(#[from] Missing),
}

/// A toolchain that is not there, is too old or does not work.
#[derive(Debug, Clone, thiserror::Error)]
#[error("no usable {name}: {cause}")]
pub struct Missing {
    pub name: &'static str,
    pub cause: String,
    pub advice: &'static str,
}

impl Diagnose for Error {
    fn blame(&self) -> Blame {
        Blame::Machine
    }

    fn advice(&self) -> Option<&'static str> {
        match self {
            Self::Jail(error) => error.advice(),
            Self::Missing(missing) => missing.advice(),
        }
    }
}

impl Diagnose for Missing {
    fn blame(&self) -> Blame {
        Blame::Machine
    }

    fn advice(&self) -> Option<&'static str> {
        Some(self.advice)
    }
}
