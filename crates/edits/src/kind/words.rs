//! The classes of token by which a change is told.

use bugsmith_syntax::{Token, TokenKind};

pub(super) const ORDERINGS: [&str; 4] = ["<", "<=", ">", ">="];
pub(super) const OPERATOR_WORDS: [&str; 5] = ["and", "or", "not", "in", "is"];
const CONSTANT_WORDS: [&str; 6] = ["True", "False", "None", "true", "false", "null"];
pub(super) const KEYWORDS: [&str; 12] = [
    "if", "elif", "else", "for", "while", "break", "continue", "return", "pass", "import", "from",
    "def",
];

pub(super) fn is_operator(token: &Token<'_>) -> bool {
    OPERATOR_WORDS.contains(&token.text)
        || (token.kind == TokenKind::Symbol
            && !token
                .text
                .starts_with(['(', ')', '[', ']', '{', '}', ',', ':', '.', ';']))
}

pub(super) fn is_constant(token: &Token<'_>) -> bool {
    matches!(token.kind, TokenKind::Number | TokenKind::String)
        || CONSTANT_WORDS.contains(&token.text)
}

pub(super) fn is_name(token: &Token<'_>) -> bool {
    token.kind == TokenKind::Name
        && !is_operator(token)
        && !is_constant(token)
        && !KEYWORDS.contains(&token.text)
}
