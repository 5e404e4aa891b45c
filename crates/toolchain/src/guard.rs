//! Finds what a sample defines in order to change what its tests mean.

use std::collections::HashSet;

use bugsmith_syntax::braces::{ItemKind, Table};

use crate::Tests;

/// What tests use without naming it.
const IMPLIED: [&str; 3] = ["assert", "__assert_fail", "main"];
/// How the names of our harnesses start.
const RESERVED: &str = "bugsmith";

/// A name of the `tests` to which a `sample` gives a meaning of its own, as a class `Objects` or a
/// macro `assert` would. What its problem's `reference` defines too is no such name.
pub fn hidden_name<'a>(
    table: &Table,
    sample: &'a str,
    tests: &Tests,
    reference: &str,
) -> Option<&'a str> {
    let code = table.code_tokens(sample);
    if let Some(ours) = code.iter().find(|token| token.text.starts_with(RESERVED)) {
        return Some(ours.text);
    }

    let mut used: HashSet<&str> = table.tokens(&tests.code).map(|token| token.text).collect();
    used.extend(IMPLIED);
    // A second definition of what the tests define does not compile.
    for code in [reference, &tests.code] {
        for name in types_and_macros(table, code) {
            used.remove(name);
        }
    }
    types_and_macros(table, sample)
        .into_iter()
        .find(|name| used.contains(name))
}

fn types_and_macros<'a>(table: &Table, code: &'a str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for item in table.items_and_members(code) {
        // In Java, a field hides a class of its name too.
        let is_like_class = table.needs_class() && item.name.starts_with(char::is_uppercase);
        if (item.kind == ItemKind::Class && table.needs_main()) || is_like_class {
            names.push(item.name);
        }
    }
    for words in table.code_tokens(code).windows(3) {
        if words[0].text == "#" && words[1].text == "define" {
            names.push(words[2].text);
        }
    }
    names
}
