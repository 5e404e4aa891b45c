//! One change to a reference program.

use bugsmith_files::content_key;
use bugsmith_records::{Change, Position};
use bugsmith_syntax::{Edit, Family};

use crate::cuts::Cuts;

/// One change to a reference. [`Mutant::apply_to`] gives the changed program.
pub(crate) struct Mutant {
    pub(crate) edit: Edit,
    /// Identifies it by content, in rows and in reviewers' decisions.
    pub(crate) key: String,
    pub(crate) family: Family,
    pub(crate) change: Change,
    pub(crate) position: Position,
    /// It is empty if nothing is left to complete once the change shows.
    pub(crate) cuts: Cuts,
    /// Whether it is left out because earlier sites make the same program, or the same prefixes.
    pub(crate) is_repeat: bool,
    /// The published file has the repeats that its defect makes.
    pub(crate) may_repeat: bool,
}

impl Mutant {
    pub(crate) fn apply_to(&self, reference: &str) -> String {
        apply(&self.edit, reference)
    }
}

/// The key of a program with one bug or several.
pub(crate) fn key_of(task_id: &str, clean: &str, buggy: &str) -> String {
    content_key(&["mutant", task_id, clean, buggy])
}

pub(crate) fn apply(edit: &Edit, program: &str) -> String {
    let before = &program[..edit.range.start];
    let after = &program[edit.range.end..];
    [before, &edit.replacement, after].concat()
}
