//! Compares two lists of lines or words, and writes the difference of two texts as hunks.
//!
//! `similar`'s own front ends compile six algorithms anew in each crate that calls them, which
//! takes longer than those crates do. Here Myers's alone is compiled, and once.

use std::time::Instant;

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::group_diff_ops;
use similar::udiff::UnifiedHunkHeader;
pub use similar::{DiffOp, DiffTag};

/// A hash of the source of this crate, for the keys of the verdict cache.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");

/// The steps that turn `old` into `new`. After a `deadline`, they are coarser.
pub fn changes<T: AsRef<str>>(old: &[T], new: &[T], deadline: Option<Instant>) -> Vec<DiffOp> {
    let old: Vec<&str> = old.iter().map(T::as_ref).collect();
    let new: Vec<&str> = new.iter().map(T::as_ref).collect();
    myers_steps(&old, &new, deadline)
}

fn myers_steps(old: &[&str], new: &[&str], deadline: Option<Instant>) -> Vec<DiffOp> {
    let mut steps = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff_deadline(&mut steps, old, 0..old.len(), new, 0..new.len(), deadline);
    steps.into_inner().into_inner().into_ops()
}

/// The lines of a text with their ends, which may be those of any system.
pub fn lines(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut start = 0;
    for end in memchr::memchr2_iter(b'\n', b'\r', text.as_bytes()) {
        if !text[end..].starts_with("\r\n") {
            lines.push(&text[start..=end]);
            start = end + 1;
        }
    }
    if start < text.len() {
        lines.push(&text[start..]);
    }
    lines
}

/// A unified diff without its header, with so many lines of `context`. It is empty for equal lines.
pub fn hunks(old: &[&str], new: &[&str], context: usize) -> String {
    let mut text = String::new();
    for hunk in group_diff_ops(myers_steps(old, new, None), context) {
        text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|step| step.iter_changes(old, new)) {
            text += &format!("{}{}", change.tag(), change.value());
            if !change.value().ends_with(['\n', '\r']) {
                text += "\n\\ No newline at end of file\n";
            }
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const TEXT: &str = "([abc]?(\n|\r\n|\r)){0,20}[ab]?";

    proptest! {
        #[test]
        fn hunks_are_those_of_the_library(old in TEXT, new in TEXT) {
            let diff = similar::TextDiff::from_lines(&old, &new);
            let expected = diff.unified_diff().context_radius(2).to_string();
            prop_assert_eq!(hunks(&lines(&old), &lines(&new), 2), expected);
        }
    }
}
