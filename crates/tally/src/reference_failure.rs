//! Why a problem cannot be scored on this machine.

use std::fmt;

use bugsmith_records::Verdict;
use serde::{Deserialize, Serialize};

/// The most characters of a reference's message that a line of text has.
const MESSAGE_CHARS: usize = 200;

/// How a problem's reference fails its own tests.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ReferenceFailure {
    pub verdict: Verdict,
    pub message: Option<String>,
}

impl fmt::Display for ReferenceFailure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.verdict)?;
        match self
            .message
            .as_deref()
            .and_then(|message| message.lines().next())
        {
            Some(line) => write!(f, ": {line:.MESSAGE_CHARS$}"),
            None => Ok(()),
        }
    }
}
