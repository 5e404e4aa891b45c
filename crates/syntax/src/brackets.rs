//! The brackets that a prefix leaves open, and the suffixes that only close them.

use crate::lexer::{Token, TokenKind, tokens};

/// What closes each bracket that is open at the end of `prefix`, the innermost first.
pub fn closing_brackets(prefix: &str) -> String {
    let mut closing = Vec::new();
    for token in tokens(prefix) {
        match token.text {
            "(" => closing.push(')'),
            "[" => closing.push(']'),
            "{" => closing.push('}'),
            ")" | "]" | "}" => drop(closing.pop()),
            _ => {}
        }
    }
    closing.into_iter().rev().collect()
}

/// Whether a program's `suffix` has code, but none that takes any thought.
pub fn only_closes(suffix: &str) -> bool {
    let mut closes = false;
    for token in tokens(suffix) {
        if token.is_closing() {
            closes = true;
        } else if token.kind != TokenKind::Comment && !matches!(token.text, "\n" | "\\" | ";") {
            return false;
        }
    }
    closes
}

impl Token<'_> {
    /// Whether it is a closing bracket, or the comma that may stand before one.
    pub fn is_closing(&self) -> bool {
        matches!(self.text, ")" | "]" | "}" | ",")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_strings_and_comments_do_not_count() {
        assert_eq!(closing_brackets("f(a[0], {'(': [ # (\n1"), "]})");
        assert_eq!(closing_brackets("f(a))"), "");
        assert!(only_closes(",\n  ]) # done\n"));
        assert!(!only_closes(", ')')"));
        assert!(!only_closes("\n"));
    }
}
