//! Makes the programs that have some of a row's bugs.

use bugsmith_records::{BugInRow, Change};
use bugsmith_syntax::line_start;

/// `clean` with the `change` that a row gives this `line` and `column`. It is `None` if the program
/// does not have the changed text there.
pub fn with_change(clean: &str, change: &Change, line: usize, column: usize) -> Option<String> {
    let line = line_start(clean, line);
    let starts = clean[line..]
        .char_indices()
        .map(|(offset, _)| line + offset);
    let visible = starts.chain([clean.len()]).nth(column.checked_sub(1)?)?;

    // A position passes over the white space with which a change starts.
    let white_space = change.from.len() - change.from.trim_start().len();
    let (before, rest) = clean.split_at_checked(visible.checked_sub(white_space)?)?;
    let after = rest.strip_prefix(&change.from)?;
    Some([before, &change.to, after].concat())
}

/// `clean` with some of its row's `bugs`, which must be in the order of the text.
pub fn with_bugs(clean: &str, bugs: &[&BugInRow]) -> Option<String> {
    let mut program = clean.to_owned();
    // From the last on, so that none moves another.
    for bug in bugs.iter().rev() {
        program = with_change(&program, &bug.change, bug.line, bug.column)?;
    }
    Some(program)
}

/// Whether a row's `bugs` make its `buggy` program, so that some of them can be mended. A single
/// bug is all that differs, whatever its `change` says.
pub fn bugs_fit(bugs: &[BugInRow], clean: &str, buggy: &str) -> bool {
    let is_made = || with_bugs(clean, &Vec::from_iter(bugs)).is_some_and(|made| made == buggy);
    bugs.len() <= 1 || (bugs.len() <= BugInRow::MAX_PER_PROGRAM && is_made())
}

/// Each choice of some of the `bugs`, but not of none or all. They keep their order.
pub fn proper_subsets<T: Copy>(bugs: &[T]) -> Vec<Vec<T>> {
    let mut subsets = vec![Vec::new()];
    for &bug in bugs {
        for mut subset in subsets.clone() {
            subset.push(bug);
            subsets.push(subset);
        }
    }
    subsets.retain(|subset| !subset.is_empty() && subset.len() < bugs.len());
    subsets
}
