//! The names that the author changed between the rejected program and the accepted one.

use std::collections::{BTreeMap, BTreeSet};

use bugsmith_records::Language;
use bugsmith_syntax::{Syntax, Token, TokenKind};

use crate::cut::{CutPair, CutProgram};

/// The rejected program's name for each of the accepted one's, where the two differ.
pub(super) struct Spelling<'a> {
    language: Language,
    changed: BTreeMap<&'a str, &'a str>,
}

impl<'a> Spelling<'a> {
    /// A name that is changed throughout the prefixes counts too, whatever the suffixes do with it.
    /// A completion could go on with either spelling.
    pub(super) fn of(cut: &'a CutPair) -> Self {
        let language = cut.language;
        let rejected = &cut.rejected.code;
        let accepted = &cut.accepted.code;
        let mut changed = changed_throughout(language, rejected, accepted);
        for (new, old) in changed_throughout(language, cut.rejected.prefix(), cut.accepted.prefix())
        {
            if !changed.values().any(|taken| *taken == old) {
                changed.entry(new).or_insert(old);
            }
        }
        if changed.is_empty() {
            return Self { language, changed };
        }

        let rejected_own = language.parse(rejected).bound_names();
        let accepted_own = language.parse(accepted).bound_names();
        changed.retain(|new, old| {
            accepted_own.contains(new)
                && rejected_own.contains(old)
                && can_change(language, accepted, new)
        });

        // The old name must be free in the accepted program, or be set free as in a swap.
        loop {
            let before = changed.clone();
            changed.retain(|_, old| before.contains_key(old) || !mentions(language, accepted, old));
            if changed.len() == before.len() {
                return Self { language, changed };
            }
        }
    }

    /// The accepted program with the rejected one's names.
    pub(super) fn respell(&self, accepted: &str) -> String {
        let language = self.language;
        let mut respelt = String::with_capacity(accepted.len());
        let mut copied = 0;
        for token in own_names(language, accepted) {
            if let Some(old) = self.changed.get(token.text) {
                respelt += &accepted[copied..token.range.start];
                respelt += old;
                copied = token.range.end;
            }
        }
        respelt + &accepted[copied..]
    }

    /// Whether a changed name is on both sides of the accepted program's cut.
    pub(super) fn differs_across(&self, accepted: &CutProgram) -> bool {
        let language = self.language;
        let mut names = self.changed.keys();
        names.any(|name| {
            mentions(language, accepted.prefix(), name)
                && mentions(language, accepted.suffix(), name)
        })
    }
}

/// The old name for each new one that replaces it wherever the two texts match. A name that is
/// changed only in some places may be the bug itself.
fn changed_throughout<'a>(
    language: Language,
    rejected: &'a str,
    accepted: &'a str,
) -> BTreeMap<&'a str, &'a str> {
    let matches = matching_names(language, rejected, accepted);
    let mut changed = BTreeMap::new();
    for &(old, new) in matches.iter().filter(|(old, new)| old != new) {
        let rivals = matches
            .iter()
            .filter(|other| other.0 == old || other.1 == new);
        if rivals.count() == 1 {
            changed.insert(new, old);
        }
    }
    changed
}

/// Each rejected name with an accepted name that stands in its place.
fn matching_names<'a>(
    language: Language,
    rejected: &'a str,
    accepted: &'a str,
) -> BTreeSet<(&'a str, &'a str)> {
    let rejected = Shape::of(language, rejected);
    let accepted = Shape::of(language, accepted);
    let mut matches = BTreeSet::new();
    for operation in bugsmith_diffs::changes(&rejected.texts, &accepted.texts, None) {
        let (_, old_range, new_range) = operation.as_tag_tuple();
        if old_range.len() != new_range.len() {
            continue;
        }
        for (old, new) in old_range.zip(new_range) {
            if let (Some(old), Some(new)) = (rejected.names[old], accepted.names[new]) {
                matches.insert((old, new));
            }
        }
    }
    matches
}

/// A program's tokens.
struct Shape<'a> {
    texts: Vec<&'a str>,
    /// For each token, its text if it is a name and no attribute.
    names: Vec<Option<&'a str>>,
}

impl<'a> Shape<'a> {
    fn of(language: Language, code: &'a str) -> Self {
        let mut shape = Self {
            texts: Vec::new(),
            names: Vec::new(),
        };
        for token in language.tokens(code) {
            let is_name = token.kind == TokenKind::Name && shape.texts.last() != Some(&".");
            shape.names.push(is_name.then_some(token.text));
            shape.texts.push(token.text);
        }
        shape
    }
}

/// The names that are no attributes.
fn own_names(language: Language, code: &str) -> impl Iterator<Item = Token<'_>> {
    let mut previous = "";
    language.tokens(code).filter(move |token| {
        let is_attribute = std::mem::replace(&mut previous, token.text) == ".";
        token.kind == TokenKind::Name && !is_attribute
    })
}

pub(super) fn mentions(language: Language, code: &str, name: &str) -> bool {
    own_names(language, code).any(|token| token.text == name)
        || is_in_format_string(language, code, name)
}

fn is_in_format_string(language: Language, code: &str, name: &str) -> bool {
    let is_in_name = |next: char| next.is_alphanumeric() || next == '_';
    language.tokens(code).any(|token| {
        let mut words = token.text.split(|next| !is_in_name(next));
        token.kind == TokenKind::String
            && token.text.contains('{')
            && words.any(|word| word == name)
    })
}

/// A name cannot be changed token by token if it is also in an f-string, an attribute or a keyword
/// argument.
fn can_change(language: Language, code: &str, name: &str) -> bool {
    let mut open_brackets = 0_usize;
    for around in Shape::of(language, code).texts.windows(3) {
        match around[0] {
            "(" => open_brackets += 1,
            ")" => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
        let is_keyword = language.is_python() && open_brackets > 0 && around[2] == "=";
        if around[1] == name && (around[0] == "." || is_keyword) {
            return false;
        }
    }
    !is_in_format_string(language, code, name)
}
