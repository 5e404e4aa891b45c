//! Why a project cannot be used.

use bugsmith_messages::{Blame, Diagnose};

/// Why a project cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] bugsmith_files::Error),
    #[error(transparent)]
    Sandbox(#[from] bugsmith_judge::Error),
    #[error(
        "found no Python package or module in the project's root or in its `src`, and projects are for Python alone"
    )]
    NoSources,
    #[error("--source {0}: the snapshot has no Python file there")]
    EmptySource(String),
    #[error("{python} has no pytest")]
    NoPytest { python: String },
    /// pytest ended before it ran a test, or in too many of them.
    #[error("pytest cannot run the project's tests: {0}")]
    Broken(String),
    #[error("pytest finds no test in the project")]
    NoTests,
    /// It holds an example of what went wrong.
    #[error("none of the project's tests passes every time: {0}")]
    NoPassingTest(String),
    /// It holds what became of the sites.
    #[error("the build has no rows: {0}")]
    NoRows(String),
    #[error("the tests import another copy of `{module}`, at {path}, so no mutant could fail them")]
    OtherCopy { module: String, path: String },
}

impl Diagnose for Error {
    fn blame(&self) -> Blame {
        match self {
            Self::File(error) => error.blame(),
            Self::Sandbox(error) => error.blame(),
            _ => Blame::Input,
        }
    }

    fn advice(&self) -> Option<&'static str> {
        Some(match self {
            Self::File(error) => return error.advice(),
            Self::Sandbox(error) => return error.advice(),
            Self::NoSources => "Name the files or folders to mutate with --source.",
            Self::EmptySource(_) => {
                "Give a path from the project's root. If git does not track it, add it with --include."
            }
            Self::NoPytest { .. } => {
                "Name the interpreter of the environment that runs the tests, with --python PATH."
            }
            Self::NoTests => "Name their folder after `--`, as you would name it to pytest.",
            Self::Broken(_) | Self::NoPassingTest(_) => {
                "Check that --python has what the tests need. A file that the snapshot leaves out \
                 needs --include, and `-- -o addopts=` drops the project's own options for pytest."
            }
            Self::NoRows(_) => {
                "`--recipe wide` tries more kinds of bug, and `--check` lists the tests that are set aside."
            }
            Self::OtherCopy { .. } => {
                "Uninstall that copy, or install the project itself with `pip install -e`."
            }
        })
    }
}
