//! Which lines of the rejected program answer to which of the accepted one.

use bugsmith_diffs::{DiffOp, DiffTag};
use bugsmith_records::Language;
use bugsmith_syntax::Syntax;

use crate::cut::PrefixLines;
use crate::spacing::Spacing;

/// What two lines must share to count as the same.
struct ComparedLine {
    visible: String,
    /// A line that goes on with a statement has none.
    depth: Option<usize>,
}

fn as_texts(lines: &[ComparedLine]) -> Vec<String> {
    let text_of = |line: &ComparedLine| format!("{:?} {}", line.depth, line.visible);
    lines.iter().map(text_of).collect()
}

pub(super) struct LineDiff {
    rejected: Vec<ComparedLine>,
    accepted: Vec<ComparedLine>,
    /// From the rejected lines to the accepted ones.
    operations: Vec<DiffOp>,
}

impl LineDiff {
    pub(super) fn between(
        language: Language,
        rejected: &str,
        accepted: &str,
        spacing: Spacing,
    ) -> Self {
        let rejected = lines_of(language, rejected, spacing);
        let accepted = lines_of(language, accepted, spacing);
        Self {
            operations: bugsmith_diffs::changes(&as_texts(&rejected), &as_texts(&accepted), None),
            rejected,
            accepted,
        }
    }

    /// The cut nearest to `cut` at which both prefixes end with the same statement. It keeps the
    /// buggy prefix if it can, and otherwise makes it longer.
    pub(super) fn nearest_aligned(&self, cut: PrefixLines) -> PrefixLines {
        let later = self
            .aligned_cuts()
            .into_iter()
            .filter(|aligned| aligned.rejected >= cut.rejected);
        later
            .min_by_key(|aligned| (aligned.rejected, aligned.accepted.abs_diff(cut.accepted)))
            .unwrap_or(cut)
    }

    fn aligned_cuts(&self) -> Vec<PrefixLines> {
        let mut cuts = vec![PrefixLines::default()];
        let mut end = PrefixLines::default();
        for operation in &self.operations {
            let rejected = operation.old_range().len();
            let accepted = operation.new_range().len();
            // Lines that are replaced one for one answer to each other, as equal ones do.
            if rejected == accepted {
                cuts.extend((1..rejected).map(|lines| end.plus(lines, lines)));
            }
            end = end.plus(rejected, accepted);
            cuts.push(end);
        }
        cuts
    }

    /// A line that is missing shows only in the line that stands in its place.
    pub(super) fn after_all_changes(&self) -> Option<PrefixLines> {
        let last = self.operations.last()?;
        let same_lines = if last.tag() == DiffTag::Equal {
            last.old_range().len()
        } else {
            0
        };

        for left_over in (1..=same_lines).rev() {
            let cut = PrefixLines {
                rejected: self.rejected.len() - left_over,
                accepted: self.accepted.len() - left_over,
            };
            if cut.accepted > 0 && !self.accepted_starts_with(&self.rejected[..cut.rejected]) {
                return Some(cut);
            }
        }
        None
    }

    fn accepted_starts_with(&self, prefix: &[ComparedLine]) -> bool {
        let mut pairs = prefix.iter().zip(&self.accepted);
        prefix.len() <= self.accepted.len()
            && pairs.all(|(one, other)| one.visible == other.visible)
    }
}

/// The lines of a program in which each line starts with its line break.
fn lines_of(language: Language, code: &str, spacing: Spacing) -> Vec<ComparedLine> {
    let indents = language.indents(code);
    let starts = code.match_indices('\n').map(|(offset, _)| offset + 1);
    let mut lines = Vec::new();
    for (visible, start) in spacing.visible_lines(code).into_iter().skip(1).zip(starts) {
        let found = indents.binary_search_by_key(&start, |indent| indent.start);
        let depth = found.ok().map(|index| indents[index].depth);
        lines.push(ComparedLine { visible, depth });
    }
    lines
}
