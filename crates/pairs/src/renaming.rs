//! Whether two prefixes differ only in the names that their author chose.

use std::collections::HashMap;

use bugsmith_syntax::{Syntax, Token, TokenKind};

use crate::cut::CutPair;

/// Whether one renaming of the author's own names, the same throughout, turns one prefix into the
/// other. `min` for `max`, or one attribute for another, is a real change.
pub(crate) fn is_renaming(cut: &CutPair) -> bool {
    let buggy_tokens: Vec<Token<'_>> = cut.language.tokens(cut.rejected.prefix()).collect();
    let clean_tokens: Vec<Token<'_>> = cut.language.tokens(cut.accepted.prefix()).collect();
    // This cheap check spares most pairs the parsing below.
    if !differ_only_in_names(&buggy_tokens, &clean_tokens) {
        return false;
    }

    let buggy_own_names = cut.language.parse(&cut.rejected.code).bound_names();
    let clean_own_names = cut.language.parse(&cut.accepted.code).bound_names();
    let mut renaming = Renaming::default();
    let mut previous = "";
    for (buggy, clean) in buggy_tokens.iter().zip(&clean_tokens) {
        let is_same = buggy.text == clean.text;
        let is_attribute = previous == ".";
        let fits = if is_attribute {
            is_same
        } else {
            let may_differ =
                buggy_own_names.contains(buggy.text) && clean_own_names.contains(clean.text);
            (is_same || may_differ) && renaming.add(buggy.text, clean.text)
        };
        if !fits {
            return false;
        }
        previous = buggy.text;
    }
    true
}

fn differ_only_in_names(buggy: &[Token<'_>], clean: &[Token<'_>]) -> bool {
    if buggy.len() != clean.len() {
        return false;
    }
    buggy.iter().zip(clean).all(|(buggy, clean)| {
        let are_names = buggy.kind == TokenKind::Name && clean.kind == TokenKind::Name;
        are_names || buggy.text == clean.text
    })
}

/// Matches the names of one prefix to those of the other, one to one.
#[derive(Default)]
struct Renaming<'a> {
    to_clean: HashMap<&'a str, &'a str>,
    to_buggy: HashMap<&'a str, &'a str>,
}

impl<'a> Renaming<'a> {
    /// Matches two names, and returns whether that agrees with the earlier matches.
    fn add(&mut self, buggy: &'a str, clean: &'a str) -> bool {
        let matched_clean = *self.to_clean.entry(buggy).or_insert(clean);
        let matched_buggy = *self.to_buggy.entry(clean).or_insert(buggy);
        matched_clean == clean && matched_buggy == buggy
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cut::CutPlace;
    use crate::spacing::Spacing;

    fn renames(buggy: &str, clean: &str) -> bool {
        let rejected = format!("{buggy}\npass");
        let accepted = format!("{clean}\npass");
        is_renaming(&CutPair::new(
            bugsmith_records::Language::Python,
            &rejected,
            &accepted,
            CutPlace::Half,
            Spacing::NeverCounts,
        ))
    }

    #[test]
    fn only_a_consistent_change_of_bound_names_is_a_renaming() {
        let subtraction = "a, b = f(); print(a - b)";
        assert!(renames(subtraction, "x, y = f(); print(x - y)"));
        assert!(renames("sum = 0", "total = 0"));
        assert!(!renames(subtraction, "a, b = f(); print(b - a)"));
        assert!(!renames("N = f(); print(n)", "n = f(); print(n)"));
        assert!(!renames("a = min(b)", "a = max(b)"));
        assert!(!renames("upper = s.upper()", "lower = s.lower()"));
    }
}
