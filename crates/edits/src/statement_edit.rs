//! One statement that is changed, added or taken out.

use crate::program::Statement;

/// One statement of a program that is changed, added or taken out.
#[derive(Debug, Clone, PartialEq)]
pub struct StatementEdit<'a> {
    /// The index of the old statement. An added one comes before it.
    pub(crate) at: usize,
    pub(crate) takes_out: bool,
    pub(crate) new: Option<Statement<'a>>,
    /// The number of tokens that it adds, takes out or replaces. A change of depth is one more.
    pub size: usize,
}

impl StatementEdit<'_> {
    /// Counts the statements and the gaps between them together: even places are gaps.
    pub fn place(&self) -> usize {
        2 * self.at + usize::from(self.takes_out)
    }

    pub fn only_adds(&self) -> bool {
        !self.takes_out
    }

    /// It is 0 for two edits of one statement, and 2 for those of neighbours.
    pub fn distance_to(&self, other: &StatementEdit<'_>) -> usize {
        self.place().abs_diff(other.place())
    }
}

/// The size of all these `edits` together.
pub fn size_of(edits: &[&StatementEdit<'_>]) -> usize {
    edits.iter().map(|edit| edit.size).sum()
}
