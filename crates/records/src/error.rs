use std::io;
use std::path::{Path, PathBuf};

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The user's file or folder is at fault.
    #[error("{}{}: {cause}", path.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
    Input {
        path: PathBuf,
        line: Option<u64>,
        cause: String,
    },
    /// The machine is at fault: a full disk, say.
    #[error("cannot write {}: {cause}", path.display())]
    Write { path: PathBuf, cause: io::Error },
}

impl Error {
    pub fn input(path: &Path, cause: impl ToString) -> Self {
        Self::Input {
            path: path.to_owned(),
            line: None,
            cause: cause.to_string(),
        }
    }

    pub fn at_line(path: &Path, line: u64, cause: impl ToString) -> Self {
        Self::Input {
            path: path.to_owned(),
            line: Some(line),
            cause: cause.to_string(),
        }
    }

    /// For `map_err`.
    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |cause| Self::Write {
            path: path.to_owned(),
            cause,
        }
    }
}
