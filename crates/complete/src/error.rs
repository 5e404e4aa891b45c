//! Why samples could not be made.

use bugsmith_messages::{Blame, Diagnose};

/// Why samples could not be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A file could not be read or written.
    #[error(transparent)]
    File(#[from] bugsmith_files::Error),
    /// The model's server failed.
    #[error(transparent)]
    Model(#[from] bugsmith_model::Error),
    /// The settings are at fault, as when the repair command does not exist.
    #[error("{0}")]
    Usage(String),
    /// The repair command failed.
    #[error("{0}")]
    Repair(String),
}

impl Diagnose for Error {
    fn blame(&self) -> Blame {
        match self {
            Self::File(error) => error.blame(),
            Self::Model(error) => error.blame(),
            Self::Usage(_) => Blame::Input,
            Self::Repair(_) => Blame::Machine,
        }
    }

    fn advice(&self) -> Option<&'static str> {
        match self {
            Self::File(error) => error.advice(),
            Self::Model(error) => error.advice(),
            Self::Usage(_) | Self::Repair(_) => None,
        }
    }
}
