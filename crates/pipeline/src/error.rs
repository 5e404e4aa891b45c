//! Why a job could not go on.

use std::fmt::Display;

use bugsmith_records::{Blame, Diagnose};

/// Why a job could not go on: a message, whose fault it is, and what to try next.
///
/// It is never a statement about a program. What a program does is a verdict, and what a rule
/// decides is a reason.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    message: String,
    blame: Blame,
    advice: Option<&'static str>,
}

impl Error {
    /// A fault of the options or the files that were given.
    pub fn input(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            blame: Blame::Input,
            advice: None,
        }
    }

    /// A fault of the machine or of a server.
    pub fn machine(message: impl Display) -> Self {
        Self {
            message: message.to_string(),
            blame: Blame::Machine,
            advice: None,
        }
    }

    /// Whose fault it is, which also gives the command's exit code.
    pub fn blame(&self) -> Blame {
        self.blame
    }

    /// What to try next, in the words of the command line, where the message does not say it.
    pub fn advice(&self) -> Option<&'static str> {
        self.advice
    }

    /// Puts `context` before the message.
    pub(crate) fn with_context(mut self, context: &str) -> Self {
        self.message = format!("{context}: {}", self.message);
        self
    }
}

/// Only an error that knows its blame can be passed on with `?`, so none gets an exit code by
/// default.
impl<E: Diagnose> From<E> for Error {
    fn from(error: E) -> Self {
        Self {
            message: error.to_string(),
            blame: error.blame(),
            advice: error.advice(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use bugsmith_sandbox::StageError;

    use super::*;

    fn unprotected() -> bugsmith_sandbox::Error {
        bugsmith_sandbox::Error::Unprotected("landlock".to_owned())
    }

    fn bad_file() -> bugsmith_records::Error {
        bugsmith_records::Error::input(Path::new("a.jsonl"), "is empty")
    }

    #[test]
    fn a_fault_of_the_sandbox_keeps_its_advice_in_every_stage() {
        let plain = Error::from(unprotected());
        assert_eq!(plain.blame().exit_code(), 3);
        assert!(plain.advice().unwrap().contains("--allow-weak-sandbox"));

        assert_eq!(Error::from(StageError::from(unprotected())), plain);
        let in_repro = bugsmith_repro::run::Error::from(unprotected());
        assert_eq!(Error::from(in_repro), plain);
    }

    #[test]
    fn a_bad_file_is_bad_input_in_every_stage() {
        let plain = Error::from(bad_file());
        assert_eq!(plain.blame().exit_code(), 2);

        assert_eq!(Error::from(StageError::from(bad_file())), plain);
        let in_repro = bugsmith_repro::run::Error::from(bad_file());
        assert_eq!(Error::from(in_repro), plain);
        let in_complete = bugsmith_eval::complete::Error::from(bad_file());
        assert_eq!(Error::from(in_complete), plain);
    }
}
