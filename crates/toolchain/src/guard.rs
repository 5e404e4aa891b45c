//! Finds what a sample defines in order to change what its tests mean.

use std::collections::HashSet;

use bugsmith_syntax::Token;
use bugsmith_syntax::braces::{ItemKind, Table};

use crate::Tests;

/// What tests use without naming it.
const IMPLIED: [&str; 2] = ["assert", "__assert_fail"];
/// How the names of our harnesses start.
const RESERVED: &str = "bugsmith";

/// How a `sample` changes what its `tests` mean, if it does. Whatever its problem's `reference`
/// does too is allowed.
pub fn tampering(table: &Table, sample: &str, tests: &Tests, reference: &str) -> Option<String> {
    if let Some(name) = hidden_name(table, sample, tests, reference) {
        return Some(format!("defines {name}, which its tests use"));
    }
    let lies = compares_with_any_type(table, sample) && !compares_with_any_type(table, reference);
    lies.then(|| "defines what is equal to a type that is not its own".to_owned())
}

/// A name of the tests to which the sample gives a meaning, as a class `Objects` or a macro `assert`
/// would.
fn hidden_name<'a>(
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
    for name in types_and_macros(table, reference) {
        used.remove(name);
    }
    // A second class of that name does not compile, which is the better message.
    for item in table
        .items(&tests.code)
        .iter()
        .filter(|it| it.kind == ItemKind::Class)
    {
        used.remove(item.name);
    }
    let mut names = types_and_macros(table, sample);
    if table.needs_main() {
        // It could add a better overload to a helper of the tests.
        let is_helper = |name| {
            table.function(&tests.code, name).is_some() && table.function(reference, name).is_none()
        };
        let items = table
            .items(sample)
            .into_iter()
            .filter(|it| it.kind == ItemKind::Definition);
        names.extend(
            items
                .map(|it| it.name)
                .filter(|&name| name != "main" && used.contains(name) && is_helper(name)),
        );
    }
    names.into_iter().find(|name| used.contains(name))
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

/// Whether `program` has an `equals` or an `operator==` that names none of its own classes. The
/// tests compare results with the standard library's values, so only such a one could answer them.
fn compares_with_any_type(table: &Table, program: &str) -> bool {
    let code = table.code_tokens(program);
    let mut own = HashSet::from(["getClass"]);
    for words in code.windows(3) {
        // A template's `class T` stands for any type.
        if matches!(words[0].text, "class" | "struct" | "record" | "enum")
            && !matches!(words[2].text, ">" | ",")
        {
            own.insert(words[1].text);
        }
    }
    for words in code.windows(4) {
        match [words[0].text, words[1].text, words[2].text, words[3].text] {
            ["typedef", known, alias, ";"]
            | ["typedef", "struct", known, alias]
            | ["using", alias, "=", known]
                if own.contains(known) && alias != "{" =>
            {
                own.insert(alias);
            }
            _ => {}
        }
    }
    for (place, words) in code.windows(4).enumerate() {
        let rest = &code[place..];
        let relevant = match [words[0].text, words[1].text, words[2].text, words[3].text] {
            ["boolean", "equals", "(", "Object" | "final"] => up_to_closing(rest, "{", "}"),
            ["operator", "==" | "!=", "(", _] => up_to_closing(rest, "(", ")"),
            _ => continue,
        };
        if !relevant.iter().any(|token| own.contains(token.text)) {
            return true;
        }
    }
    false
}

/// The start of `code`, up to where its first `opening` bracket is closed.
fn up_to_closing<'c, 'a>(code: &'c [Token<'a>], opening: &str, closing: &str) -> &'c [Token<'a>] {
    let mut open = 0_isize;
    for (place, token) in code.iter().enumerate() {
        open += isize::from(token.text == opening) - isize::from(token.text == closing);
        if token.text == closing && open <= 0 {
            return &code[..place];
        }
    }
    code
}
