//! Puts a reply's definitions in the places of those that it was given.

use std::collections::{HashMap, HashSet};

use bugsmith_syntax::braces::{Item, ItemKind, Table};

/// A statement that names one of these tries the solution out, or offers it to other files.
const TRIAL_WORDS: [&str; 5] = ["console", "module", "export", "assert", "require"];

/// `given` with the definitions of `code`, and with the imports and helpers that a model often
/// leaves out. It is `None` if the two have no function in common.
///
/// Beside a tested `function`, the reply's own `main` and calls are left out.
pub(super) fn merged(
    table: &Table,
    given: &str,
    code: &str,
    function: Option<&str>,
) -> Option<String> {
    let old = Outline::of(table, given, function.unwrap_or("main"));
    let mut new = Outline::of(table, code, function.unwrap_or("main"));
    if let Some(function) = function {
        new.leave_out_trials(table, code, function);
    }

    // What is new goes before the next definition that is not, as it does in the reply.
    let known: HashSet<&str> = old
        .definitions
        .iter()
        .map(|item| item.name)
        .filter(|name| !name.is_empty())
        .collect();
    let mut replacements: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut waiting = Vec::new();
    let mut last_known = None;
    for item in &new.definitions {
        waiting.push(&code[item.range.clone()]);
        if known.contains(item.name) {
            replacements
                .entry(item.name)
                .or_default()
                .append(&mut waiting);
            last_known = Some(item.name);
        }
    }
    replacements
        .entry(last_known?)
        .or_default()
        .append(&mut waiting);

    let mut program = String::new();
    for import in new.imports.iter().map(|item| &code[item.range.clone()]) {
        if !old
            .imports
            .iter()
            .any(|item| same_code(&given[item.range.clone()], import))
            && !import.starts_with("package")
        {
            program += &format!("{import}\n");
        }
    }
    let mut copied = 0;
    let mut is_cut_off = new.definitions.iter().any(|item| !item.is_closed);
    for item in &old.definitions {
        match replacements.get_mut(item.name) {
            Some(texts) => {
                program += &given[copied..item.range.start];
                program += &std::mem::take(texts).join("\n");
                copied = item.range.end;
            }
            None => is_cut_off |= !item.is_closed,
        }
    }
    program += &given[copied..];
    if !is_cut_off {
        program += &"\n}".repeat(table.open_braces(&program).max(0).cast_unsigned());
    }
    for class in &new.other_classes {
        if !old.other_classes.iter().any(|item| item.name == class.name) {
            program += &format!("\n{}", &code[class.range.clone()]);
        }
    }
    Some(program)
}

fn same_code(one: &str, other: &str) -> bool {
    one.replace(' ', "") == other.replace(' ', "")
}

/// What a text defines beside a function.
#[derive(Default)]
struct Outline<'a> {
    imports: Vec<Item<'a>>,
    /// All that stands in its class, or else at the top.
    definitions: Vec<Item<'a>>,
    /// The classes beside its class.
    other_classes: Vec<Item<'a>>,
}

impl<'a> Outline<'a> {
    fn of(table: &Table, text: &'a str, function: &str) -> Self {
        let mut outline = Self::default();
        let mut rest = Vec::new();
        for item in table.items(text) {
            let members = table.members(text, &item);
            if item.kind == ItemKind::Import {
                outline.imports.push(item);
            } else if table.needs_class() && members.iter().any(|member| member.name == function) {
                outline.definitions = members;
            } else if &text[item.range.clone()] != "}" {
                rest.push(item);
            }
        }
        if outline.definitions.is_empty() {
            outline.definitions = rest;
        } else {
            rest.retain(|item| item.kind == ItemKind::Class);
            outline.other_classes = rest;
        }
        outline
    }

    fn leave_out_trials(&mut self, table: &Table, text: &str, function: &str) {
        let words_of = |item: &Item<'_>| -> HashSet<&str> {
            table
                .tokens(&text[item.range.clone()])
                .map(|token| token.text)
                .collect()
        };
        // The tested function needs what it names, and what that names.
        let mut needed = HashSet::from([function]);
        let mut unread = Vec::from_iter(self.definitions.iter().chain(&self.other_classes));
        while let Some(place) = unread.iter().position(|item| needed.contains(item.name)) {
            needed.extend(words_of(unread.swap_remove(place)));
        }

        let is_trial = |item: &Item<'_>| {
            let words = words_of(item);
            let tries = words.contains(function)
                || words.contains("main")
                || TRIAL_WORDS.iter().any(|word| words.contains(word));
            let takes_apart = item.kind == ItemKind::Definition && item.name.is_empty();
            tries && !needed.contains(item.name) && !takes_apart
        };
        self.definitions.retain(|item| !is_trial(item));
        self.other_classes.retain(|item| !is_trial(item));
    }
}
