//! Why a file could not be read or written.

use std::io;
use std::path::{Path, PathBuf};

use bugsmith_messages::{Blame, Diagnose};

/// Why a file could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The user's file or folder is at fault.
    #[error("{}: {cause}", place(path, *line))]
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
    /// A fault of a file or folder as a whole.
    pub fn input(path: &Path, cause: impl ToString) -> Self {
        Self::Input {
            path: path.to_owned(),
            line: None,
            cause: cause.to_string(),
        }
    }

    /// A fault of one line, counted from 1.
    pub fn at_line(path: &Path, line: u64, cause: impl ToString) -> Self {
        Self::Input {
            path: path.to_owned(),
            line: Some(line),
            cause: cause.to_string(),
        }
    }

    /// Makes a failed read of `path` into an error. It is meant for `map_err`.
    pub fn reading(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |cause| Self::input(path, cause)
    }

    /// Makes a failed write to `path` into an error. It is meant for `map_err`.
    pub fn writing(path: &Path) -> impl Fn(io::Error) -> Self + '_ {
        move |cause| Self::Write {
            path: path.to_owned(),
            cause,
        }
    }
}

impl Diagnose for Error {
    fn blame(&self) -> Blame {
        match self {
            Self::Input { .. } => Blame::Input,
            Self::Write { .. } => Blame::Machine,
        }
    }
}

fn place(path: &Path, line: Option<u64>) -> String {
    match line {
        Some(line) => format!("{}, line {line}", path.display()),
        None => path.display().to_string(),
    }
}
