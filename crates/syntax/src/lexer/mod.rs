//! Splits Python into tokens, without a parse.
//!
//! The lexer takes any text. It is far faster than building a tree, which matters for millions of
//! submissions.

mod strings;

use std::collections::HashSet;
use std::ops::Range;

use self::strings::{is_string_prefix, is_word};

const FORM_FEED: u8 = 0x0c;

/// What a token is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TokenKind {
    /// An identifier or a keyword.
    Name,
    /// A digit, with the letters, digits and dots that follow it.
    Number,
    /// A string with its prefix and quotes. An f-string is one token, with all that it holds.
    String,
    /// A comment, from its `#` up to the line break.
    Comment,
    /// A line break outside a string, even one within brackets.
    Newline,
    /// An operator or a delimiter.
    Symbol,
}

/// A token of a program.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Token<'a> {
    /// What the token is.
    pub kind: TokenKind,
    /// The token as the program writes it.
    pub text: &'a str,
    /// Where it is in the program.
    pub range: Range<usize>,
}

impl Token<'_> {
    /// Whether it is a string, and no f-string.
    pub fn is_constant_string(&self) -> bool {
        let prefix = self.text.split(['"', '\'']).next().unwrap_or_default();
        self.kind == TokenKind::String && !strings::is_format_prefix(prefix.as_bytes())
    }
}

/// The tokens of `text`, whose lines must end in `\n`. Other white space is passed over.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    Lexer {
        text,
        position: 0,
        malformed_until: 0,
    }
}

/// The identifiers and keywords of `code`.
pub fn names_in(code: &str) -> HashSet<&str> {
    let names = tokens(code).filter(|token| token.kind == TokenKind::Name);
    names.map(|token| token.text).collect()
}

struct Lexer<'a> {
    text: &'a str,
    /// The offset of the first byte that has not been read.
    position: usize,
    /// How far a malformed f-string was read in vain. Up to there, f-strings are read as plain
    /// ones, so that many of them do not each read the rest of the text.
    malformed_until: usize,
}

impl<'a> Iterator for Lexer<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        self.skip_while(is_space);
        let start = self.position;
        let kind = self.read_token()?;
        Some(Token {
            kind,
            text: &self.text[start..self.position],
            range: start..self.position,
        })
    }
}

impl<'a> Lexer<'a> {
    /// Moves past the token that starts here, and returns its kind.
    fn read_token(&mut self) -> Option<TokenKind> {
        let kind = match *self.rest().first()? {
            b'\n' => {
                self.position += 1;
                TokenKind::Newline
            }
            b'#' => {
                self.skip_while(|byte| byte != b'\n');
                TokenKind::Comment
            }
            b'"' | b'\'' => self.read_string(),
            b'0'..=b'9' => {
                self.skip_while(|byte| is_word(byte) || byte == b'.');
                TokenKind::Number
            }
            byte if is_word(byte) => self.read_name_or_prefixed_string(),
            _ => {
                self.position += symbol_length(self.rest());
                TokenKind::Symbol
            }
        };
        Some(kind)
    }

    fn read_name_or_prefixed_string(&mut self) -> TokenKind {
        let start = self.position;
        self.skip_while(is_word);
        let word = &self.text.as_bytes()[start..self.position];

        if !matches!(self.rest(), [b'"' | b'\'', ..]) || !is_string_prefix(word) {
            TokenKind::Name
        } else if strings::is_format_prefix(word) && start >= self.malformed_until {
            self.read_formatted_string()
        } else {
            self.read_string()
        }
    }

    fn read_formatted_string(&mut self) -> TokenKind {
        match strings::formatted_length(self.rest()) {
            Ok(length) => {
                self.position += length;
                TokenKind::String
            }
            Err(malformed) => {
                self.malformed_until = self.position + malformed.bytes_read;
                self.read_string()
            }
        }
    }

    fn read_string(&mut self) -> TokenKind {
        self.position += strings::plain_length(self.rest());
        TokenKind::String
    }

    fn skip_while(&mut self, goes_on: impl Fn(u8) -> bool) {
        let skipped = self.rest().iter().take_while(|&&byte| goes_on(byte));
        self.position += skipped.count();
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }
}

fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | FORM_FEED)
}

/// The length of the operator or delimiter with which `bytes` start.
fn symbol_length(bytes: &[u8]) -> usize {
    match bytes {
        [b'*', b'*', b'=', ..]
        | [b'/', b'/', b'=', ..]
        | [b'<', b'<', b'=', ..]
        | [b'>', b'>', b'=', ..] => 3,
        [b'*', b'*', ..]
        | [b'/', b'/', ..]
        | [b'<', b'<', ..]
        | [b'>', b'>', ..]
        | [b'-', b'>', ..] => 2,
        [first, b'=', ..] if b"+-*/%&|^@<>=!:".contains(first) => 2,
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{Source, Syntax};

    const ANY_TEXT: &str = r#"(\PC|['"\\#\n\r ]|'''|rb|é|f['"]|[{}:(]){0,40}"#;

    /// A pattern for lines whose strings and comments hold each other's delimiters.
    const STRINGS_AND_COMMENTS: &str =
        r##"(x = (1|'#'|"'#"|'\\'#'|r"\\\\"|'''\n#'\n'''|f"\{x\}#")( ?# ['"a#]{0,3})?\n){1,5}"##;

    proptest! {
        #[test]
        fn any_text_is_covered_by_its_tokens(text in ANY_TEXT) {
            let joined: String = tokens(&text).map(|token| token.text).collect();
            prop_assert_eq!(joined.replace([' ', '\r'], ""), text.replace([' ', '\r'], ""));
            prop_assert!(bugsmith_records::Language::Python.without_comments(&text).len() <= text.len());
        }

        #[test]
        fn comments_are_where_tree_sitter_finds_them(text in STRINGS_AND_COMMENTS) {
            let source = Source::parse(&text);
            let theirs: Vec<_> = source
                .nodes()
                .filter(|node| node.kind() == "comment")
                .map(|node| node.byte_range())
                .collect();
            let ours: Vec<_> = tokens(&text)
                .filter(|token| token.kind == TokenKind::Comment)
                .map(|token| token.range)
                .collect();
            prop_assert_eq!(ours, theirs);
        }
    }
}
