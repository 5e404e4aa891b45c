//! The brackets that a prefix leaves open, and the suffixes that only close them.

use crate::Syntax;
use crate::lexer::{Token, TokenKind};

pub(crate) fn closing_brackets(prefix: &str, language: impl Syntax) -> String {
    let mut closing = Vec::new();
    let mut last = "";
    for token in language.code_tokens(prefix) {
        match token.text {
            "(" => closing.push(')'),
            "[" => closing.push(']'),
            "{" => closing.push('}'),
            ")" | "]" | "}" => drop(closing.pop()),
            _ => {}
        }
        last = token.text;
    }

    let closing: String = closing.into_iter().rev().collect();
    if language.table().is_some() && !matches!(last, ";" | "{" | "}") {
        // The open statement must end before its block does.
        return closing.replacen('}', ";}", 1);
    }
    closing
}

pub(crate) fn only_closes(suffix: &str, language: impl Syntax) -> bool {
    let mut closes = false;
    for token in language.tokens(suffix) {
        if token.is_closing() {
            closes = true;
        } else if token.kind != TokenKind::Comment && !matches!(token.text, "\n" | "\\") {
            return false;
        }
    }
    closes
}

impl Token<'_> {
    /// Whether it is a closing bracket, or the comma or semicolon that may stand beside one.
    pub fn is_closing(&self) -> bool {
        matches!(self.text, ")" | "]" | "}" | "," | ";")
    }
}

#[cfg(test)]
mod tests {
    use bugsmith_records::Language::Python;

    use super::*;

    #[test]
    fn brackets_in_strings_and_comments_do_not_count() {
        assert_eq!(Python.closing_brackets("f(a[0], {'(': [ # (\n1"), "]})");
        assert_eq!(Python.closing_brackets("f(a))"), "");
        assert!(Python.only_closes(",\n  ]) # done\n"));
        assert!(!Python.only_closes(", ')')"));
        assert!(!Python.only_closes("\n"));
    }
}
