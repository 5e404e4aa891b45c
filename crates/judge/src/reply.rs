//! What a contest program prints for inputs whose answers are not known yet.

use bugsmith_jail::Exit;
use bugsmith_records::Verdict;
use serde::{Deserialize, Serialize};

use crate::{compiled, ruling};

/// What a contest program does with one input.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Reply {
    /// It ends well, having printed this.
    Printed(String),
    /// It raises an exception, or dies.
    Fails,
    /// It reaches a limit or a sanitizer. Otherwise it might have done either of the others.
    TooCostly,
}

impl Reply {
    pub(crate) fn of(exit: &Exit) -> Self {
        let outcome = ruling::by_ending(exit);
        match outcome.verdict {
            _ if compiled::is_stopped(&outcome) => Self::TooCostly,
            Verdict::Pass => Self::Printed(String::from_utf8_lossy(&exit.output).into_owned()),
            Verdict::Timeout | Verdict::MemoryLimit | Verdict::OutputLimit => Self::TooCostly,
            _ => Self::Fails,
        }
    }
}
