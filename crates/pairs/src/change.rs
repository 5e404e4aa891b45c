//! What differs between the two prefixes of a pair.

use bugsmith_records::Change;
use bugsmith_syntax::{Token, tokens};

use crate::distance::CommonEnds;

pub(crate) struct LocatedChange {
    pub(crate) change: Change,
    /// The byte of the clean prefix at which the change starts.
    pub(crate) start: usize,
}

impl LocatedChange {
    /// One change that reaches from the first token that differs to the last.
    pub(crate) fn between(clean: &str, buggy: &str) -> Self {
        let clean_tokens: Vec<Token<'_>> = tokens(clean).collect();
        let buggy_tokens: Vec<Token<'_>> = tokens(buggy).collect();
        let common = CommonEnds::of_tokens(&clean_tokens, &buggy_tokens);

        let change = Change {
            family: Change::SUBMISSION.to_owned(),
            kind: None,
            from: text_across(clean, common.middle(&clean_tokens)).to_owned(),
            to: text_across(buggy, common.middle(&buggy_tokens)).to_owned(),
        };
        let start = match clean_tokens.get(common.at_start) {
            Some(first_changed) => first_changed.range.start,
            None => clean.len(),
        };
        Self { change, start }
    }
}

/// The part of `code` that these tokens cover, with the white space between them.
fn text_across<'a>(code: &'a str, tokens: &[Token<'_>]) -> &'a str {
    match tokens {
        [] => "",
        [only] => &code[only.range.clone()],
        [first, .., last] => &code[first.range.start..last.range.end],
    }
}
