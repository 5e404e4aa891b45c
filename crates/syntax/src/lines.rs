//! Finds a program's lines, and the line breaks at which it can be cut.

use std::borrow::Cow;

use crate::Syntax;
use crate::lexer::TokenKind;

/// A docstring is no value whose blank lines must stay. CRLF and CR end a line too.
pub(crate) fn without_blank_lines(text: &str, language: impl Syntax) -> String {
    let text = with_unix_line_breaks(text);
    let mut strings = language
        .code_tokens(&text)
        .into_iter()
        .filter(|token| token.kind == TokenKind::String)
        .peekable();

    let mut lines = Vec::new();
    let mut line_start = 0;
    for line in text.split('\n') {
        while strings
            .next_if(|string| string.range.end <= line_start)
            .is_some()
        {}
        let is_in_string = strings
            .peek()
            .is_some_and(|string| string.range.start < line_start);
        if is_in_string || !line.trim().is_empty() {
            lines.push(line);
        }
        line_start += line.len() + 1;
    }
    lines.join("\n")
}

pub(crate) fn with_unix_line_breaks(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        Cow::Owned(text.replace("\r\n", "\n").replace('\r', "\n"))
    } else {
        Cow::Borrowed(text)
    }
}

/// The offsets of the line breaks at or after `from`.
pub fn line_ends(text: &str, from: usize) -> impl Iterator<Item = usize> + '_ {
    text.bytes()
        .enumerate()
        .skip(from)
        .filter(|&(_, byte)| byte == b'\n')
        .map(|(offset, _)| offset)
}

/// The offset at which a line starts, or the end of a `text` that is shorter. Lines count from 1.
pub fn line_start(text: &str, line: usize) -> usize {
    let lines_before = text.split_inclusive('\n').take(line.saturating_sub(1));
    lines_before.map(str::len).sum()
}

/// The line and the column, in characters, of `offset`. Both count from 1.
pub fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = &text[..text.floor_char_boundary(offset)];
    let line_start = match before.rfind('\n') {
        Some(line_break) => line_break + 1,
        None => 0,
    };

    let line = before.matches('\n').count() + 1;
    let column = before[line_start..].chars().count() + 1;
    (line, column)
}

#[cfg(test)]
mod tests {
    use bugsmith_records::Language::Python;

    use super::*;

    #[test]
    fn blank_lines_go_and_trailing_spaces_stay() {
        assert_eq!(
            Python.without_blank_lines("\na = 1  \r\n \t\r\n\nb\n"),
            "a = 1  \nb"
        );
    }

    #[test]
    fn blank_lines_stay_in_a_value_and_go_from_a_docstring() {
        assert_eq!(
            Python.without_blank_lines("'''a\n\nb'''\n\nc = g(\n\n'''d\r\n\r\n \n''')\n\n"),
            "'''a\nb'''\nc = g(\n'''d\n\n \n''')"
        );
    }

    #[test]
    fn columns_count_characters() {
        assert_eq!(line_and_column("a\né+b", 4), (2, 2));
    }
}
