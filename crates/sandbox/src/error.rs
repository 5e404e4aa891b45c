use std::fmt::Display;
use std::path::PathBuf;

/// Why programs could not be run. It is never a statement about a program.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot use {} as Python: {cause}", path.display())]
    Python { path: PathBuf, cause: String },
    #[error("this system lacks a protection: {0}")]
    Unprotected(String),
    #[error("the sandbox failed to {action}: {cause}")]
    Fault { action: &'static str, cause: String },
}

/// Why a stage that reads files and runs programs could not go on.
#[derive(Debug, thiserror::Error)]
pub enum StageError {
    #[error(transparent)]
    File(#[from] bugsmith_records::Error),
    #[error(transparent)]
    Sandbox(#[from] Error),
}

/// For `map_err`.
pub(crate) fn fault<E: Display>(action: &'static str) -> impl Fn(E) -> Error {
    move |cause| Error::Fault {
        action,
        cause: cause.to_string(),
    }
}
