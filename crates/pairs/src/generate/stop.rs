//! Why a problem gets no generated tests.

use crate::Error;

pub(super) enum Stop {
    /// The problem gets no tests, for this cause.
    Obstacle(String),
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
