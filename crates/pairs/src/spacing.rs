//! Which white space makes two programs differ.

use bugsmith_records::Language;
use bugsmith_syntax::{Syntax, TokenKind};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Spacing {
    /// As in the paper.
    NeverCounts,
    /// `" Eve"` is not `"Eve"`.
    CountsInStrings(Language),
}

impl Spacing {
    /// `code` without the white space that does not count. Its line breaks stay.
    pub(crate) fn visible(self, code: &str) -> String {
        let mut visible = String::with_capacity(code.len());
        let mut copied = 0;
        if let Self::CountsInStrings(language) = self {
            for string in language
                .tokens(code)
                .filter(|token| token.kind == TokenKind::String)
            {
                visible.extend(without_spaces(&code[copied..string.range.start]));
                visible += string.text;
                copied = string.range.end;
            }
        }
        visible.extend(without_spaces(&code[copied..]));
        visible
    }

    pub(crate) fn visible_lines(self, code: &str) -> Vec<String> {
        // A last line of white space alone is a line too.
        let mut lines = Vec::from_iter(self.visible(code).lines().map(str::to_owned));
        lines.resize(code.lines().count(), String::new());
        lines
    }
}

fn without_spaces(code: &str) -> impl Iterator<Item = char> {
    code.chars()
        .filter(|&next| next == '\n' || !next.is_whitespace())
}
