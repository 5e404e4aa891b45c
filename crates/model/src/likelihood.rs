//! Scores a text's tokens by the likelihood gap: the probability of the likeliest token in a place, less the token's own.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::Serialize;
use serde_json::{Value, json};

use crate::{Choice, Client, Error, Prompt, Request, Sampling};

/// Related prefixes follow each other, so few positions need remembering.
const MAX_REMEMBERED: usize = 10_000;

#[derive(Debug, Clone, PartialEq)]
pub struct TokenGap {
    /// In bytes, and on the boundaries of characters.
    pub range: Range<usize>,
    pub gap: f64,
    /// The token that the model would have put there.
    pub likeliest: String,
}

/// Where the probabilities come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// One request, which echoes the prompt.
    Echo,
    /// One request a position, with the tokens that the server's tokenizer gives.
    Positions,
    /// One request a position, with tokens guessed from the model's own candidates.
    GuessedPositions,
}

pub struct Scorer<'a> {
    client: &'a Client,
    scoring: Scoring,
    /// How many candidates the server lists for a place.
    top: u32,
    /// By the text before a place. Prefixes of one problem share most of theirs.
    remembered: Mutex<HashMap<String, Arc<Answer>>>,
}

type Answer = OnceLock<Result<Option<Candidates>, Error>>;

/// The likeliest tokens in one place, with their probabilities.
#[derive(Clone)]
struct Candidates(Vec<(String, f64)>);

impl Client {
    /// Probes for the cheapest way to score that really works.
    pub fn scorer(&self) -> Result<Scorer<'_>, Error> {
        const TEXT: &str = "def add(a, b):\n    return a + b";
        let mut scorer = Scorer {
            client: self,
            scoring: Scoring::Echo,
            top: 1,
            remembered: Mutex::default(),
        };
        if unless_refused(scorer.echo(TEXT, 0))?.is_some() {
            return Ok(scorer);
        }
        for top in [20, 5] {
            scorer.top = top;
            if unless_refused(scorer.candidates("def add(a, b):\n    return a"))?.is_some() {
                let tokenizes = self.token_lengths(TEXT)?.is_some();
                scorer.scoring = if tokenizes {
                    Scoring::Positions
                } else {
                    Scoring::GuessedPositions
                };
                let guess = if tokenizes {
                    ""
                } else {
                    ", guessing where tokens end"
                };
                self.warn(&format!(
                    "the server does not score a prompt with echo: making one request a position{guess}"
                ));
                return Ok(scorer);
            }
        }
        Err(Error::Unsupported(
            "the server gives no log-probabilities at /completions, so it cannot score tokens"
                .into(),
        ))
    }
}

fn unless_refused<T>(result: Result<Option<T>, Error>) -> Result<Option<T>, Error> {
    match result {
        Err(Error::Refused {
            status: 400 | 404 | 405 | 422 | 501,
            ..
        }) => Ok(None),
        result => result,
    }
}

impl Scorer<'_> {
    pub fn scoring(&self) -> Scoring {
        self.scoring
    }

    /// The gaps of the tokens that end after byte `from`. The text's first token has none.
    pub fn gaps(&self, text: &str, from: usize) -> Result<Vec<TokenGap>, Error> {
        if self.scoring != Scoring::Echo {
            return self.walk(text, from);
        }
        self.echo(text, from)?.ok_or_else(|| {
            Error::Unsupported("the tokens that the server echoed are not the prompt's".into())
        })
    }

    /// The `logprobs` of a request for one token after `text`.
    fn logprobs(&self, text: &str, more: Value) -> Result<Value, Error> {
        // At 1 it does not matter whether a server reports probabilities from before or after the temperature.
        let mut request = Request::new(Prompt::Text(text.to_owned()), Sampling::at(1.0), 1);
        let mut logprobs = Value::Null;
        // llama.cpp lists nothing if it happens to draw part of a character, so another seed is tried.
        for seed in 0..3 {
            request.seed = seed;
            logprobs = self.client.post(&request, more.clone(), |reply| {
                Choice::all(reply, &request).map(|_| reply["choices"][0]["logprobs"].clone())
            })?;
            if !logprobs.is_null() {
                break;
            }
        }
        Ok(logprobs)
    }

    fn echo(&self, text: &str, from: usize) -> Result<Option<Vec<TokenGap>>, Error> {
        Ok(echoed_gaps(
            &self.logprobs(text, json!({"echo": true, "logprobs": self.top}))?,
            text,
            from,
        ))
    }

    fn candidates(&self, before: &str) -> Result<Option<Candidates>, Error> {
        let logprobs = self.logprobs(before, json!({"logprobs": self.top}))?;
        // llama.cpp answers in the chat API's shape.
        Ok(Candidates::read(&logprobs["top_logprobs"][0])
            .or_else(|| Candidates::read(&logprobs["content"][0]["top_logprobs"])))
    }

    fn remembered_candidates(&self, before: &str) -> Result<Option<Candidates>, Error> {
        let mut remembered = self
            .remembered
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        let answer = Arc::clone(remembered.entry(before.to_owned()).or_default());
        drop(remembered);
        answer.get_or_init(|| self.candidates(before)).clone()
    }

    fn walk(&self, text: &str, from: usize) -> Result<Vec<TokenGap>, Error> {
        let lengths = if self.scoring == Scoring::Positions {
            self.client.token_lengths(text)?
        } else {
            None
        };
        let mut ends = lengths.unwrap_or_default();
        (1..ends.len()).for_each(|index| ends[index] += ends[index - 1]);
        ends.retain(|&end| text.is_char_boundary(end));
        let mut at = ends
            .iter()
            .copied()
            .rfind(|&end| end <= from)
            .unwrap_or(text.floor_char_boundary(from));
        if at == 0 {
            at = ends
                .first()
                .copied()
                .unwrap_or_else(|| guess_token(text, &Candidates(Vec::new())));
        }
        let mut gaps = Vec::new();
        while at < text.len() {
            let (before, rest) = text.split_at(at);
            let candidates = self
                .remembered_candidates(before)?
                .unwrap_or(Candidates(Vec::new()));
            let end = ends
                .iter()
                .copied()
                .find(|&end| end > at)
                .unwrap_or_else(|| at + guess_token(rest, &candidates));
            // A token that is not listed counts as 0. It is less likely than any listed, so the error is small.
            let own = candidates
                .0
                .iter()
                .find(|(token, _)| *token == text[at..end])
                .map_or(0.0, |(_, own)| *own);
            gaps.extend(candidates.gap(text, at..end, own));
            at = end;
        }
        Ok(gaps)
    }
}

impl Candidates {
    fn read(listed: &Value) -> Option<Self> {
        let pair =
            |token: Option<&str>, logprob: &Value| Some((plain(token?), logprob.as_f64()?.exp()));
        let pairs: Vec<_> = match listed {
            Value::Object(map) => map
                .iter()
                .filter_map(|(token, logprob)| pair(Some(token), logprob))
                .collect(),
            Value::Array(list) => list
                .iter()
                .filter_map(|item| pair(item["token"].as_str(), &item["logprob"]))
                .collect(),
            _ => Vec::new(),
        };
        (!pairs.is_empty()).then_some(Self(pairs))
    }

    fn gap(&self, text: &str, range: Range<usize>, own: f64) -> Option<TokenGap> {
        let (likeliest, best) = self.0.iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        // The text may end inside the token that the model wants, as `):` does in `):\n`. Bytes of one character
        // cannot be compared as text. Neither is a disagreement.
        let agrees = likeliest.starts_with(&text[range.start..])
            || is_partial(likeliest) && !text[range.clone()].is_ascii();
        let gap = if agrees {
            0.0
        } else {
            (best - own).clamp(0.0, 1.0)
        };
        Some(TokenGap {
            range,
            gap,
            likeliest: likeliest.clone(),
        })
    }
}

/// Some servers leave white space as the tokenizer's vocabulary spells it.
fn plain(token: &str) -> String {
    token
        .replace(['▁', 'Ġ'], " ")
        .replace('Ċ', "\n")
        .replace("<0x0A>", "\n")
        .replace('ĉ', "\t")
}

/// How servers spell a token that is not a whole character.
fn is_partial(token: &str) -> bool {
    token.trim_start_matches(' ').is_empty()
        || token.starts_with("bytes:")
        || token.contains('\u{fffd}')
}

/// The length of the token with which `rest` most likely starts. Operators are no guide: `)-` can be one token.
fn guess_token(rest: &str, candidates: &Candidates) -> usize {
    // A space belongs to the word after it, and a prompt that ends in one gets a quite different distribution.
    let splits_off_space = |length: usize| {
        rest[..length].ends_with(' ')
            && rest[length..].starts_with(|next: char| !next.is_whitespace() && !next.is_numeric())
    };
    let fitting = candidates
        .0
        .iter()
        .filter(|(token, _)| !token.is_empty() && rest.starts_with(token.as_str()));
    fitting
        .map(|(token, _)| token.len())
        .filter(|&length| !splits_off_space(length))
        .max()
        .unwrap_or_else(|| {
            let class = |letter: char| {
                (
                    letter.is_whitespace(),
                    letter.is_alphabetic(),
                    letter.is_numeric(),
                )
            };
            let word = rest.strip_prefix(' ').unwrap_or(rest);
            let first = word.chars().next().map(class);
            let length = rest.len()
                - word
                    .trim_start_matches(|letter| Some(class(letter)) == first)
                    .len();
            if length > 1 && splits_off_space(length) {
                length - 1
            } else {
                length
            }
        })
}

/// `None` unless the reply really scores `text`.
fn echoed_gaps(logprobs: &Value, text: &str, from: usize) -> Option<Vec<TokenGap>> {
    let (mut at, mut lost, mut gaps) = (0, false, Vec::new());
    // Offsets are not used: servers count them in bytes or characters, with or without a start token.
    for (index, token) in logprobs["tokens"].as_array()?.iter().enumerate() {
        let token = plain(token.as_str()?);
        let (mut token, rest) = (token.as_str(), &text[at..]);
        if rest.is_empty() {
            break;
        }
        if at == 0 && !rest.starts_with(token) {
            token = token.trim_start_matches(' ');
        }
        if token.is_empty() || !rest.starts_with(token) {
            // After tokens that are parts of characters, the text resumes behind those characters.
            let resumed = rest
                .trim_start_matches(' ')
                .trim_start_matches(|letter: char| !letter.is_ascii());
            let found = rest
                .find(token)
                .filter(|&skip| lost && !is_partial(token) && skip <= rest.len() - resumed.len());
            let Some(skip) = found.or((lost && token == " " && resumed.starts_with(' '))
                .then(|| rest.len() - resumed.len()))
            else {
                lost = true;
                continue;
            };
            at += skip;
        }
        let range = at..at + token.len();
        (at, lost) = (range.end, false);
        if range.start > 0 && range.end > from {
            let own = logprobs["token_logprobs"][index].as_f64()?.exp();
            gaps.extend(Candidates::read(&logprobs["top_logprobs"][index])?.gap(text, range, own));
        }
    }
    (at > 0
        && text[at..]
            .chars()
            .all(|letter| letter == ' ' || !letter.is_ascii()))
    .then_some(gaps)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// An echo in which the model always wants `+`, at 0.9, and gives the real token 0.1.
    fn echo(tokens: &[&str], text: &str) -> Option<Vec<String>> {
        let logprobs = json!({
            "tokens": tokens,
            "token_logprobs": vec![0.1_f64.ln(); tokens.len()],
            "top_logprobs": vec![json!({"+": 0.9_f64.ln()}); tokens.len()],
        });
        let gaps = echoed_gaps(&logprobs, text, 0)?;
        assert!(gaps.iter().all(|token| (token.gap - 0.8).abs() < 1e-9));
        Some(
            gaps.into_iter()
                .map(|token| text[token.range].to_owned())
                .collect(),
        )
    }

    #[test]
    fn echoed_tokens_are_found_past_start_tokens_and_split_characters() {
        assert_eq!(
            echo(&["<s>", "▁f", "(x", ")-", "1", "\n"], "f(x)-1").unwrap(),
            ["(x", ")-", "1"]
        );
        assert_eq!(
            echo(&["a", " \u{fffd}", "bytes:\\x9c", "", " b", "!"], "a ➞ b").unwrap(),
            [" b"]
        );
    }

    #[test]
    fn a_reply_that_scores_only_the_new_token_is_no_echo() {
        assert_eq!(echo(&["f"], "f(x)"), None);
    }

    #[test]
    fn a_text_that_ends_inside_the_likeliest_token_agrees_with_it() {
        let candidates = Candidates(vec![("):\n".into(), 0.99)]);
        assert_eq!(candidates.gap("f(x):", 3..5, 0.0).unwrap().gap, 0.0);
        assert_eq!(candidates.gap("f(x): y", 3..5, 0.0).unwrap().gap, 0.99);
    }

    #[test]
    fn a_guessed_token_never_leaves_a_space_before_a_word() {
        let candidates = Candidates(
            [" ", ")", ")-", ""]
                .map(|token| (token.to_owned(), 0.1))
                .to_vec(),
        );
        for (rest, token) in [
            (")-1", ")-"),
            (" total)", " total"),
            (" 1", " "),
            ("\n    x", "\n   "),
            ("é", "é"),
            (" <= 1", " <="),
        ] {
            assert_eq!(&rest[..guess_token(rest, &candidates)], token);
        }
    }
}
