//! Where the two programs of a pair are cut.

use bugsmith_diffs::{DiffOp, DiffTag};
use bugsmith_records::Language;
use bugsmith_syntax::Syntax;

use crate::distance::distance;
use crate::spacing::Spacing;

/// How the place of the cut is chosen.
#[derive(Clone, Copy)]
pub(crate) enum CutPlace {
    /// At half of each program's lines, rounded down, as in the paper's figure 4.
    Half,
    /// The same, except that a change in the second half moves the cut to just after it.
    AfterChange,
    /// After the last line, so that each "prefix" is a whole program to repair.
    End,
}

/// The two programs of a pair, each with its cut.
#[derive(Clone)]
pub(crate) struct CutPair {
    pub(crate) language: Language,
    pub(crate) rejected: CutProgram,
    pub(crate) accepted: CutProgram,
    /// The edit distance between the two prefixes.
    pub(crate) distance: usize,
    /// Whether its halves were made to fit. Otherwise they may or may not.
    pub(crate) is_aligned: bool,
    /// Whether it leaves some of the changes to the suffix, which then need not fit the prefix.
    pub(crate) is_early: bool,
    pub(crate) spacing: Spacing,
}

impl CutPair {
    pub(crate) fn new(
        language: Language,
        rejected: &str,
        accepted: &str,
        place: CutPlace,
        spacing: Spacing,
    ) -> Self {
        let rejected = language.without_comments(rejected);
        let accepted = language.without_comments(accepted);

        let half = PrefixLines {
            rejected: rejected.lines().count() / 2,
            accepted: accepted.lines().count() / 2,
        };
        let lines = match place {
            CutPlace::Half => half,
            CutPlace::End => PrefixLines {
                rejected: rejected.lines().count(),
                accepted: accepted.lines().count(),
            },
            CutPlace::AfterChange => {
                after_late_change(language, &rejected, &accepted, half, spacing)
            }
        };

        let rejected = CutProgram::after_lines(with_first_line_break(&rejected), lines.rejected);
        let accepted = CutProgram::after_lines(with_first_line_break(&accepted), lines.accepted);
        Self {
            is_aligned: false,
            ..Self::aligned(language, rejected, accepted, spacing)
        }
    }

    pub(crate) fn aligned(
        language: Language,
        rejected: CutProgram,
        accepted: CutProgram,
        spacing: Spacing,
    ) -> Self {
        Self {
            language,
            distance: distance(rejected.prefix(), accepted.prefix(), spacing),
            rejected,
            accepted,
            is_aligned: true,
            is_early: false,
            spacing,
        }
    }

    pub(crate) fn prefix_lines(&self) -> PrefixLines {
        PrefixLines {
            rejected: self.rejected.prefix().matches('\n').count(),
            accepted: self.accepted.prefix().matches('\n').count(),
        }
    }

    /// The buggy prefix with the accepted suffix.
    pub(crate) fn splice(&self) -> String {
        [self.rejected.prefix(), self.accepted.suffix()].concat()
    }
}

/// A program without comments, and the place at which it is cut.
#[derive(Clone)]
pub(crate) struct CutProgram {
    /// Each line *starts* with a line break, so that any prefix can follow the docstring.
    pub(crate) code: String,
    prefix_bytes: usize,
}

impl CutProgram {
    pub(crate) fn at_byte(code: String, prefix_bytes: usize) -> Self {
        Self { code, prefix_bytes }
    }

    pub(crate) fn after_lines(code: String, prefix_lines: usize) -> Self {
        let prefix_bytes = match code.match_indices('\n').nth(prefix_lines) {
            Some((suffix_start, _)) => suffix_start,
            None => code.len(),
        };
        Self { code, prefix_bytes }
    }

    pub(crate) fn prefix(&self) -> &str {
        &self.code[..self.prefix_bytes]
    }

    pub(crate) fn suffix(&self) -> &str {
        &self.code[self.prefix_bytes..]
    }
}

/// A submission as the `code` of a [`CutProgram`].
pub(crate) fn as_lines_after_docstring(language: Language, submission: &str) -> String {
    with_first_line_break(&language.without_comments(submission))
}

fn with_first_line_break(code: &str) -> String {
    if code.is_empty() {
        String::new()
    } else {
        format!("\n{code}")
    }
}

/// How many lines each prefix has.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct PrefixLines {
    pub(crate) rejected: usize,
    pub(crate) accepted: usize,
}

impl PrefixLines {
    pub(crate) fn plus(self, rejected: usize, accepted: usize) -> Self {
        Self {
            rejected: self.rejected + rejected,
            accepted: self.accepted + accepted,
        }
    }

    /// Up to the end of a change from the rejected lines to the accepted ones.
    fn through(change: &DiffOp) -> Self {
        Self {
            rejected: change.old_range().end,
            accepted: change.new_range().end,
        }
    }
}

/// Keeps the cut at `half` if the first change starts within both halves. Otherwise it moves the
/// cut to the end of the last change that leaves something to complete.
fn after_late_change(
    language: Language,
    rejected: &str,
    accepted: &str,
    half: PrefixLines,
    spacing: Spacing,
) -> PrefixLines {
    let mut lines_to_complete = accepted.lines().count();
    if !language.is_python() {
        lines_to_complete -= accepted
            .lines()
            .rev()
            .take_while(|line| language.only_closes(line))
            .count();
    }
    let rejected = spacing.visible_lines(rejected);
    let accepted = spacing.visible_lines(accepted);
    let mut changes = bugsmith_diffs::changes(&rejected, &accepted, None);
    changes.retain(|operation| operation.tag() != DiffTag::Equal);

    let Some(last) = changes.last() else {
        return half;
    };
    if changes[0].old_range().start < half.rejected.min(half.accepted) {
        return half;
    }

    for change in changes.iter().rev() {
        if change.new_range().end < lines_to_complete {
            return PrefixLines::through(change);
        }
    }
    // The change is on the last line. This cut has no suffix, for which the pair is dropped.
    PrefixLines::through(last)
}

#[cfg(test)]
mod tests {
    use super::CutPlace::{AfterChange, Half};
    use super::*;

    /// Cuts two programs in which a space stands for a line break, and describes their prefixes.
    fn prefixes(rejected: &str, accepted: &str, place: CutPlace) -> String {
        let rejected = rejected.replace(' ', "\n");
        let accepted = accepted.replace(' ', "\n");
        let cut = CutPair::new(
            bugsmith_records::Language::Python,
            &rejected,
            &accepted,
            place,
            Spacing::NeverCounts,
        );
        format!(
            "{} and {} at distance {}",
            cut.rejected.prefix().replace('\n', ""),
            cut.accepted.prefix().replace('\n', ""),
            cut.distance,
        )
    }

    #[test]
    fn five_lines_keep_two() {
        let found = prefixes("a #note X c d e", "a b c  d e", Half);
        assert_eq!(found, "aX and ab at distance 1");
    }

    #[test]
    fn only_a_late_change_moves_the_cut() {
        for (rejected, place, expected) in [
            ("a b c X e", Half, "ab and ab at distance 0"),
            ("a b c X e", AfterChange, "abcX and abcd at distance 1"),
            ("X b c X e", AfterChange, "Xb and ab at distance 1"),
            ("a b X d Y", AfterChange, "abX and abc at distance 1"),
        ] {
            assert_eq!(prefixes(rejected, "a b c d e", place), expected);
        }
    }
}
