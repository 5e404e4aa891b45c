//! Reads the gaps from a reply that echoes the prompt's tokens with their probabilities.

use std::ops::Range;

use serde_json::Value;

use super::candidates::{Candidates, TokenGap, is_part_of_a_character, with_plain_white_space};

/// How a server spells the tokens that it echoes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    Whole,
    /// vLLM and SGLang decode each token alone, and SentencePiece takes a space off a text's start.
    WithoutFirstSpace,
}

/// The gaps of the tokens that end after byte `from`, or `None` if the reply does not really score
/// `text`.
pub(super) fn echoed_gaps(
    logprobs: &Value,
    spelling: Spelling,
    text: &str,
    from: usize,
) -> Option<Vec<TokenGap>> {
    let mut locator = TokenLocator::new(text);
    let mut gaps = Vec::new();
    for (index, token) in logprobs["tokens"].as_array()?.iter().enumerate() {
        let mut token = with_plain_white_space(token.as_str()?);
        // What follows the text is the model's new token.
        if locator.rest().is_empty() {
            break;
        }
        // The text tells which tokens had a space: those that come where it has one.
        let has_lost_space = spelling == Spelling::WithoutFirstSpace && locator.is_at_space();
        if has_lost_space {
            token.insert(0, ' ');
        }
        let Some(range) = locator.locate(&token) else {
            continue;
        };
        // Nothing comes before the first token, so it has no probability.
        if range.start == 0 || range.end <= from {
            continue;
        }

        let probability = logprobs["token_logprobs"][index].as_f64()?.exp();
        let mut candidates = Candidates::read(&logprobs["top_logprobs"][index])?;
        // This guess decides no probability, but lets a candidate be compared with the text.
        if has_lost_space {
            candidates.put_space_before_each();
        }
        if let Some(gap) = candidates.gap(text, range, probability) {
            gaps.push(gap);
        }
    }

    if !locator.has_covered_the_text() {
        return None;
    }
    Some(gaps)
}

/// Finds one echoed token after another in the text. The reply's own offsets are of no use: servers
/// count them in bytes or in characters, and with or without a start token.
struct TokenLocator<'a> {
    text: &'a str,
    /// The end of the last token that was found.
    offset: usize,
    /// Whether the last token was not found, as happens to a start token or a part of a character.
    is_lost: bool,
}

impl<'a> TokenLocator<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            offset: 0,
            is_lost: false,
        }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    /// Whether the next token that can be found starts with a space.
    fn is_at_space(&self) -> bool {
        let mut rest = self.rest();
        if self.is_lost {
            rest = rest.trim_start_matches(|letter: char| !letter.is_ascii());
        }
        rest.starts_with(' ')
    }

    /// Where the next token lies, if it is in the text.
    fn locate(&mut self, mut token: &str) -> Option<Range<usize>> {
        let rest = self.rest();
        // Some tokenizers put a space before the text.
        if self.offset == 0 && !rest.starts_with(token) {
            token = token.trim_start_matches(' ');
        }

        let mut start = self.offset;
        if token.is_empty() || !rest.starts_with(token) {
            if !self.is_lost {
                self.is_lost = true;
                return None;
            }
            start += find_after_split_characters(rest, token)?;
        }
        self.offset = start + token.len();
        self.is_lost = false;
        Some(start..self.offset)
    }

    /// Whether some token was found, and all that is left could have been split into parts.
    fn has_covered_the_text(&self) -> bool {
        let mut left = self.rest().chars();
        self.offset > 0 && left.all(|letter| letter == ' ' || !letter.is_ascii())
    }
}

/// Where `token` starts in `rest`, given that the tokens before it were parts of the characters
/// with which `rest` starts.
fn find_after_split_characters(rest: &str, token: &str) -> Option<usize> {
    let resumed = rest
        .trim_start_matches(' ')
        .trim_start_matches(|letter: char| !letter.is_ascii());
    let split_bytes = rest.len() - resumed.len();

    if token == " " && resumed.starts_with(' ') {
        return Some(split_bytes);
    }
    if is_part_of_a_character(token) {
        return None;
    }
    rest.find(token).filter(|&start| start <= split_bytes)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The tokens that are scored by an echo in which the model always wants `+`, at 0.9, and gives
    /// the real token 0.1.
    fn scored_tokens<'a>(tokens: &[&str], text: &'a str) -> Option<Vec<&'a str>> {
        scored_as(Spelling::Whole, tokens, text)
    }

    fn scored_as<'a>(spelling: Spelling, tokens: &[&str], text: &'a str) -> Option<Vec<&'a str>> {
        let logprobs = json!({
            "tokens": tokens,
            "token_logprobs": vec![0.1_f64.ln(); tokens.len()],
            "top_logprobs": vec![json!({"+": 0.9_f64.ln()}); tokens.len()],
        });
        let gaps = echoed_gaps(&logprobs, spelling, text, 0)?;
        assert!(gaps.iter().all(|token| (token.gap - 0.8).abs() < 1e-9));
        Some(gaps.into_iter().map(|token| &text[token.range]).collect())
    }

    #[test]
    fn echoed_tokens_are_found_past_start_tokens_and_split_characters() {
        let tokens = ["<s>", "▁f", "(x", ")-", "1", "\n"];
        assert_eq!(scored_tokens(&tokens, "f(x)-1").unwrap(), ["(x", ")-", "1"]);

        let tokens = ["a", " \u{fffd}", "bytes:\\x9c", "", " b", "!"];
        assert_eq!(scored_tokens(&tokens, "a ➞ b").unwrap(), [" b"]);
    }

    #[test]
    fn tokens_that_lost_their_first_space_get_it_back_from_the_text() {
        let text = "if a:\n    b = 1 # ➞ c";
        let split = "\u{fffd}";
        let tokens = [
            "<s>", "if", "a", ":", "\n", "  ", "b", "=", "", "1", "#", "", split, split, split, "c",
        ];
        let scored = [
            " a", ":", "\n", "   ", " b", " =", " ", "1", " #", " ", " c",
        ];
        assert_eq!(
            scored_as(Spelling::WithoutFirstSpace, &tokens, text).unwrap(),
            scored
        );
        assert_eq!(scored_as(Spelling::Whole, &tokens, text), None);
    }

    #[test]
    fn a_reply_that_scores_only_the_new_token_is_no_echo() {
        assert_eq!(scored_tokens(&["f"], "f(x)"), None);
    }
}
