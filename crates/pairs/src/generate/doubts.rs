//! The two cases in which accepted programs are often wrong together, so that a majority of them
//! proves little.

use bugsmith_statement::StatementParts;
use bugsmith_syntax::{TokenKind, tokens};

/// Where an input has a number of so many digits, a product or a quotient of it may be rounded.
const DIGITS_PAST_FLOATS: usize = 13;
const INEXACT_WORDS: [&str; 9] = [
    "/", "/=", "float", "sqrt", "log", "log2", "log10", "hypot", "numpy",
];

/// Whether a program computes with numbers of a fixed width, which round or overflow.
pub(super) fn is_inexact(code: &str) -> bool {
    tokens(code).any(|token| {
        let is_float = token.kind == TokenKind::Number && token.text.contains(['.', 'e']);
        is_float || INEXACT_WORDS.contains(&token.text)
    })
}

pub(super) fn is_past_floats(input: &str) -> bool {
    let mut numbers = input.split(|next: char| !next.is_ascii_digit());
    numbers.any(|digits| digits.len() >= DIGITS_PAST_FLOATS)
}

/// Whether a problem asks for the least or the most, and `one` answer gets further than the
/// `other`. A program that overlooks a possibility gives a worse answer, and never a better one.
pub(super) fn is_better(one: &str, other: &str, statement: &StatementParts) -> bool {
    let (Ok(one), Ok(other)) = (one.trim().parse::<u128>(), other.trim().parse::<u128>()) else {
        return false;
    };
    let words: [&str; 3] = if one < other {
        ["minimum", "smallest", "shortest"]
    } else {
        ["maximum", "largest", "longest"]
    };
    // The story ends with what is to be printed.
    let mut sentences = statement.story.iter().rev();
    let wanted = sentences.find(|text| text.to_lowercase().contains("print"));
    wanted.is_some_and(|text| words.iter().any(|word| text.contains(word)))
}
