//! Asks a server for the probabilities of a text's tokens, in the cheapest way that it offers.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::Serialize;
use serde_json::{Value, json};

use super::candidates::{Candidates, TokenGap};
use super::echo::{Spelling, echoed_gaps};
use super::guess::guess_token_length;
use crate::request::Field;
use crate::{Api, Client, Error, Prompt, Request, Sampling};

/// Related prefixes follow each other, so few positions need remembering.
const MAX_REMEMBERED: usize = 10_000;
/// How many candidates to ask for in a position. The second is for servers that refuse the first.
const CANDIDATE_COUNTS: [u32; 2] = [20, 5];
/// llama.cpp lists nothing if it happens to draw part of a character, so several seeds are tried.
const SEEDS: u32 = 3;

const PROBE_TEXT: &str = "def add(a, b):\n    return a + b";
const PROBE_PREFIX: &str = "def add(a, b):\n    return a";

const NO_LOGPROBS: &str =
    "the server gives no log-probabilities at /completions, so it cannot score tokens";
const MISSPELT: &str = "the server's log-probabilities name tokens without their leading space, \
    or by number, and it echoes no prompt to align them with, so it cannot score tokens";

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
    client: &'a Client<'a>,
    scoring: Scoring,
    spelling: Spelling,
    /// How many candidates the server lists for a position.
    candidate_count: u32,
    /// The answer for each position, by the text before it. The prefixes of one problem share most
    /// of their positions.
    remembered: Mutex<HashMap<String, Arc<CandidatesCell>>>,
}

/// The first thread that needs a position asks the server, and any others wait for its answer.
type CandidatesCell = OnceLock<Result<Option<Candidates>, Error>>;

/// The one token that a server was asked for, and the reply's `logprobs`, which may be null.
#[derive(Default)]
struct NextToken {
    text: String,
    logprobs: Value,
}

impl NextToken {
    fn candidates(&self) -> Option<Candidates> {
        // The second place is the chat API's, in whose shape llama.cpp answers.
        Candidates::read(&self.logprobs["top_logprobs"][0])
            .or_else(|| Candidates::read(&self.logprobs["content"][0]["top_logprobs"]))
    }
}

impl Client<'_> {
    /// Probes for the cheapest way to score that really works.
    pub fn scorer(&self) -> Result<Scorer<'_>, Error> {
        let scorer = self.find_way_to_score()?;
        // Connecting has checked this route only if the samples are drawn through it too.
        if self.api() == Api::Chat {
            self.check_that_prompts_are_plain(Sampling::at(1.0))?;
        }
        Ok(scorer)
    }

    fn find_way_to_score(&self) -> Result<Scorer<'_>, Error> {
        let mut scorer = Scorer {
            client: self,
            scoring: Scoring::Echo,
            spelling: Spelling::Whole,
            candidate_count: 1,
            remembered: Mutex::default(),
        };
        let echo = empty_if_refused(scorer.ask_for_echo(PROBE_TEXT))?;
        for spelling in [Spelling::Whole, Spelling::WithoutFirstSpace] {
            if echoed_gaps(&echo.logprobs, spelling, PROBE_TEXT, 0).is_some() {
                scorer.spelling = spelling;
                return Ok(scorer);
            }
        }

        for count in CANDIDATE_COUNTS {
            scorer.candidate_count = count;
            let next = empty_if_refused(scorer.ask_for_next_token(PROBE_PREFIX))?;
            if let Some(candidates) = next.candidates() {
                if are_misspelt(&candidates, &next.text) {
                    return Err(Error::Unsupported(MISSPELT.into()));
                }
                scorer.scoring = self.fall_back_to_positions()?;
                return Ok(scorer);
            }
        }
        Err(Error::Unsupported(NO_LOGPROBS.into()))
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

/// A refusal of the route or of a parameter means that the server has nothing to give there.
fn empty_if_refused(probe: Result<NextToken, Error>) -> Result<NextToken, Error> {
    match probe {
        Err(Error::Refused {
            status: 400 | 404 | 405 | 422 | 501,
            ..
        }) => Ok(NextToken::default()),
        result => result,
    }
}

/// Whether the candidates after [`PROBE_PREFIX`] are spelt otherwise than in a text. Without their
/// spaces, ` +` and `+` would be one entry, with the probability of either.
fn are_misspelt(candidates: &Candidates, drawn: &str) -> bool {
    let tokens = || {
        candidates
            .0
            .iter()
            .map(|candidate| candidate.token.as_str())
    };
    let is_spaced = |token: &str| token.starts_with(' ') && !token.trim().is_empty();
    let wants_space = is_spaced(drawn) || tokens().any(|token| token == "+");
    let are_numbers = tokens().all(|token| token.starts_with("token_id:"));
    are_numbers || (wants_space && !tokens().any(is_spaced))
}

impl Scorer<'_> {
    /// The way of scoring that probing chose.
    pub fn scoring(&self) -> Scoring {
        self.scoring
    }

    /// The gaps of the tokens that end after byte `from`. The text's first token has none.
    pub fn gaps(&self, text: &str, from: usize) -> Result<Vec<TokenGap>, Error> {
        match self.scoring {
            Scoring::Echo => self.gaps_by_echo(text, from),
            Scoring::Positions => self.gaps_by_position(text, from, &self.token_ends(text)?),
            Scoring::GuessedPositions => self.gaps_by_position(text, from, &[]),
        }
    }

    fn gaps_by_echo(&self, text: &str, from: usize) -> Result<Vec<TokenGap>, Error> {
        let echo = self.ask_for_echo(text)?;
        echoed_gaps(&echo.logprobs, self.spelling, text, from).ok_or_else(|| {
            Error::Unsupported("the tokens that the server echoed are not the prompt's".into())
        })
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
            .get_or_init(|| Ok(self.ask_for_next_token(before)?.candidates()))
            .clone()
    }

    fn remembered_answer(&self, before: &str) -> Arc<CandidatesCell> {
        let mut remembered = self.remembered.lock();
        if remembered.len() >= MAX_REMEMBERED {
            remembered.clear();
        }
        Arc::clone(remembered.entry(before.to_owned()).or_default())
    }

    fn ask_for_echo(&self, text: &str) -> Result<NextToken, Error> {
        let fields = [
            ("echo", json!(true)),
            ("logprobs", json!(self.candidate_count)),
        ];
        self.ask(text, &fields)
    }

    fn ask_for_next_token(&self, before: &str) -> Result<NextToken, Error> {
        self.ask(before, &[("logprobs", json!(self.candidate_count))])
    }

    fn ask(&self, text: &str, fields: &[Field]) -> Result<NextToken, Error> {
        // At a temperature of 1 it does not matter whether a server reports the probabilities from
        // before or after applying it.
        let mut request = Request::new(Prompt::Text(text.to_owned()), Sampling::at(1.0), 1);
        for seed in 0..SEEDS {
            request.seed = seed;
            let reply = self.client.whole_reply(&request, fields)?;
            let choice = &reply["choices"][0];
            if !choice["logprobs"].is_null() {
                return Ok(NextToken {
                    text: choice["text"].as_str().unwrap_or_default().to_owned(),
                    logprobs: choice["logprobs"].clone(),
                });
            }
        }
        Ok(NextToken::default())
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
