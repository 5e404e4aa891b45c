//! Why a job could not go on.

use std::fmt::Display;

use crate::diagnose::{Blame, Diagnose};

/// Why a job could not go on: a message, whose fault it is, and what to try next.
///
/// It is never a statement about a program. What a program does is a verdict, and what a rule
/// decides is a reason.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct JobError {
    message: String,
    blame: Blame,
    advice: Option<&'static str>,
}

impl JobError {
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
    pub fn with_context(mut self, context: &str) -> Self {
        self.message = format!("{context}: {}", self.message);
        self
    }
}

/// Only an error that knows its blame can be passed on with `?`, so none gets an exit code by
/// default.
impl<E: Diagnose> From<E> for JobError {
    fn from(error: E) -> Self {
        Self {
            message: error.to_string(),
            blame: error.blame(),
            advice: error.advice(),
        }
    }
}
