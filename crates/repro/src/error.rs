//! Why no candidate could be tried.

use std::io;

use bugsmith_files::Error as FileError;
use bugsmith_messages::{Blame, Diagnose};

/// Why no candidate could be tried.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The project is unusable, or a file could not be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The sandbox failed.
    #[error(transparent)]
    Sandbox(#[from] bugsmith_jail::Error),
    /// The JDK is missing, is too old or does not work.
    #[error("no usable JDK: {0}")]
    Jdk(String),
    /// Maven or Gradle failed when it was asked for the project's libraries.
    #[error("{name} did not give the class path: {cause}")]
    BuildTool { name: &'static str, cause: String },
}

impl Error {
    /// Makes failed work in the temporary folder into an error. It is meant for `map_err`.
    pub(crate) fn in_temp_folder(cause: io::Error) -> Self {
        FileError::writing(&std::env::temp_dir())(cause).into()
    }
}

impl From<bugsmith_toolchain::Error> for Error {
    fn from(error: bugsmith_toolchain::Error) -> Self {
        match error {
            bugsmith_toolchain::Error::Jail(error) => error.into(),
            bugsmith_toolchain::Error::Missing(missing) => Self::Jdk(missing.cause),
        }
    }
}

impl Diagnose for Error {
    fn blame(&self) -> Blame {
        match self {
            Self::File(error) => error.blame(),
            Self::Sandbox(error) => error.blame(),
            Self::Jdk(_) | Self::BuildTool { .. } => Blame::Machine,
        }
    }

    fn advice(&self) -> Option<&'static str> {
        match self {
            Self::File(error) => error.advice(),
            Self::Sandbox(error) => error.advice(),
            Self::Jdk(_) => Some("Install a JDK, or name one with --java-home DIR."),
            Self::BuildTool { .. } => {
                Some("Name the project's libraries yourself with --classpath.")
            }
        }
    }
}
