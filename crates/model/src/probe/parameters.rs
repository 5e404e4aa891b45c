//! Finds a form of request that a server takes.

use serde_json::Value;

use crate::{Client, Error, Sampling};

/// These parameters are not in OpenAI's API, which refuses what it does not know.
pub(super) const EXTENSIONS: [&str; 3] = ["top_k", "min_p", "repetition_penalty"];

/// What servers call the limit on new tokens.
const LIMIT_NAMES: [&str; 3] = ["max_tokens", "max_completion_tokens", "max_output_tokens"];
/// No model needs more than this to reason about a probe.
const MAX_PROBE_TOKENS: u32 = 16_384;

impl Client<'_> {
    /// Leaves out those of the `optional` parameters that the server refuses.
    pub(super) fn agree_on_parameters(
        &mut self,
        sampling: Sampling,
        mut optional: Vec<&'static str>,
    ) -> Result<(), Error> {
        let reply = loop {
            match self.whole_reply(&self.open_question(sampling), &[]) {
                Ok(reply) => break reply,
                Err(error) => self.give_way(error, &mut optional)?,
            }
        };

        if !self.refused.is_empty() {
            let refused = self.refused.join(", ");
            self.warn(&format!(
                "the server refuses {refused}: left out of every request"
            ));
        }
        if visible_tokens(&reply) > u64::from(2 * self.probe_tokens) {
            self.warn("the server ignores max_tokens: its own limit applies");
            self.ignored.push("max_tokens");
        }
        // No short probe shows a mild penalty, which changes even greedy answers.
        if reply["system_fingerprint"] == "fp_ollama" {
            self.warn(
                "Ollama ignores top_k, min_p and repetition_penalty: the model's own apply, which \
                 are top_k 40 and repeat_penalty 1.1 unless its Modelfile sets others",
            );
            self.ignored.extend(EXTENSIONS);
        }
        Ok(())
    }

    /// Changes later requests so that the server may take them. If there is nothing left to change,
    /// it gives `error` back.
    fn give_way(&mut self, error: Error, optional: &mut Vec<&'static str>) -> Result<(), Error> {
        let Some(message) = error.objection() else {
            return Err(error);
        };
        if message.contains("max_completion_tokens") && !self.renames_max_tokens {
            self.renames_max_tokens = true;
            return Ok(());
        }
        // A reasoning model may refuse a limit that leaves it no room to answer.
        let is_about_limit = LIMIT_NAMES.iter().any(|name| message.contains(name));
        if is_about_limit && self.probe_tokens < MAX_PROBE_TOKENS {
            self.probe_tokens *= 4;
            return Ok(());
        }

        // The message may name the parameters. If it does not, the extensions are the suspects.
        let mut refused: Vec<_> = optional
            .extract_if(.., |name| message.contains(*name))
            .collect();
        if refused.is_empty() {
            refused = optional
                .extract_if(.., |name| EXTENSIONS.contains(name))
                .collect();
        }
        if refused.is_empty() {
            return Err(error);
        }
        self.refused.extend(refused);
        Ok(())
    }
}

/// The tokens that a reply counts, without those of reasoning, which some servers do not limit.
fn visible_tokens(reply: &Value) -> u64 {
    let usage = &reply["usage"];
    let all = usage["completion_tokens"].as_u64().unwrap_or(0);
    let reasoning = &usage["completion_tokens_details"]["reasoning_tokens"];
    all.saturating_sub(reasoning.as_u64().unwrap_or(0))
}

/// The parameters that can be left out without changing what `sampling` asks for.
pub(super) fn optional_in(sampling: Sampling) -> Vec<&'static str> {
    let mut optional = vec![
        "repetition_penalty",
        "frequency_penalty",
        "presence_penalty",
        "seed",
        "stop",
    ];
    if sampling.top_k.is_none() {
        optional.push("top_k");
    }
    if sampling.min_p == 0.0 {
        optional.push("min_p");
    }
    if sampling.top_p == 1.0 {
        optional.push("top_p");
    }
    if sampling.temperature == 1.0 {
        optional.push("temperature");
    }
    optional
}
