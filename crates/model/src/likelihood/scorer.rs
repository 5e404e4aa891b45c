//! Asks a server for the probabilities of a text's tokens, in the cheapest way that it offers.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use serde::Serialize;
use serde_json::{Value, json};

use super::candidates::{Candidates, TokenGap};
use super::echo::echoed_gaps;
use super::guess::guess_token_length;
use crate::request::Field;
use crate::{Choice, Client, Error, Prompt, Request, Sampling};

/// Related prefixes follow each other, so few positions need remembering.
const MAX_REMEMBERED: usize = 10_000;
/// How many candidates to ask for in a position. The second is for servers that refuse the first.
const CANDIDATE_COUNTS: [u32; 2] = [20, 5];
/// llama.cpp lists nothing if it happens to draw part of a character, so several seeds are tried.
const SEEDS: u32 = 3;

const PROBE_TEXT: &str = "def add(a, b):\n    return a + b";
const PROBE_PREFIX: &str = "def add(a, b):\n    return a";

/// Where the probabilities come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scoring {
    /// One request, which echoes the prompt.
    Echo,
    /// One request for each position, with the tokens that the server's tokenizer gives.
    Positions,
    /// One request for each position, with tokens guessed from the model's own candidates.
    GuessedPositions,
}

/// Measures the likelihood gaps of texts. [`Client::scorer`] makes one, and threads can share it.
pub struct Scorer<'a> {
    client: &'a Client,
    scoring: Scoring,
    /// How many candidates the server lists for a position.
    candidate_count: u32,
    /// The answer for each position, by the text before it. The prefixes of one problem share most
    /// of their positions.
    remembered: Mutex<HashMap<String, Arc<Answer>>>,
}

/// The first thread that needs a position asks the server, and any others wait for its answer.
type Answer = OnceLock<Result<Option<Candidates>, Error>>;

impl Client {
    /// Probes for the cheapest way to score that really works.
    pub fn scorer(&self) -> Result<Scorer<'_>, Error> {
        let mut scorer = Scorer {
            client: self,
            scoring: Scoring::Echo,
            candidate_count: 1,
            remembered: Mutex::default(),
        };
        if is_supported(scorer.gaps_by_echo(PROBE_TEXT, 0))? {
            return Ok(scorer);
        }

        for count in CANDIDATE_COUNTS {
            scorer.candidate_count = count;
            if is_supported(scorer.ask_for_candidates(PROBE_PREFIX))? {
                scorer.scoring = self.fall_back_to_positions()?;
                return Ok(scorer);
            }
        }
        let message =
            "the server gives no log-probabilities at /completions, so it cannot score tokens";
        Err(Error::Unsupported(message.into()))
    }

    fn fall_back_to_positions(&self) -> Result<Scoring, Error> {
        let warning = "the server does not score a prompt with echo: making one request a position";
        if self.token_lengths(PROBE_TEXT)?.is_some() {
            self.warn(warning);
            Ok(Scoring::Positions)
        } else {
            self.warn(&format!("{warning}, guessing where tokens end"));
            Ok(Scoring::GuessedPositions)
        }
    }
}

/// Whether a probe brought what it asked for. A refusal of the route or of a parameter means no.
fn is_supported<T>(probe: Result<Option<T>, Error>) -> Result<bool, Error> {
    match probe {
        Ok(answer) => Ok(answer.is_some()),
        Err(Error::Refused {
            status: 400 | 404 | 405 | 422 | 501,
            ..
        }) => Ok(false),
        Err(error) => Err(error),
    }
}

impl Scorer<'_> {
    /// The way of scoring that probing chose.
    pub fn scoring(&self) -> Scoring {
        self.scoring
    }

    /// The gaps of the tokens that end after byte `from`. The text's first token has none.
    pub fn gaps(&self, text: &str, from: usize) -> Result<Vec<TokenGap>, Error> {
        match self.scoring {
            Scoring::Echo => self.gaps_by_echo(text, from)?.ok_or_else(|| {
                Error::Unsupported("the tokens that the server echoed are not the prompt's".into())
            }),
            Scoring::Positions => self.gaps_by_position(text, from, &self.token_ends(text)?),
            Scoring::GuessedPositions => self.gaps_by_position(text, from, &[]),
        }
    }

    fn gaps_by_echo(&self, text: &str, from: usize) -> Result<Option<Vec<TokenGap>>, Error> {
        let fields = [
            ("echo", json!(true)),
            ("logprobs", json!(self.candidate_count)),
        ];
        let logprobs = self.ask_for_logprobs(text, &fields)?;
        Ok(echoed_gaps(&logprobs, text, from))
    }

    /// Where no token's end is among `known_ends`, it is guessed.
    fn gaps_by_position(
        &self,
        text: &str,
        from: usize,
        known_ends: &[usize],
    ) -> Result<Vec<TokenGap>, Error> {
        let mut gaps = Vec::new();
        let mut start = first_position(text, from, known_ends);
        while start < text.len() {
            let (before, rest) = text.split_at(start);
            let candidates = self.candidates_after(before)?.unwrap_or_default();
            let end = match known_ends.iter().find(|&&end| end > start) {
                Some(&end) => end,
                None => start + guess_token_length(rest, &candidates),
            };

            let probability = candidates.probability_of(&text[start..end]);
            if let Some(gap) = candidates.gap(text, start..end, probability) {
                gaps.push(gap);
            }
            start = end;
        }
        Ok(gaps)
    }

    /// Where the server's tokenizer ends the tokens of `text`, but for ends inside a character.
    fn token_ends(&self, text: &str) -> Result<Vec<usize>, Error> {
        let mut ends = Vec::new();
        let mut end = 0;
        for length in self.client.token_lengths(text)?.unwrap_or_default() {
            end += length;
            if text.is_char_boundary(end) {
                ends.push(end);
            }
        }
        Ok(ends)
    }

    /// The candidates for the token after `before`. The server is asked only if no answer is
    /// remembered.
    fn candidates_after(&self, before: &str) -> Result<Option<Candidates>, Error> {
        let answer = self.remembered_answer(before);
        answer
            .get_or_init(|| self.ask_for_candidates(before))
            .clone()
    }

    fn remembered_answer(&self, before: &str) -> Arc<Answer> {
        let mut remembered = self
            .remembered
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        Arc::clone(remembered.entry(before.to_owned()).or_default())
    }

    fn ask_for_candidates(&self, before: &str) -> Result<Option<Candidates>, Error> {
        let fields = [("logprobs", json!(self.candidate_count))];
        let logprobs = self.ask_for_logprobs(before, &fields)?;
        if let Some(candidates) = Candidates::read(&logprobs["top_logprobs"][0]) {
            return Ok(Some(candidates));
        }
        // llama.cpp answers in the chat API's shape.
        Ok(Candidates::read(&logprobs["content"][0]["top_logprobs"]))
    }

    /// Asks for one token after `text`, and gives the reply's `logprobs`, which may be null.
    fn ask_for_logprobs(&self, text: &str, fields: &[Field]) -> Result<Value, Error> {
        // At a temperature of 1 it does not matter whether a server reports the probabilities from
        // before or after applying it.
        let mut request = Request::new(Prompt::Text(text.to_owned()), Sampling::at(1.0), 1);
        for seed in 0..SEEDS {
            request.seed = seed;
            let logprobs = self.client.post(&request, fields, |reply| {
                Choice::read_all(reply, &request)?;
                Ok(reply["choices"][0]["logprobs"].clone())
            })?;
            if !logprobs.is_null() {
                return Ok(logprobs);
            }
        }
        Ok(Value::Null)
    }
}

/// The start of the first token to score, which is the one that holds byte `from`. The text's first
/// token is passed over, since nothing comes before it.
fn first_position(text: &str, from: usize, known_ends: &[usize]) -> usize {
    let start = match known_ends.iter().rfind(|&&end| end <= from) {
        Some(&end) => end,
        None => text.floor_char_boundary(from),
    };
    if start > 0 {
        return start;
    }
    match known_ends.first() {
        Some(&end) => end,
        None => guess_token_length(text, &Candidates::default()),
    }
}
