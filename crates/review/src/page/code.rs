//! Two programs as rows side by side, highlighted, with what differs marked. It makes no HTML: templates escape.

use std::ops::Range;
use std::time::{Duration, Instant};

use bugsmith_syntax::{Token, TokenKind, tokens};
use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

const KEYWORDS: &str = "False None True and as assert async await break class continue def del elif else except \
    finally for from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// After this, a diff of huge programs is coarser than it could be.
const PATIENCE: Duration = Duration::from_millis(200);

/// A run of characters that look alike.
#[derive(Debug, Serialize)]
pub(super) struct Piece<'a> {
    text: &'a str,
    class: Class,
    changed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Class {
    Plain,
    Keyword,
    Call,
    Number,
    String,
    Comment,
}

#[derive(Debug, Serialize)]
pub(super) struct Line<'a> {
    pub(super) number: usize,
    pieces: Vec<Piece<'a>>,
}

#[derive(Debug, Serialize)]
pub(super) struct Row<'a> {
    pub(super) buggy: Option<Line<'a>>,
    pub(super) clean: Option<Line<'a>>,
    differs: bool,
}

/// `first_numbers` are those of the buggy text's first line and the clean text's.
pub(super) fn side_by_side<'a>(
    buggy: &'a str,
    clean: &'a str,
    first_numbers: [usize; 2],
) -> Vec<Row<'a>> {
    let deadline = Instant::now() + PATIENCE;
    let (mut buggy, mut clean) = (
        Side::new(buggy, first_numbers[0]),
        Side::new(clean, first_numbers[1]),
    );
    let mut rows = Vec::new();
    for step in diff(
        &buggy.texts(&buggy.lines),
        &clean.texts(&clean.lines),
        deadline,
    ) {
        let (tag, left, right) = step.as_tag_tuple();
        let differs = tag != DiffTag::Equal;
        if differs {
            mark_changes(
                &mut buggy,
                left.clone(),
                &mut clean,
                right.clone(),
                deadline,
            );
        }
        rows.extend((0..left.len().max(right.len())).map(|at| Row {
            buggy: left.clone().nth(at).map(|line| buggy.line(line)),
            clean: right.clone().nth(at).map(|line| clean.line(line)),
            differs,
        }));
    }
    rows
}

fn diff(old: &[&str], new: &[&str], deadline: Instant) -> Vec<DiffOp> {
    capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline))
}

/// Compares tokens first: characters alone would match stray letters of unrelated names.
fn mark_changes(
    buggy: &mut Side,
    left: Range<usize>,
    clean: &mut Side,
    right: Range<usize>,
    deadline: Instant,
) {
    let (old, new) = (buggy.words(left), clean.words(right));
    for step in diff(&buggy.texts(&old), &clean.texts(&new), deadline) {
        let (tag, left, right) = step.as_tag_tuple();
        if tag != DiffTag::Equal {
            let (left, right) = (cover(&old[left]), cover(&new[right]));
            let (start, end) = shared_ends(&buggy.text[left.clone()], &clean.text[right.clone()]);
            buggy.changed[left.start + start..left.end - end].fill(true);
            clean.changed[right.start + start..right.end - end].fill(true);
        }
    }
}

fn cover(ranges: &[Range<usize>]) -> Range<usize> {
    ranges
        .first()
        .zip(ranges.last())
        .map_or(0..0, |(first, last)| first.start..last.end)
}

/// The bytes that two texts share at their start and their end. An operator or a word that is mostly new is one change.
fn shared_ends(one: &str, two: &str) -> (usize, usize) {
    fn shared(pairs: impl Iterator<Item = (char, char)>) -> usize {
        pairs
            .take_while(|(one, two)| one == two)
            .map(|(one, _)| one.len_utf8())
            .sum()
    }
    let start = shared(one.chars().zip(two.chars()));
    let end = shared(one[start..].chars().rev().zip(two[start..].chars().rev()));
    let is_operator = one.bytes().all(|byte| byte.is_ascii_punctuation());
    if is_operator || 2 * (start + end) < one.len().min(two.len()) {
        (0, 0)
    } else {
        (start, end)
    }
}

/// One program, with the look of each byte.
struct Side<'a> {
    text: &'a str,
    first_number: usize,
    lines: Vec<Range<usize>>,
    classes: Vec<Class>,
    changed: Vec<bool>,
}

impl<'a> Side<'a> {
    fn new(text: &'a str, first_number: usize) -> Self {
        let mut classes = vec![Class::Plain; text.len()];
        for token in tokens(text) {
            classes[token.range.clone()].fill(class(&token, text));
        }
        let lines = text.split_inclusive('\n').scan(0, |at, line| {
            let start = std::mem::replace(at, *at + line.len());
            Some(start..start + line.trim_end_matches(['\n', '\r']).len())
        });
        Self {
            text,
            first_number,
            lines: lines.collect(),
            classes,
            changed: vec![false; text.len()],
        }
    }

    fn texts(&self, ranges: &[Range<usize>]) -> Vec<&'a str> {
        ranges
            .iter()
            .map(|range| &self.text[range.clone()])
            .collect()
    }

    /// The tokens of some lines, and the white space between them, since indentation can be the bug.
    fn words(&self, lines: Range<usize>) -> Vec<Range<usize>> {
        let Range { start, end } = cover(&self.lines[lines]);
        let inner = tokens(&self.text[start..end])
            .flat_map(|token| [start + token.range.start, start + token.range.end]);
        let mut edges: Vec<usize> = [start].into_iter().chain(inner).chain([end]).collect();
        edges.dedup();
        edges.windows(2).map(|two| two[0]..two[1]).collect()
    }

    fn line(&self, line: usize) -> Line<'a> {
        let Range { start: mut at, end } = self.lines[line];
        // A change is one mark, whatever tokens it spans.
        let look = |at: usize| (!self.changed[at]).then_some(self.classes[at]);
        let mut pieces = Vec::new();
        while at < end {
            let next = (at..end)
                .find(|&next| look(next) != look(at) && self.text.is_char_boundary(next))
                .unwrap_or(end);
            pieces.push(Piece {
                text: &self.text[at..next],
                class: self.classes[at],
                changed: self.changed[at],
            });
            at = next;
        }
        Line {
            number: self.first_number + line,
            pieces,
        }
    }
}

fn class(token: &Token<'_>, text: &str) -> Class {
    match token.kind {
        TokenKind::Name if KEYWORDS.split(' ').any(|keyword| keyword == token.text) => {
            Class::Keyword
        }
        TokenKind::Name if text[token.range.end..].starts_with('(') => Class::Call,
        TokenKind::Number => Class::Number,
        TokenKind::String => Class::String,
        TokenKind::Comment => Class::Comment,
        _ => Class::Plain,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Each side's lines, with the changes between `open` and `close`.
    fn shown(buggy: &str, clean: &str, (open, close): (&str, &str)) -> [Vec<String>; 2] {
        let piece = |piece: &Piece| {
            if piece.changed {
                [open, piece.text, close].concat()
            } else {
                piece.text.into()
            }
        };
        let text = |line: &Option<Line>| {
            line.as_ref()
                .map(|line| line.pieces.iter().map(piece).collect())
        };
        let rows = side_by_side(buggy, clean, [1, 1]);
        [
            rows.iter().filter_map(|row| text(&row.buggy)).collect(),
            rows.iter().filter_map(|row| text(&row.clean)).collect(),
        ]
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
            let bare = |text: &str| text.replace(['«', '»'], "");
            assert_eq!(
                shown(&bare(buggy), &bare(clean), ("«", "»")),
                [[buggy], [clean]]
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_two_texts_are_shown_whole(texts in prop::array::uniform2(r#"(\PC|['"\\#\n ]|'''|if|é|è){0,40}"#)) {
            let lines = texts.each_ref().map(|text| text.lines().map(str::to_owned).collect::<Vec<_>>());
            prop_assert_eq!(shown(&texts[0], &texts[1], ("", "")), lines);
        }
    }
}
