//! Strips a program of its comments and blank lines.

use crate::Syntax;
use crate::lexer::TokenKind;
use crate::lines::with_unix_line_breaks;

/// A comment that has code after it in its line stays.
pub(crate) fn without_comments(text: &str, language: impl Syntax) -> String {
    let text = with_unix_line_breaks(text);
    let mut stripped = String::with_capacity(text.len());

    // This runs from the start of the current line to the end of its last token of code.
    let mut code = 0..0;
    for token in language.tokens(&text) {
        match token.kind {
            TokenKind::Name | TokenKind::Number | TokenKind::String | TokenKind::Symbol => {
                code.end = token.range.end;
            }
            TokenKind::Comment => {}
            TokenKind::Newline => {
                push_line(&mut stripped, &text[code]);
                code = token.range.end..token.range.end;
            }
        }
    }
    push_line(&mut stripped, &text[code]);
    stripped
}

/// Adds `line` on a line of its own, unless it is empty.
fn push_line(text: &mut String, line: &str) {
    if line.is_empty() {
        return;
    }
    if !text.is_empty() {
        text.push('\n');
    }
    text.push_str(line);
}

#[cfg(test)]
mod tests {
    use bugsmith_records::Language::Python;

    use super::*;

    #[test]
    fn comments_and_blank_lines_go_but_not_from_strings() {
        let text =
            "# top\r\na = '#' # it's\r\n\r\n  \nif a:\n  # why\n  b = r'''\\'''\n\n# kept '''  \n";
        assert_eq!(
            Python.without_comments(text),
            "a = '#'\nif a:\n  b = r'''\\'''\n\n# kept '''"
        );
    }
}
