//! Splits one program into numbered lines, and each line into pieces that look alike.

use std::ops::Range;

use bugsmith_syntax::{Token, TokenKind, tokens};
use serde::Serialize;

const KEYWORDS: [&str; 35] = [
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue",
    "def", "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import",
    "in", "is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while",
    "with", "yield",
];

#[derive(Debug, Serialize)]
pub(super) struct Line<'a> {
    pub(super) number: usize,
    pub(super) pieces: Vec<Piece<'a>>,
}

/// A run of characters that look alike.
#[derive(Debug, Serialize)]
pub(super) struct Piece<'a> {
    pub(super) text: &'a str,
    class: Class,
    pub(super) changed: bool,
}

/// How a piece is coloured. These are classes in `page.css`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Class {
    Plain,
    Keyword,
    Call,
    Number,
    String,
    Comment,
    /// It has no text, and stands where a prefix ends inside a line.
    InlineCut,
}

/// A program or a part of one, with the look of each byte.
pub(super) struct Listing<'a> {
    pub(super) text: &'a str,
    /// The bytes of each line, without its line break.
    pub(super) lines: Vec<Range<usize>>,
    first_line_number: usize,
    classes: Vec<Class>,
    is_changed: Vec<bool>,
    /// The offsets of the cuts inside lines.
    cuts: Vec<usize>,
}

impl<'a> Listing<'a> {
    pub(super) fn new(text: &'a str, first_line_number: usize) -> Self {
        let mut classes = vec![Class::Plain; text.len()];
        for token in tokens(text) {
            classes[token.range.clone()].fill(class_of(&token, text));
        }
        Self {
            text,
            lines: line_ranges(text),
            first_line_number,
            classes,
            is_changed: vec![false; text.len()],
            cuts: Vec::new(),
        }
    }

    pub(super) fn mark_as_changed(&mut self, bytes: Range<usize>) {
        self.is_changed[bytes].fill(true);
    }

    pub(super) fn mark_cut(&mut self, offset: usize) {
        self.cuts.push(offset);
    }

    /// The line at `index`, which counts from 0.
    pub(super) fn line(&self, index: usize) -> Line<'a> {
        let line = &self.lines[index];
        let mut pieces = Vec::new();
        let mut start = line.start;
        while start < line.end {
            let end = self.end_of_piece(start, line.end);
            pieces.push(Piece {
                text: &self.text[start..end],
                class: self.classes[start],
                changed: self.is_changed[start],
            });
            if self.cuts.contains(&end) {
                pieces.push(Piece {
                    text: "",
                    class: Class::InlineCut,
                    changed: false,
                });
            }
            start = end;
        }
        Line {
            number: self.first_line_number + index,
            pieces,
        }
    }

    fn end_of_piece(&self, start: usize, line_end: usize) -> usize {
        for byte in start + 1..line_end {
            let is_edge = !self.look_alike(start, byte) || self.cuts.contains(&byte);
            if is_edge && self.text.is_char_boundary(byte) {
                return byte;
            }
        }
        line_end
    }

    fn look_alike(&self, byte: usize, other: usize) -> bool {
        if self.is_changed[byte] {
            // A change is one mark, whatever tokens it spans.
            return self.is_changed[other];
        }
        !self.is_changed[other] && self.classes[byte] == self.classes[other]
    }
}

fn line_ranges(text: &str) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let length = line.trim_end_matches(['\n', '\r']).len();
        ranges.push(start..start + length);
        start += line.len();
    }
    ranges
}

fn class_of(token: &Token<'_>, text: &str) -> Class {
    match token.kind {
        TokenKind::Name if KEYWORDS.contains(&token.text) => Class::Keyword,
        TokenKind::Name if text[token.range.end..].starts_with('(') => Class::Call,
        TokenKind::Number => Class::Number,
        TokenKind::String => Class::String,
        TokenKind::Comment => Class::Comment,
        _ => Class::Plain,
    }
}
