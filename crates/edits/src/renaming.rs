//! Gives renamed variables their old names, so that statements of two programs can be mixed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use bugsmith_syntax::Syntax;

use crate::program::Program;

/// A name of the new program, and one of the old program in whose place it stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Renamed<'a> {
    new: &'a str,
    old: &'a str,
}

pub(crate) fn undo<'a>(old: &Program<'a>, new: &Program<'a>) -> Option<String> {
    let candidates = candidates(old, new);
    if candidates.is_empty() {
        return None;
    }

    // `max` for `min` is a fix, and no new name of a variable.
    let old_variables = old.language.parse(old.text).bound_names();
    let new_variables = new.language.parse(new.text).bound_names();
    let mut old_names: HashMap<&str, &str> = HashMap::new();
    let mut taken = HashSet::new();
    for Renamed { new, old } in candidates {
        let are_variables = old_variables.contains(old) && new_variables.contains(new);
        if are_variables && !old_names.contains_key(new) && taken.insert(old) {
            old_names.insert(new, old);
        }
    }
    if old_names.is_empty() {
        return None;
    }

    let mut text = String::new();
    let mut copied = 0;
    let mut previous = "";
    for token in new.language.tokens(new.text) {
        if let Some(old_name) = old_names.get(token.text).filter(|_| previous != ".") {
            text += &new.text[copied..token.range.start];
            text += old_name;
            copied = token.range.end;
        }
        previous = token.text;
    }
    Some(text + &new.text[copied..])
}

/// The names that only one program has, paired by their places. The most frequent come first.
fn candidates<'a>(old: &Program<'a>, new: &Program<'a>) -> Vec<Renamed<'a>> {
    let (old_names, new_names) = (
        old.language.names_in(old.text),
        new.language.names_in(new.text),
    );
    let mut counts: BTreeMap<Renamed<'a>, usize> = BTreeMap::new();
    for edit in old.edits_to(new) {
        let Some(changed) = edit.new.filter(|_| edit.takes_out) else {
            continue;
        };
        for (before, after) in old.statements[edit.at].words.iter().zip(&changed.words) {
            if let (Some(&old), Some(&new)) = (old_names.get(&**before), new_names.get(&**after))
                && !new_names.contains(old)
                && !old_names.contains(new)
            {
                *counts.entry(Renamed { new, old }).or_default() += 1;
            }
        }
    }
    let mut candidates = Vec::from_iter(counts.keys().copied());
    candidates.sort_by_key(|renamed| Reverse(counts[renamed]));
    candidates
}

#[cfg(test)]
mod tests {
    use bugsmith_records::Language;

    use super::*;

    fn undone(old: &str, new: &str) -> Option<String> {
        undo(
            &Program::read(Language::Python, old),
            &Program::read(Language::Python, new),
        )
    }

    #[test]
    fn a_variable_gets_its_old_name_and_a_fix_stays() {
        assert_eq!(
            undone(
                "t = min(a)\nprint(t - 1)",
                "top = max(a)\nprint(top + a.top)"
            )
            .as_deref(),
            Some("t = max(a)\nprint(t + a.top)")
        );
    }

    #[test]
    fn another_of_the_programs_variables_is_no_renaming() {
        assert_eq!(undone("a, b = c\nprint(a)", "a, b = c\nprint(b)"), None);
    }
}
