//! The two cases in which accepted programs are often wrong together, so that a majority of them
//! proves little.

use bugsmith_records::Language;
use bugsmith_statement::StatementParts;
use bugsmith_syntax::{Syntax, TokenKind};

/// A whole number of so many digits may be rounded itself. So may a product with a small factor,
/// and a product of two.
const DIGITS_ROUNDED: usize = 16;
const DIGITS_OF_ONE_FACTOR: usize = 13;
const DIGITS_OF_TWO_FACTORS: usize = 9;
/// A longer run of digits is a string.
const MOST_DIGITS: usize = 19;
const INEXACT_WORDS: [&str; 9] = [
    "/", "/=", "float", "sqrt", "log", "log2", "log10", "hypot", "numpy",
];

/// Java and C++ divide whole numbers exactly.
const TYPED_INEXACT_WORDS: [&str; 8] = [
    "double",
    "Double",
    "float",
    "nextDouble",
    "sqrt",
    "pow",
    "log",
    "log10",
];

/// Whether a program computes with numbers of a fixed width, which round or overflow.
pub(super) fn is_inexact(language: Language, code: &str) -> bool {
    let words: &[&str] = match language {
        Language::Python => &INEXACT_WORDS,
        Language::Java | Language::Cpp => &TYPED_INEXACT_WORDS,
        // All its plain numbers are floats.
        Language::JavaScript => return true,
    };
    language.tokens(code).any(|token| {
        let is_float = token.kind == TokenKind::Number && token.text.contains(['.', 'e']);
        is_float || words.contains(&token.text)
    })
}

/// Whether an inexact program is likely to be wrong on an `input` that has this `answer`.
pub(super) fn is_past_floats(input: &str, answer: &str) -> bool {
    let has_large =
        count_numbers(input, DIGITS_OF_ONE_FACTOR) + count_numbers(answer, DIGITS_ROUNDED);
    has_large > 0 && !answer.contains('.')
}

/// Whether that is at least possible.
pub(super) fn may_be_past_floats(input: &str, answer: &str) -> bool {
    is_past_floats(input, answer) || count_numbers(input, DIGITS_OF_TWO_FACTORS) > 1
}

fn count_numbers(text: &str, least_digits: usize) -> usize {
    let runs = text.split(|next: char| !next.is_ascii_digit());
    runs.filter(|run| (least_digits..=MOST_DIGITS).contains(&run.len()))
        .count()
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
