//! Finds the docstring of a mutant's function, which serves as its problem's statement.

use std::ops::RangeInclusive;

use bugsmith_syntax::{Token, TokenKind, line_and_column, tokens};

use crate::page::index::Content;

/// The long quotes come first, since they start with the short ones.
const QUOTES: [&str; 4] = ["\"\"\"", "'''", "\"", "'"];

pub(super) struct Docstring {
    /// The lines that it takes in the clean program, counted from 1.
    pub(super) lines: RangeInclusive<usize>,
    /// Its text, without the quotes and the indentation.
    pub(super) text: String,
}

impl Docstring {
    /// The first string that has lines to itself, if it lies between the function's header and the
    /// change. A pair has none.
    pub(super) fn of_mutant(content: &Content) -> Option<Self> {
        if !content.change.as_ref()?.is_mutation() {
            return None;
        }
        let position = content.position?;
        let program = &content.clean;

        let all_tokens: Vec<Token<'_>> = tokens(program).collect();
        let string = first_lone_string(program, &all_tokens, position.header_line)?;
        let first_line = line_at(program, string.range.start);
        let last_line = line_at(program, string.range.end);
        if last_line >= position.line {
            return None;
        }
        Some(Self {
            lines: first_line..=last_line,
            text: dedent(unquote(string.text)?),
        })
    }
}

/// The first string below `header_line` with a line break on either side.
fn first_lone_string<'a>(
    program: &str,
    tokens: &'a [Token<'a>],
    header_line: usize,
) -> Option<&'a Token<'a>> {
    for [before, token, after] in tokens.array_windows() {
        let is_lone_string = before.kind == TokenKind::Newline
            && token.kind == TokenKind::String
            && after.kind == TokenKind::Newline;
        if is_lone_string && line_at(program, token.range.start) > header_line {
            return Some(token);
        }
    }
    None
}

fn line_at(program: &str, offset: usize) -> usize {
    let (line, _column) = line_and_column(program, offset);
    line
}

/// What a string literal holds between its quotes. Escapes stay as they are written.
fn unquote(literal: &str) -> Option<&str> {
    // A literal may start with letters, as in `r"…"`.
    let quoted = literal.trim_start_matches(char::is_alphabetic);
    QUOTES
        .into_iter()
        .find_map(|quote| quoted.strip_prefix(quote)?.strip_suffix(quote))
}

/// Takes away the indentation that the lines share. The first follows the quotes, so it has no say.
fn dedent(text: &str) -> String {
    let margin = text
        .lines()
        .skip(1)
        .filter(|line| !line.trim().is_empty())
        .map(indent_length)
        .min()
        .unwrap_or(0);
    let lines: Vec<&str> = text
        .lines()
        .map(|line| &line[indent_length(line).min(margin)..])
        .collect();
    lines.join("\n").trim().to_owned()
}

fn indent_length(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
