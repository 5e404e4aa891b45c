//! Notices a server that shortens a long prompt and says nothing, as Ollama does.
//!
//! Such a server counts the same number of tokens for every prompt that it has shortened. A probe
//! that is too long for it shows that number. Long probes cost time and money, so one is sent only
//! when a prompt comes near the length that has been shown to fit.

use std::sync::PoisonError;

use serde_json::Value;

use crate::probe::OPENING;
use crate::{Api, Client, Error, Message, Prompt, Request, Sampling};

/// No context is too small for so many bytes.
const ALWAYS_FITS_BYTES: usize = 128;
/// Nor has any context fewer tokens than this, so a lower count is no true one.
const SMALLEST_CONTEXT: u64 = 16;
/// A probe is this many times as long as the prompt that called for it.
const PROBE_FACTOR: u64 = 4;
/// A count that is made up must not make the probe huge.
const MAX_PROBE_WORDS: u64 = 1 << 20;
const WORDS_IN_OPENING: u64 = 3;

/// What is known of how a server treats long prompts.
#[derive(Clone, Copy, Default)]
pub(crate) enum LongPrompts {
    #[default]
    Unprobed,
    /// A probe was counted as so many tokens, and had no more words than that.
    TakenUpTo(u64),
    /// Each is cut to so many tokens.
    ShortenedTo(u64),
    /// It refuses them, or its counts do not follow the prompt.
    NotToBeProbed,
}

impl Client<'_> {
    /// Fails as for a full context, if the server has `counted` only a part of the prompt.
    pub(crate) fn check_prompt_was_whole(
        &self,
        request: &Request,
        counted: u64,
    ) -> Result<(), Error> {
        let text = text_of(&request.prompt);
        if text.len() <= ALWAYS_FITS_BYTES || counted < SMALLEST_CONTEXT {
            return Ok(());
        }

        // Other workers wait, since they would only send the same probe.
        let mut known = self
            .long_prompts
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let needs_probe = match *known {
            LongPrompts::Unprobed => true,
            // Some servers cut a prompt to half of their context.
            LongPrompts::TakenUpTo(tokens) => counted >= tokens / 2 && tokens < MAX_PROBE_WORDS,
            LongPrompts::ShortenedTo(_) | LongPrompts::NotToBeProbed => false,
        };
        if needs_probe {
            *known = self.probe_long_prompt(counted, request.sampling)?;
        }

        // Every word takes at least one token.
        let lacks_words = 2 * counted < text.split_whitespace().count() as u64;
        let is_shortened = match *known {
            LongPrompts::ShortenedTo(tokens) => counted == tokens || lacks_words,
            LongPrompts::TakenUpTo(_) => lacks_words,
            LongPrompts::Unprobed | LongPrompts::NotToBeProbed => false,
        };
        if is_shortened {
            return Err(Error::Context(format!(
                "the server shortened it to {counted} tokens"
            )));
        }
        Ok(())
    }

    fn probe_long_prompt(&self, tokens: u64, sampling: Sampling) -> Result<LongPrompts, Error> {
        let words = tokens.saturating_mul(PROBE_FACTOR).min(MAX_PROBE_WORDS);
        let counted = match self.count_tokens_of(words, sampling) {
            Ok(counted) => counted,
            Err(error) if error.is_about_the_prompt() || error.objection().is_some() => {
                return Ok(LongPrompts::NotToBeProbed);
            }
            Err(error) => return Err(error),
        };

        if counted >= words {
            Ok(LongPrompts::TakenUpTo(counted))
        } else if self.count_tokens_of(WORDS_IN_OPENING, sampling)? < counted {
            Ok(LongPrompts::ShortenedTo(counted))
        } else {
            Ok(LongPrompts::NotToBeProbed)
        }
    }

    /// The tokens that the server counts in a prompt of at least so many `words`.
    fn count_tokens_of(&self, words: u64, sampling: Sampling) -> Result<u64, Error> {
        let text = vec![OPENING; words.div_ceil(WORDS_IN_OPENING) as usize].join(" ");
        let prompt = match self.api() {
            Api::Completions => Prompt::Text(text),
            Api::Chat => Prompt::Chat(vec![Message::User(text)]),
        };
        let request = Request::new(prompt, sampling, self.probe_tokens);
        self.post_unchecked(&request, &[], |reply| Ok(counted_tokens(reply)))
    }
}

/// It is 0 if the server counts none.
pub(crate) fn counted_tokens(reply: &Value) -> u64 {
    reply["usage"]["prompt_tokens"].as_u64().unwrap_or(0)
}

fn text_of(prompt: &Prompt) -> String {
    match prompt {
        Prompt::Text(text) => text.clone(),
        Prompt::Infill { before, .. } => before.clone(),
        Prompt::Chat(messages) => {
            let mut texts = Vec::new();
            for message in messages {
                let (Message::System(text) | Message::User(text) | Message::Assistant(text)) =
                    message;
                texts.push(text.as_str());
            }
            texts.join("\n")
        }
    }
}
