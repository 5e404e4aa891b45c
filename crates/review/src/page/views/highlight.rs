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
}

/// A program or a part of one, with the look of each byte.
pub(super) struct Listing<'a> {
    pub(super) text: &'a str,
    /// The bytes of each line, without its line break.
    pub(super) lines: Vec<Range<usize>>,
    first_line_number: usize,
    classes: Vec<Class>,
    is_changed: Vec<bool>,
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
        }
    }

    pub(super) fn mark_as_changed(&mut self, bytes: Range<usize>) {
        self.is_changed[bytes].fill(true);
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
            start = end;
        }
        Line {
            number: self.first_line_number + index,
            pieces,
        }
    }

    fn end_of_piece(&self, start: usize, line_end: usize) -> usize {
        (start..line_end)
            .find(|&byte| !self.look_alike(start, byte) && self.text.is_char_boundary(byte))
            .unwrap_or(line_end)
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
