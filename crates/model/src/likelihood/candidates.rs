//! The tokens that a model would put in one position, and how far a text's own token falls short.

use std::ops::Range;

use serde_json::Value;

/// How much a model disagrees with one token of a text.
#[derive(Debug, Clone, PartialEq)]
pub struct TokenGap {
    /// Where the token lies, in bytes. Both ends are boundaries of characters.
    pub range: Range<usize>,
    /// The probability of the likeliest token, less this one's.
    pub gap: f64,
    /// The token that the model would have put there.
    pub likeliest: String,
}

#[derive(Clone)]
pub(super) struct Candidate {
    pub(super) token: String,
    pub(super) probability: f64,
}

/// The likeliest tokens in one position.
#[derive(Clone, Default)]
pub(super) struct Candidates(pub(super) Vec<Candidate>);

impl Candidate {
    fn read(token: &str, logprob: &Value) -> Option<Self> {
        Some(Self {
            token: with_plain_white_space(token),
            probability: logprob.as_f64()?.exp(),
        })
    }
}

impl Candidates {
    /// Reads one position's `top_logprobs`, in the shape of either API. It gives `None` if there
    /// are none.
    pub(super) fn read(listed: &Value) -> Option<Self> {
        let candidates: Vec<Candidate> = match listed {
            Value::Object(logprobs) => logprobs
                .iter()
                .filter_map(|(token, logprob)| Candidate::read(token, logprob))
                .collect(),
            Value::Array(items) => items
                .iter()
                .filter_map(|item| Candidate::read(item["token"].as_str()?, &item["logprob"]))
                .collect(),
            _ => return None,
        };
        if candidates.is_empty() {
            return None;
        }
        Some(Self(candidates))
    }

    /// Gives back to each token a space that the server took off.
    pub(super) fn put_space_before_each(&mut self) {
        for candidate in &mut self.0 {
            candidate.token.insert(0, ' ');
        }
    }

    /// A token that is not listed counts as 0. It is less likely than any that is listed, so the
    /// error is small.
    pub(super) fn probability_of(&self, token: &str) -> f64 {
        match self.0.iter().find(|candidate| candidate.token == token) {
            Some(candidate) => candidate.probability,
            None => 0.0,
        }
    }

    /// The gap of the token at `range` in `text`, which has this `probability`. It gives `None` if
    /// there are no candidates.
    pub(super) fn gap(
        &self,
        text: &str,
        range: Range<usize>,
        probability: f64,
    ) -> Option<TokenGap> {
        let likeliest = self
            .0
            .iter()
            .max_by(|one, other| one.probability.total_cmp(&other.probability))?;

        // The text may end inside the token that the model wants, as `):` does in `):\n`.
        let text_ends_inside = likeliest.token.starts_with(&text[range.start..]);
        // Some bytes of a character cannot be compared with the whole of one.
        let cannot_be_compared =
            is_part_of_a_character(&likeliest.token) && !text[range.clone()].is_ascii();
        let gap = if text_ends_inside || cannot_be_compared {
            0.0
        } else {
            (likeliest.probability - probability).clamp(0.0, 1.0)
        };
        Some(TokenGap {
            range,
            gap,
            likeliest: likeliest.token.clone(),
        })
    }
}

/// Some servers leave white space as the tokenizer's vocabulary spells it.
pub(super) fn with_plain_white_space(token: &str) -> String {
    token
        .replace(['▁', 'Ġ'], " ")
        .replace('Ċ', "\n")
        .replace("<0x0A>", "\n")
        .replace('ĉ', "\t")
}

/// Whether `token` looks as servers spell one that is not a whole character.
pub(super) fn is_part_of_a_character(token: &str) -> bool {
    token.trim_start_matches(' ').is_empty()
        || token.starts_with("bytes:")
        || token.contains(char::REPLACEMENT_CHARACTER)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_text_that_ends_inside_the_likeliest_token_agrees_with_it() {
        let candidates = Candidates(vec![Candidate {
            token: "):\n".into(),
            probability: 0.99,
        }]);
        assert_eq!(candidates.gap("f(x):", 3..5, 0.0).unwrap().gap, 0.0);
        assert_eq!(candidates.gap("f(x): y", 3..5, 0.0).unwrap().gap, 0.99);
    }
}
