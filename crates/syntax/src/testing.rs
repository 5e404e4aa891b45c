//! What the tests of several modules share.

use crate::{Family, Source};

/// Asserts that `family` turns `text` into exactly the `expected` programs, in that order.
#[track_caller]
pub(crate) fn assert_mutants(family: Family, text: &str, expected: &[&str]) {
    let mut mutants = Vec::new();
    for edit in Source::parse(text).edits(family) {
        let mut mutant = text.to_owned();
        mutant.replace_range(edit.range, &edit.replacement);
        mutants.push(mutant);
    }
    assert_eq!(mutants, expected);
}
