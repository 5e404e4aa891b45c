//! What one attempt to compile and run a test gives.

use bugsmith_rank::Outcome;

/// An [`Outcome`] with the text that explains it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Verdict {
    Pass,
    /// Holds the stack trace.
    Fail(String),
    /// Holds the compiler's message.
    CompileError(String),
    /// Says why the test neither passed nor failed.
    RunError(String),
}

impl Verdict {
    pub(crate) fn outcome(&self) -> Outcome {
        match self {
            Self::Pass => Outcome::Pass,
            Self::Fail(_) => Outcome::Fail,
            Self::CompileError(_) => Outcome::CompileError,
            Self::RunError(_) => Outcome::RunError,
        }
    }
}
