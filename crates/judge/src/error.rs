//! Why programs could not be judged.

use std::fmt::Display;

use bugsmith_messages::{Blame, Diagnose};
use bugsmith_records::{Language, Problem};

/// Why programs could not be judged. It is never a statement about a program.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    File(#[from] bugsmith_files::Error),
    #[error(transparent)]
    Jail(#[from] bugsmith_jail::Error),
    #[error(transparent)]
    Toolchain(#[from] bugsmith_toolchain::Error),
    /// A problem's reference imports a module that the interpreter lacks.
    #[error("the reference or the tests of {task_id} need the Python module `{module}`")]
    MissingModule { module: String, task_id: String },
    /// The same in another language.
    #[error("{task_id} needs the {} library `{library}`", language.title())]
    MissingLibrary {
        language: Language,
        library: String,
        task_id: String,
    },
    /// A project's tests fail, and the interpreter lacks these packages of their build.
    #[error("the project's tests fail without what they loaded in its build: {}", .0.join(" "))]
    MissingPackages(Vec<String>),
}

impl Error {
    /// A `problem` cannot be solved without a module or a library of this `name`.
    pub fn lacking(name: &str, problem: &Problem) -> Self {
        let (name, task_id) = (name.to_owned(), problem.task_id.clone());
        match problem.language {
            Language::Python => Self::MissingModule {
                module: name,
                task_id,
            },
            language => Self::MissingLibrary {
                language,
                library: name,
                task_id,
            },
        }
    }

    /// A step of the sandbox's own work has failed.
    pub fn fault(action: &'static str, cause: impl Display) -> Self {
        Self::Jail(bugsmith_jail::fault(action)(cause))
    }
}

impl Diagnose for Error {
    fn blame(&self) -> Blame {
        match self {
            Self::File(error) => error.blame(),
            Self::Jail(error) => error.blame(),
            Self::Toolchain(error) => error.blame(),
            Self::MissingModule { .. } | Self::MissingLibrary { .. } | Self::MissingPackages(_) => {
                Blame::Machine
            }
        }
    }

    fn advice(&self) -> Option<&'static str> {
        match self {
            Self::File(error) => error.advice(),
            Self::Jail(error) => error.advice(),
            Self::Toolchain(error) => error.advice(),
            Self::MissingLibrary { .. } => Some(
                "Install it, or name its jar, its node_modules or its folder of headers with --library PATH.",
            ),
            Self::MissingModule { .. } | Self::MissingPackages(_) => {
                Some("Install it, or name an interpreter that has it with --python PATH.")
            }
        }
    }
}
