//! Splits one program into numbered lines, and each line into pieces that look alike.

use std::ops::Range;

use bugsmith_records::Language;
use bugsmith_syntax::{Syntax, Token, TokenKind};
use serde::Serialize;

const PYTHON_KEYWORDS: [&str; 35] = [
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
    pub(super) language: Language,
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
    pub(super) fn new(language: Language, text: &'a str, first_line_number: usize) -> Self {
        let mut classes = vec![Class::Plain; text.len()];
        let mut previous = "";
        for token in language.tokens(text) {
            let class = if is_keyword(language, previous, token.text) {
                Class::Keyword
            } else {
                class_of(&token, text)
            };
            classes[token.range].fill(class);
            previous = token.text;
        }
        Self {
            language,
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

/// Whether `word` is coloured as a keyword when it follows the token `previous`.
fn is_keyword(language: Language, previous: &str, word: &str) -> bool {
    let Some(table) = language.table() else {
        return PYTHON_KEYWORDS.contains(&word);
    };
    let is_directive = language == Language::Cpp && (word == "#" || previous == "#");
    // A member may have a keyword's name, as in `seen.delete(x)`.
    let is_member = previous == ".";
    is_directive || (!is_member && table.keywords.split(' ').any(|keyword| keyword == word))
}

fn class_of(token: &Token<'_>, text: &str) -> Class {
    match token.kind {
        TokenKind::Name if text[token.range.end..].starts_with('(') => Class::Call,
        TokenKind::Number => Class::Number,
        TokenKind::String => Class::String,
        TokenKind::Comment => Class::Comment,
        _ => Class::Plain,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pieces of `text` that have this class.
    fn pieces(language: Language, text: &str, class: Class) -> Vec<&str> {
        let listing = Listing::new(language, text, 1);
        let all = (0..listing.lines.len()).flat_map(|index| listing.line(index).pieces);
        all.filter(|piece| piece.class == class)
            .map(|piece| piece.text)
            .collect()
    }

    #[test]
    fn each_language_has_its_own_keywords() {
        for (language, text, expected) in [
            (Language::Python, "def f(new): pass", ["def", "pass"]),
            (Language::Java, "int def = new A(pass);", ["int", "new"]),
            (
                Language::JavaScript,
                "let a = b.delete(...new Set())",
                ["let", "new"],
            ),
            (
                Language::Cpp,
                "#include<map>\nauto is = 1;",
                ["#include", "auto"],
            ),
        ] {
            assert_eq!(pieces(language, text, Class::Keyword), expected);
        }
    }

    #[test]
    fn two_slashes_start_a_comment_except_in_python() {
        let text = "a // b # c";
        assert_eq!(pieces(Language::Python, text, Class::Comment), ["# c"]);
        assert_eq!(pieces(Language::Java, text, Class::Comment), ["// b # c"]);
    }

    #[test]
    fn comments_and_strings_go_on_over_lines() {
        let text = "/* it's\nif */ f(`a\n// b`, /'/)";
        let language = Language::JavaScript;
        assert_eq!(pieces(language, text, Class::Comment), ["/* it's", "if */"]);
        assert_eq!(
            pieces(language, text, Class::String),
            ["`a", "// b`", "/'/"]
        );
    }
}
