//! Splits a program into its simple statements, headers and closing braces.

use super::table::{Dialect, Table};
use crate::lexer::{Token, TokenKind};

impl Table {
    /// The pieces of `text` that could each stand on a line. A header has its opening brace.
    pub fn statements<'a>(&self, text: &'a str) -> Vec<Vec<Token<'a>>> {
        let code = self.code_tokens(text);
        let mut statements = Vec::new();
        let mut statement: Vec<Token<'a>> = Vec::new();
        let mut open = Vec::new();
        for (place, token) in code.iter().enumerate() {
            statement.push(token.clone());
            match token.text {
                "(" | "[" | "{" => open.push(token.text),
                ")" | "]" | "}" => drop(open.pop()),
                _ => {}
            }

            let next = code.get(place + 1);
            let is_in_block = open.last().is_none_or(|&bracket| bracket == "{");
            let has_ended = if self.is_directive(&statement) {
                next.is_none_or(|next| ends_line(text, token, next))
            } else {
                matches!(token.text, "{" | "}")
                    || next.is_none_or(|next| next.text == "}")
                    || (is_in_block && self.ends_statement(text, token, next))
            };
            if has_ended {
                statements.push(std::mem::take(&mut statement));
            }
        }
        statements
    }

    /// Whether a semicolon may be left out, and so is a matter of layout.
    pub fn has_optional_semicolons(&self) -> bool {
        self.dialect == Dialect::JavaScript
    }

    /// Whether these tokens start a line for the preprocessor.
    pub(super) fn is_directive(&self, tokens: &[Token<'_>]) -> bool {
        self.dialect == Dialect::Cpp && tokens.first().is_some_and(|first| first.text == "#")
    }

    /// Whether a statement ends with `token`, by a semicolon or by a line break in its place.
    pub(super) fn ends_statement(
        &self,
        text: &str,
        token: &Token<'_>,
        next: Option<&Token<'_>>,
    ) -> bool {
        let starts_anew = |next: &Token<'_>| {
            let is_word =
                next.kind != TokenKind::Symbol && !matches!(next.text, "in" | "instanceof");
            (is_word || matches!(next.text, "++" | "--")) && ends_line(text, token, next)
        };
        token.text == ";"
            || (self.has_optional_semicolons()
                && token.ends_value()
                && next.is_some_and(starts_anew))
    }
}

pub(super) fn ends_line(text: &str, token: &Token<'_>, next: &Token<'_>) -> bool {
    token.text != "\\" && text[token.range.end..next.range.start].contains('\n')
}
