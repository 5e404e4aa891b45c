//! The languages whose blocks have braces: Java, JavaScript and C++.
//!
//! All that differs between them is in a [`Table`]. The rest of this module is the same for each.

mod checks;
mod items;
mod lexer;
mod statements;
mod steps;
mod table;
#[cfg(test)]
mod tests;
mod variables;

pub use checks::{CheckMarks, MarkedTests};
pub use items::{Item, ItemKind};
pub use table::{CPP, JAVA, JAVASCRIPT, Table};
pub(crate) use variables::{bound_names, variable_swaps};

/// The first of the `phrases` that `code` has. Each is some tokens with spaces between them.
pub fn first_phrase(table: &Table, code: &str, phrases: &[&'static str]) -> Option<&'static str> {
    let words = Vec::from_iter(table.code_tokens(code).into_iter().map(|token| token.text));
    phrases.iter().copied().find(|phrase| {
        let wanted = Vec::from_iter(phrase.split(' '));
        words.windows(wanted.len()).any(|window| window == wanted)
    })
}

/// `text` with each of the `insertions` at its offset. Those at one offset keep their order.
fn with_insertions(text: &str, mut insertions: Vec<(usize, String)>) -> String {
    insertions.sort_by_key(|&(offset, _)| offset);
    let mut result = String::new();
    let mut copied = 0;
    for (offset, insertion) in insertions {
        result += &text[copied..offset];
        result += &insertion;
        copied = offset;
    }
    result + &text[copied..]
}
