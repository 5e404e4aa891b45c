//! Lays two programs side by side, and marks what differs.
//!
//! It compares lines first, then the words of the lines that differ, and last the characters of
//! the words that differ. Characters alone would match stray letters of unrelated names.

use std::ops::Range;
use std::time::{Duration, Instant};

use bugsmith_diffs::{DiffOp, DiffTag};
use bugsmith_records::Language;
use bugsmith_syntax::Syntax;
use serde::Serialize;

use super::highlight::{Line, Listing};

/// A diff of huge programs that takes longer than this is coarser than it could be.
const TIME_LIMIT: Duration = Duration::from_millis(200);

/// A line of each program, or of one alone if the other has none to match it.
#[derive(Debug, Serialize)]
pub(super) struct LinePair<'a> {
    buggy: Option<Line<'a>>,
    pub(super) clean: Option<Line<'a>>,
    differs: bool,
    /// Whether it does so by more than white space.
    differs_in_text: bool,
}

/// Compares two texts whose lines are both numbered from 1.
pub(super) fn side_by_side<'a>(
    language: Language,
    buggy: &'a str,
    clean: &'a str,
) -> Vec<LinePair<'a>> {
    listings_side_by_side(
        Listing::new(language, buggy, 1),
        Listing::new(language, clean, 1),
    )
}

pub(super) fn listings_side_by_side<'a>(
    buggy: Listing<'a>,
    clean: Listing<'a>,
) -> Vec<LinePair<'a>> {
    let mut comparison = Differ {
        buggy,
        clean,
        deadline: Instant::now() + TIME_LIMIT,
    };
    comparison.rows()
}

/// In each step of a diff, "old" is the buggy side and "new" is the clean side.
struct Differ<'a> {
    buggy: Listing<'a>,
    clean: Listing<'a>,
    deadline: Instant,
}

impl<'a> Differ<'a> {
    fn rows(&mut self) -> Vec<LinePair<'a>> {
        let mut rows = Vec::new();
        for step in self.diff(&self.buggy.lines, &self.clean.lines) {
            let differs = step.tag() != DiffTag::Equal;
            if differs {
                self.mark_changed_words(step.old_range(), step.new_range());
            }

            let mut buggy_lines = step.old_range();
            let mut clean_lines = step.new_range();
            while !buggy_lines.is_empty() || !clean_lines.is_empty() {
                let buggy = buggy_lines.next().map(|index| self.buggy.line(index));
                let clean = clean_lines.next().map(|index| self.clean.line(index));
                rows.push(LinePair {
                    differs_in_text: differs && visible_text(&buggy) != visible_text(&clean),
                    buggy,
                    clean,
                    differs,
                });
            }
        }
        rows
    }

    fn mark_changed_words(&mut self, buggy_lines: Range<usize>, clean_lines: Range<usize>) {
        let buggy_words = words(&self.buggy, buggy_lines);
        let clean_words = words(&self.clean, clean_lines);
        for step in self.diff(&buggy_words, &clean_words) {
            if step.tag() != DiffTag::Equal {
                let buggy_bytes = extent(&buggy_words[step.old_range()]);
                let clean_bytes = extent(&clean_words[step.new_range()]);
                self.mark_changed_characters(buggy_bytes, clean_bytes);
            }
        }
    }

    fn mark_changed_characters(&mut self, buggy_bytes: Range<usize>, clean_bytes: Range<usize>) {
        let unchanged = UnchangedEnds::of(
            &self.buggy.text[buggy_bytes.clone()],
            &self.clean.text[clean_bytes.clone()],
        );
        self.buggy.mark_as_changed(unchanged.trim(buggy_bytes));
        self.clean.mark_as_changed(unchanged.trim(clean_bytes));
    }

    /// Compares lines or words, which are given by their bytes.
    fn diff(&self, buggy_parts: &[Range<usize>], clean_parts: &[Range<usize>]) -> Vec<DiffOp> {
        let old = slices(self.buggy.text, buggy_parts);
        let new = slices(self.clean.text, clean_parts);
        bugsmith_diffs::changes(&old, &new, Some(self.deadline))
    }
}

fn visible_text(line: &Option<Line<'_>>) -> String {
    let pieces = line.iter().flat_map(|line| &line.pieces);
    pieces.flat_map(|it| it.text.split_whitespace()).collect()
}

fn slices<'a>(text: &'a str, ranges: &[Range<usize>]) -> Vec<&'a str> {
    ranges.iter().map(|range| &text[range.clone()]).collect()
}

/// The bytes of each token in some lines. The white space between tokens counts as words too, since
/// indentation can be the bug.
fn words(listing: &Listing<'_>, lines: Range<usize>) -> Vec<Range<usize>> {
    let Range { start, end } = extent(&listing.lines[lines]);
    let mut edges = vec![start];
    for token in listing.language.tokens(&listing.text[start..end]) {
        edges.push(start + token.range.start);
        edges.push(start + token.range.end);
    }
    edges.push(end);
    edges.dedup();
    edges.array_windows().map(|&[from, to]| from..to).collect()
}

/// From the start of the first range to the end of the last.
fn extent(ranges: &[Range<usize>]) -> Range<usize> {
    match (ranges.first(), ranges.last()) {
        (Some(first), Some(last)) => first.start..last.end,
        _ => 0..0,
    }
}

/// How many bytes at each end of two differing words are left unmarked.
#[derive(Clone, Copy, Default)]
struct UnchangedEnds {
    leading: usize,
    trailing: usize,
}

impl UnchangedEnds {
    fn of(buggy: &str, clean: &str) -> Self {
        let leading = equal_bytes(buggy.chars(), clean.chars());
        let trailing = equal_bytes(
            buggy[leading..].chars().rev(),
            clean[leading..].chars().rev(),
        );

        // An operator is marked whole, and so is a word that is mostly new.
        let is_operator = buggy.bytes().all(|byte| byte.is_ascii_punctuation());
        let is_mostly_new = 2 * (leading + trailing) < buggy.len().min(clean.len());
        if is_operator || is_mostly_new {
            return Self::default();
        }
        Self { leading, trailing }
    }

    fn trim(self, bytes: Range<usize>) -> Range<usize> {
        bytes.start + self.leading..bytes.end - self.trailing
    }
}

/// The length in bytes of the characters that come before the first difference.
fn equal_bytes(one: impl Iterator<Item = char>, other: impl Iterator<Item = char>) -> usize {
    one.zip(other)
        .take_while(|(letter, other_letter)| letter == other_letter)
        .map(|(letter, _)| letter.len_utf8())
        .sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use strum::VariantArray;

    use super::*;

    /// Short texts that are rich in what a lexer can trip over.
    const AWKWARD_TEXT: &str = r#"(\PC|['"\\#\n /*`]|R"\(|'''|if|é|è){0,40}"#;

    /// The lines that each side shows.
    #[derive(Default)]
    struct Shown {
        buggy: Vec<String>,
        clean: Vec<String>,
    }

    /// Puts each change between `open` and `close`.
    fn show(language: Language, buggy: &str, clean: &str, open: &str, close: &str) -> Shown {
        let mut shown = Shown::default();
        for row in side_by_side(language, buggy, clean) {
            if let Some(line) = &row.buggy {
                shown.buggy.push(show_line(line, open, close));
            }
            if let Some(line) = &row.clean {
                shown.clean.push(show_line(line, open, close));
            }
        }
        shown
    }

    fn show_line(line: &Line<'_>, open: &str, close: &str) -> String {
        let mut text = String::new();
        for piece in &line.pieces {
            if piece.changed {
                text.extend([open, piece.text, close]);
            } else {
                text.push_str(piece.text);
            }
        }
        text
    }

    fn unmarked(text: &str) -> String {
        text.replace(['«', '»'], "")
    }

    #[test]
    fn the_changed_characters_are_marked() {
        for (buggy, clean) in [
            ("if a «<» b:", "if a «<=» b:"),
            ("print('Y«ES»', 1)", "print('Y«es»', 1)"),
            ("n = «total»", "n = «count»"),
            ("x = 10«0»7", "x = 107"),
            ("    «    »f()", "    f()"),
            ("s = 'a«é»'", "s = 'a«è»'"),
        ] {
            let shown = show(
                Language::Python,
                &unmarked(buggy),
                &unmarked(clean),
                "«",
                "»",
            );
            assert_eq!(shown.buggy, [buggy]);
            assert_eq!(shown.clean, [clean]);
        }
    }

    #[test]
    fn an_operator_of_another_language_is_marked_whole() {
        for (language, buggy, clean) in [
            (Language::JavaScript, "a «!==» b", "a «===» b"),
            (Language::JavaScript, "a «==» b", "a «===» b"),
            (Language::Java, "a «&» b", "a «&&» b"),
            (Language::Cpp, "i«--»;", "i«++»;"),
        ] {
            let shown = show(language, &unmarked(buggy), &unmarked(clean), "«", "»");
            assert_eq!(shown.buggy, [buggy]);
            assert_eq!(shown.clean, [clean]);
        }
    }

    proptest! {
        #[test]
        fn any_two_texts_are_shown_whole(buggy in AWKWARD_TEXT, clean in AWKWARD_TEXT) {
            for &language in Language::VARIANTS {
                let shown = show(language, &buggy, &clean, "", "");
                prop_assert_eq!(shown.buggy, buggy.lines().collect::<Vec<_>>());
                prop_assert_eq!(shown.clean, clean.lines().collect::<Vec<_>>());
            }
        }
    }
}
