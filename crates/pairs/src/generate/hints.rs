//! Finds the values that a problem's programs treat specially.

use std::collections::BTreeSet;

use bugsmith_records::{IoTest, Language};
use bugsmith_syntax::{Syntax, TokenKind};
use bugsmith_testgen::Hints;

/// A longer string is a message or a table, and not something to look for in an input.
const MAX_WORD_BYTES: usize = 20;
/// Larger real tests are not worth parsing again, since they are too large to vary.
const MAX_EXAMPLE_BYTES: usize = 2000;

pub(super) fn gather<'a>(
    programs: impl Iterator<Item = (Language, &'a str)>,
    real_tests: &[IoTest],
) -> Hints {
    let mut numbers = BTreeSet::new();
    let mut words = BTreeSet::new();
    for token in programs.flat_map(|(language, program)| language.tokens(program)) {
        if token.kind == TokenKind::Number {
            numbers.extend(token.text.parse::<i128>());
        } else if token.kind == TokenKind::String {
            let word = token.text.trim_matches(['"', '\'']);
            if !word.is_empty() && word.len() <= MAX_WORD_BYTES {
                words.insert(word.to_owned());
                numbers.extend(word.parse::<i128>());
            }
        }
    }

    let mut hints = Hints::default();
    hints.numbers.extend(numbers);
    hints.words.extend(words);
    for test in real_tests {
        if test.input.len() <= MAX_EXAMPLE_BYTES {
            hints.examples.push(test.input.clone());
        }
    }
    hints
}

/// The numbers in a statement's story, in its order. Those below 3 come up often enough by chance.
pub(super) fn named_numbers(story: &[String]) -> Vec<i128> {
    let mut numbers = Vec::new();
    for word in story
        .iter()
        .flat_map(|text| text.split(|next: char| !next.is_ascii_digit()))
    {
        if let Ok(number @ 3..) = word.parse::<i64>().map(i128::from)
            && !numbers.contains(&number)
        {
            numbers.push(number);
        }
    }
    numbers
}
