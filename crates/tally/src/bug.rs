//! What an instance's bug is and where it lies, by which a report sorts the instances.

use bugsmith_syntax::Family;
use serde::{Deserialize, Serialize};

const FLIP_ARROW: &str = " → ";

/// An instance's bug and cut. Lines count from 1, and are all 0 if only its kind is known.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Bug {
    /// A flip's two operators, as in `+ → -`, or the family of any other change.
    pub kind: String,
    pub line: usize,
    /// The line of the function's header, or the last line of a contest program's statement.
    pub header_line: usize,
    /// The last line of the prefix.
    pub cut_line: usize,
    /// The number of lines in the whole program.
    pub lines: usize,
}

impl Bug {
    pub fn is_located(&self) -> bool {
        self.line > 0
    }

    /// A flip's two operators.
    pub fn operators(&self) -> Option<&str> {
        self.kind.contains(FLIP_ARROW).then_some(&self.kind)
    }

    pub fn family(&self) -> &str {
        match self.operators() {
            Some(_) => Family::Flip.into_str(),
            None => &self.kind,
        }
    }
}

/// The [`Bug::kind`] of a flip.
pub fn flip_label(from: &str, to: &str) -> String {
    // A space may keep the new operator apart from a sign.
    format!("{from}{FLIP_ARROW}{}", to.trim_end())
}
