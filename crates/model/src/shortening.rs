//! Notices a server that shortens a long prompt and says nothing, as Ollama does.
//!
//! Such a server counts the same number of tokens for every prompt that it has shortened. A probe
//! that is too long for it shows that number. Long probes cost time and money, so one is sent only
//! when a prompt comes near the length that has been shown to fit.

use parking_lot::Mutex;
use serde_json::Value;

use crate::{Error, Message, Prompt};

/// A prompt that can go on in many ways.
pub(crate) const OPENING: &str = "Some random words";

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

/// Sends a probe with this prompt, and returns the tokens that the server counts in it.
pub(crate) type Count<'a> = &'a dyn Fn(String) -> Result<u64, Error>;

impl LongPrompts {
    /// Fails as for a full context, if the server has `counted` only a part of the prompt.
    pub(crate) fn check(
        known: &Mutex<Self>,
        prompt: &Prompt,
        counted: u64,
        count: Count<'_>,
    ) -> Result<(), Error> {
        let text = text_of(prompt);
        if text.len() <= ALWAYS_FITS_BYTES || counted < SMALLEST_CONTEXT {
            return Ok(());
        }

        // Other workers wait, since they would only send the same probe.
        let mut known = known.lock();
        let needs_probe = match *known {
            Self::Unprobed => true,
            // Some servers cut a prompt to half of their context.
            Self::TakenUpTo(tokens) => counted >= tokens / 2 && tokens < MAX_PROBE_WORDS,
            Self::ShortenedTo(_) | Self::NotToBeProbed => false,
        };
        if needs_probe {
            *known = Self::probe(counted, count)?;
        }

        // Every word takes at least one token.
        let lacks_words = 2 * counted < text.split_whitespace().count() as u64;
        let is_shortened = match *known {
            Self::ShortenedTo(tokens) => counted == tokens || lacks_words,
            Self::TakenUpTo(_) => lacks_words,
            Self::Unprobed | Self::NotToBeProbed => false,
        };
        if is_shortened {
            return Err(Error::Context(format!(
                "the server shortened it to {counted} tokens"
            )));
        }
        Ok(())
    }

    fn probe(tokens: u64, count: Count<'_>) -> Result<LongPrompts, Error> {
        let words = tokens.saturating_mul(PROBE_FACTOR).min(MAX_PROBE_WORDS);
        let counted = match count(prompt_of(words)) {
            Ok(counted) => counted,
            Err(error) if error.is_about_the_prompt() || error.objection().is_some() => {
                return Ok(Self::NotToBeProbed);
            }
            Err(error) => return Err(error),
        };

        if counted >= words {
            Ok(Self::TakenUpTo(counted))
        } else if count(prompt_of(WORDS_IN_OPENING))? < counted {
            Ok(Self::ShortenedTo(counted))
        } else {
            Ok(Self::NotToBeProbed)
        }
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
            for Message::System(text) | Message::User(text) in messages {
                texts.push(text.as_str());
            }
            texts.join("\n")
        }
    }
}

/// A prompt of at least so many `words`.
fn prompt_of(words: u64) -> String {
    vec![OPENING; words.div_ceil(WORDS_IN_OPENING) as usize].join(" ")
}
