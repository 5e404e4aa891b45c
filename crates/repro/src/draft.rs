//! Decides which repair of a candidate to try next.

use crate::candidate::{Candidate, Throws};
use crate::settings::Settings;

/// A candidate as it is to be injected, and the repairs that are still left for it.
pub(crate) struct Draft {
    pub(crate) candidate: Candidate,
    pub(crate) throws: Throws,
    /// The same text read with repairs, until it takes the candidate's place.
    repaired: Option<Candidate>,
    may_repair: bool,
}

impl Draft {
    /// Reads `text` as the original does, or else with repairs. `None` means that it holds no test.
    pub(crate) fn read(text: &str, settings: &Settings) -> Option<Self> {
        let may_repair = !settings.original;
        let mut repaired = None;
        if may_repair {
            repaired = Candidate::repaired(text);
        }
        let candidate = match Candidate::plain(text) {
            Some(plain) => plain,
            None => repaired.take()?,
        };
        Some(Self {
            candidate,
            throws: Throws::AsWritten,
            repaired,
            may_repair,
        })
    }

    /// Makes one repair in answer to the compiler's message. Returns false if none is left.
    pub(crate) fn repair(&mut self, compile_message: &str) -> bool {
        if self.may_repair
            && self.throws == Throws::AsWritten
            && compile_message.contains("unreported exception")
        {
            self.throws = Throws::AnyException;
            return true;
        }
        self.switch_to_repaired()
    }

    /// Goes on with the text as it was read with repairs. Returns false if no such reading is left.
    pub(crate) fn switch_to_repaired(&mut self) -> bool {
        let Some(repaired) = self.repaired.take() else {
            return false;
        };
        self.candidate = repaired;
        true
    }
}
