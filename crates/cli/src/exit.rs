//! Turns a command's result into a message and an exit code.

use std::process::ExitCode;

use bugsmith_pipeline::Error;

use crate::console;

/// How a command ends when it could do its job. Scripts rely on these codes, and on those that an
/// [`Error`] gives: 2 for bad usage or input, and 3 if the machine or a server failed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Exit {
    Done = 0,
    /// A check found something.
    Found = 1,
    /// `doctor` found that the machine lacks something.
    Unfit = 3,
}

pub(crate) fn report(result: Result<Exit, Error>) -> ExitCode {
    match result {
        Ok(exit) => ExitCode::from(exit as u8),
        Err(error) => {
            console::note(&format!("error: {error}"));
            if let Some(advice) = error.advice() {
                console::note(advice);
            }
            ExitCode::from(error.blame().exit_code())
        }
    }
}
