//! Regular expressions that are compiled when they are first used.

use std::sync::OnceLock;

use regex::{Captures, Regex};

pub(super) struct Pattern {
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub(super) const fn new(source: &'static str) -> Self {
        Self {
            source,
            compiled: OnceLock::new(),
        }
    }

    pub(super) fn regex(&self) -> &Regex {
        self.compiled
            .get_or_init(|| Regex::new(self.source).expect("the patterns are constants"))
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    pub(super) fn captures<'a>(&self, text: &'a str) -> Option<Captures<'a>> {
        self.regex().captures(text)
    }

    /// Replaces every match. `$1` in the `replacement` stands for the first group.
    pub(super) fn replace(&self, text: &str, replacement: &str) -> String {
        self.regex().replace_all(text, replacement).into_owned()
    }

    /// What follows the first match, without the space between.
    pub(super) fn after<'a>(&self, text: &'a str) -> Option<&'a str> {
        Some(text[self.regex().find(text)?.end()..].trim_start())
    }
}
