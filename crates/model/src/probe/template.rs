//! Finds out whether a server makes a chat message of a text that its model was to continue.

use super::OPENING;
use crate::shortening::counted_tokens;
use crate::{Client, Error, Prompt, Request, Sampling};

/// A tokenizer may add two tokens of its own. The shortest chat templates add three.
const MAX_ADDED_TOKENS: u64 = 2;
/// After so many repeats of a phrase, a model that continues the text repeats it once more.
const REPEATS: usize = 3;

impl Client<'_> {
    /// Fails if the completions route wraps a prompt in a template, as Ollama's does. The model
    /// would then answer in prose, and every sample would fail.
    pub(crate) fn check_that_prompts_are_plain(&self, sampling: Sampling) -> Result<(), Error> {
        let short = self.continue_repeats(REPEATS, sampling)?;
        let long = self.continue_repeats(2 * REPEATS, sampling)?;
        if long.goes_on_repeating {
            return Ok(());
        }

        // A count that does not grow with the prompt proves nothing.
        let own_tokens = long.prompt_tokens.saturating_sub(short.prompt_tokens);
        let added_tokens = short.prompt_tokens.saturating_sub(own_tokens);
        if own_tokens == 0 || added_tokens <= MAX_ADDED_TOKENS {
            return Ok(());
        }
        Err(Error::Unsupported(format!(
            "at /completions, the server puts each prompt for {} in a chat template of \
             {added_tokens} tokens, so the model would reply in prose. Use --api chat, or \
             --rewrite-api chat for a --rewrite-model. Only a model without a template can score \
             tokens for rewrite-complete",
            self.model()
        )))
    }

    fn continue_repeats(&self, repeats: usize, sampling: Sampling) -> Result<Continued, Error> {
        let text = vec![OPENING; repeats].join(" ");
        let request = Request::new(Prompt::Text(text), sampling, self.probe_tokens);
        let reply = self.whole_reply(&request, &[])?;
        let continuation = reply["choices"][0]["text"].as_str().unwrap_or_default();
        Ok(Continued {
            prompt_tokens: counted_tokens(&reply),
            goes_on_repeating: continuation.starts_with(&format!(" {OPENING}")),
        })
    }
}

/// What a server made of a phrase that is repeated.
struct Continued {
    /// It is 0 if the server counts none.
    prompt_tokens: u64,
    goes_on_repeating: bool,
}
