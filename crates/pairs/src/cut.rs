//! Where the two programs of a pair are cut.

use bugsmith_syntax::without_comments;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use crate::distance::distance;

/// A program without comments. Each line starts with a line break, so that any prefix can follow the docstring.
#[derive(Debug, Default)]
pub(crate) struct Halves {
    pub(crate) code: String,
    cut: usize,
}

impl Halves {
    fn new(code: &str, lines: usize) -> Self {
        let code = if code.is_empty() {
            String::new()
        } else {
            format!("\n{code}")
        };
        let cut = code
            .match_indices('\n')
            .nth(lines)
            .map_or(code.len(), |(at, _)| at);
        Self { code, cut }
    }

    pub(crate) fn prefix(&self) -> &str {
        &self.code[..self.cut]
    }

    pub(crate) fn suffix(&self) -> &str {
        &self.code[self.cut..]
    }
}

#[derive(Debug, Default)]
pub(crate) struct CutPair {
    pub(crate) rejected: Halves,
    pub(crate) accepted: Halves,
    pub(crate) distance: usize,
}

impl CutPair {
    /// Cuts each at half its lines, rounded down, as the paper's figure 4 does.
    pub(crate) fn new(rejected: &str, accepted: &str, after_change: bool) -> Self {
        let (rejected, accepted) = (without_comments(rejected), without_comments(accepted));
        let halves = (rejected.lines().count() / 2, accepted.lines().count() / 2);
        let lines = if after_change {
            after_late_change(&rejected, &accepted, halves).unwrap_or(halves)
        } else {
            halves
        };
        let (rejected, accepted) = (
            Halves::new(&rejected, lines.0),
            Halves::new(&accepted, lines.1),
        );
        Self {
            distance: distance(rejected.prefix(), accepted.prefix()),
            rejected,
            accepted,
        }
    }

    /// The buggy prefix with the accepted suffix.
    pub(crate) fn splice(&self) -> String {
        [self.rejected.prefix(), self.accepted.suffix()].concat()
    }
}

/// If the first change is not within both halves: the lines up to the last change that leaves something to complete.
fn after_late_change(
    rejected: &str,
    accepted: &str,
    halves: (usize, usize),
) -> Option<(usize, usize)> {
    let (rejected, accepted) = (visible_lines(rejected), visible_lines(accepted));
    let operations = capture_diff_slices(Algorithm::Myers, &rejected, &accepted);
    let changes: Vec<_> = operations
        .iter()
        .filter(|operation| operation.tag() != DiffTag::Equal)
        .collect();
    changes
        .first()
        .filter(|first| first.old_range().start >= halves.0.min(halves.1))?;
    let mut ends = changes
        .iter()
        .rev()
        .map(|change| (change.old_range().end, change.new_range().end));
    // A change on the last line gives a cut with no suffix, for which the pair is dropped.
    ends.clone()
        .find(|&(_, end)| end < accepted.len())
        .or_else(|| ends.next())
}

pub(crate) fn visible_lines(code: &str) -> Vec<String> {
    code.lines()
        .map(|line| line.chars().filter(|next| !next.is_whitespace()).collect())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn prefixes(rejected: &str, accepted: &str, after_change: bool) -> (String, String, usize) {
        let cut = CutPair::new(
            &rejected.replace(' ', "\n"),
            &accepted.replace(' ', "\n"),
            after_change,
        );
        (
            cut.rejected.prefix().replace('\n', ""),
            cut.accepted.prefix().replace('\n', ""),
            cut.distance,
        )
    }

    #[test]
    fn five_lines_keep_two() {
        assert_eq!(
            prefixes("a #note X c d e", "a b c  d e", false),
            ("aX".into(), "ab".into(), 1)
        );
    }

    #[test]
    fn only_a_late_change_moves_the_cut() {
        assert_eq!(
            prefixes("a b c X e", "a b c d e", false),
            ("ab".into(), "ab".into(), 0)
        );
        assert_eq!(
            prefixes("a b c X e", "a b c d e", true),
            ("abcX".into(), "abcd".into(), 1)
        );
        assert_eq!(
            prefixes("X b c X e", "a b c d e", true),
            ("Xb".into(), "ab".into(), 1)
        );
        assert_eq!(
            prefixes("a b X d Y", "a b c d e", true),
            ("abX".into(), "abc".into(), 1)
        );
    }
}
