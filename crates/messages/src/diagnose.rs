//! What every error of bugsmith can tell besides its message.

/// Whose fault an error is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Blame {
    /// The options or the files that were given.
    Input,
    /// The machine or a server. The same input may work another time, or in another place.
    Machine,
}

impl Blame {
    /// The code with which the `bugsmith` command exits.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Input => 2,
            Self::Machine => 3,
        }
    }
}

/// An error that knows whose fault it is, and what to try next.
///
/// An error that wraps another passes both questions on to it.
pub trait Diagnose: std::error::Error {
    fn blame(&self) -> Blame;

    /// A sentence for the user, where the message does not already say what to do.
    fn advice(&self) -> Option<&'static str> {
        None
    }
}
