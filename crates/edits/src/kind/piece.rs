//! Where in its statement a change stands.

use std::ops::Range;

use bugsmith_syntax::Token;

use super::words::{KEYWORDS, OPERATOR_WORDS, ORDERINGS, is_name};

/// Some tokens of a statement, with those around them.
pub(super) struct Piece<'a> {
    pub(super) before: &'a [Token<'a>],
    pub(super) own: &'a [Token<'a>],
    pub(super) after: &'a [Token<'a>],
}

impl<'a> Piece<'a> {
    pub(super) fn of(statement: &'a [Token<'a>], range: Range<usize>) -> Self {
        Self {
            before: &statement[..range.start],
            after: &statement[range.end..],
            own: &statement[range],
        }
    }

    pub(super) fn previous(&self) -> &str {
        self.before.last().map_or("", |token| token.text)
    }

    pub(super) fn next(&self) -> &str {
        self.after.first().map_or("", |token| token.text)
    }

    /// The brackets that are open at its start, the innermost first, each with the word before it.
    fn open_brackets(&self) -> Vec<(&str, &str)> {
        let mut open = Vec::new();
        let mut word = "";
        for token in self.before {
            match token.text {
                "(" | "[" | "{" => open.push((token.text, word)),
                ")" | "]" | "}" => drop(open.pop()),
                _ => {}
            }
            word = token.text;
        }
        open.reverse();
        open
    }

    /// The innermost of those. Both are empty if there is none.
    pub(super) fn surroundings(&self) -> (&str, &str) {
        self.open_brackets().first().copied().unwrap_or_default()
    }

    /// The function in whose arguments it stands.
    pub(super) fn callee(&self) -> Option<&str> {
        let (bracket, word) = self.surroundings();
        (bracket == "(" && word.ends_with(char::is_alphanumeric)).then_some(word)
    }

    pub(super) fn is_in_statement_with(&self, words: &[&str]) -> bool {
        let mut others = self.before.iter().chain(self.after);
        others.any(|token| words.contains(&token.text))
    }

    /// Whether it stands where a range, a slice or a comparison by size ends.
    pub(super) fn is_at_a_bound(&self) -> bool {
        if self.surroundings().0 == "[" {
            let before = self.before.iter().rev().take_while(|it| it.text != "[");
            let after = self.after.iter().take_while(|it| it.text != "]");
            return before.chain(after).any(|it| it.text == ":");
        }
        self.open_brackets().contains(&("(", "range")) || self.is_side_of_ordering()
    }

    /// Whether only arithmetic parts it from a comparison by size.
    fn is_side_of_ordering(&self) -> bool {
        let ends_side = |token: &&Token<'_>| {
            ORDERINGS.contains(&token.text)
                || OPERATOR_WORDS.contains(&token.text)
                || KEYWORDS.contains(&token.text)
                || matches!(token.text, "==" | "!=" | "=" | ":" | ",")
        };
        let ends = [
            self.before.iter().rfind(ends_side),
            self.after.iter().find(ends_side),
        ];
        ends.into_iter()
            .flatten()
            .any(|end| ORDERINGS.contains(&end.text))
    }

    /// Whether it names a function that is called, or an attribute.
    pub(super) fn has_call(&self) -> bool {
        let following = self
            .own
            .iter()
            .skip(1)
            .map(|token| token.text)
            .chain([self.next()]);
        let mut pairs = self.own.iter().zip(following);
        (self.previous() == "." && !self.own.is_empty())
            || pairs.any(|(token, next)| token.text == "." || (is_name(token) && next == "("))
    }
}
