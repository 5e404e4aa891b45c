//! Finds out what a server really does with a parameter: many accept one and then ignore it.

use std::collections::HashSet;

use serde_json::Value;

use crate::{Api, Choice, Client, Error, Message, Prompt, Request, Sampling};

/// Larger batches would lose more work to a kill, and gain little.
const MAX_BATCH: usize = 16;
const PROBE_TOKENS: u32 = 4;
/// At this temperature no model gives three equal answers to an open question.
const HOT: Sampling = Sampling::at(1.9);
/// Not in OpenAI's API, which refuses what it does not know.
const EXTENSIONS: [&str; 3] = ["top_k", "min_p", "repetition_penalty"];

impl Client {
    pub(crate) fn probe(&mut self, sampling: Sampling, n: usize) -> Result<(), Error> {
        self.agree_on_parameters(sampling)?;
        if sampling.temperature > 0.0 {
            self.find_ignored(sampling)?;
        }
        self.find_batch(sampling, n)
    }

    fn open_question(&self, sampling: Sampling) -> Request {
        let text = "Some random words:".to_owned();
        let prompt = match self.api() {
            Api::Completions => Prompt::Text(text),
            Api::Chat => Prompt::Chat(vec![Message::User(format!(
                "{text} reply with ten and nothing else."
            ))]),
        };
        Request {
            stop: vec!["\n\n\n".into()],
            ..Request::new(prompt, sampling, PROBE_TOKENS)
        }
    }

    /// Leaves out what the server refuses, as long as that cannot change what was asked for.
    fn agree_on_parameters(&mut self, sampling: Sampling) -> Result<(), Error> {
        let request = self.open_question(sampling);
        let mut optional = vec![
            "repetition_penalty",
            "frequency_penalty",
            "presence_penalty",
            "seed",
            "stop",
        ];
        let neutral = [
            ("top_k", sampling.top_k.is_none()),
            ("min_p", sampling.min_p == 0.0),
            ("top_p", sampling.top_p == 1.0),
            ("temperature", sampling.temperature == 1.0),
        ];
        optional.extend(
            neutral
                .iter()
                .filter(|(_, neutral)| *neutral)
                .map(|(name, _)| name),
        );
        let read = |reply: &Value| {
            Choice::all(reply, &request).map(|_| reply["usage"]["completion_tokens"].as_u64())
        };
        let tokens = loop {
            let error = match self.post(&request, Value::Null, read) {
                Ok(tokens) => break tokens,
                Err(error) => error,
            };
            let Some(message) = error.objection() else {
                return Err(error);
            };
            if message.contains("max_completion_tokens") && !self.renames_max_tokens {
                self.renames_max_tokens = true;
                continue;
            }
            let mut dropped: Vec<_> = optional
                .extract_if(.., |name| message.contains(*name))
                .collect();
            if dropped.is_empty() {
                dropped.extend(optional.extract_if(.., |name| EXTENSIONS.contains(name)));
            }
            if dropped.is_empty() {
                return Err(error);
            }
            self.refused.extend(dropped);
        };
        if !self.refused.is_empty() {
            self.warn(&format!(
                "the server refuses {}: left out of every request",
                self.refused.join(", ")
            ));
        }
        if tokens.is_some_and(|tokens| tokens > u64::from(2 * PROBE_TOKENS)) {
            self.warn("the server ignores max_tokens: its own limit applies");
            self.ignored.push("max_tokens");
        }
        Ok(())
    }

    /// At its extreme each of these parameters leaves one token to choose, so answers that differ show it is ignored.
    fn find_ignored(&mut self, sampling: Sampling) -> Result<(), Error> {
        let extremes = [
            ("temperature", true, Sampling::GREEDY),
            (
                "top_p",
                sampling.top_p < 1.0,
                Sampling { top_p: 1e-4, ..HOT },
            ),
            (
                "top_k",
                sampling.top_k.is_some(),
                Sampling {
                    top_k: Some(1),
                    ..HOT
                },
            ),
            (
                "min_p",
                sampling.min_p > 0.0,
                Sampling { min_p: 1.0, ..HOT },
            ),
        ];
        for (name, used, extreme) in extremes {
            // Two answers can differ by rounding alone.
            if used && !self.refused.contains(&name) && self.distinct_answers(extreme)? == Some(3) {
                self.warn(&format!("the server ignores {name}: its own value applies"));
                self.ignored.push(name);
            }
        }
        if self.distinct_answers(HOT)? == Some(1) {
            self.warn("the server gave one answer to three seeds at a high temperature: samples may be copies");
        }
        Ok(())
    }

    /// Among three seeds. `None` if the server objects to `sampling`.
    fn distinct_answers(&self, sampling: Sampling) -> Result<Option<usize>, Error> {
        let mut answers = HashSet::new();
        for seed in 1..=3 {
            match self.ask(
                &Request {
                    seed,
                    ..self.open_question(sampling)
                },
                1,
            ) {
                Err(error) if error.objection().is_some() => return Ok(None),
                choices => answers.extend(choices?.into_iter().take(1).map(|choice| choice.text)),
            }
        }
        Ok(Some(answers.len()))
    }

    fn find_batch(&mut self, sampling: Sampling, n: usize) -> Result<(), Error> {
        let request = Request {
            max_tokens: 1,
            ..self.open_question(sampling)
        };
        let wanted = n.clamp(1, MAX_BATCH);
        self.batch = wanted;
        while self.batch > 1 {
            match self.ask(&request, self.batch) {
                Err(error) if error.objection().is_some() => {
                    self.batch = self.batch.next_power_of_two() / 2
                }
                choices => {
                    self.batch = self.batch.min(choices?.len());
                    break;
                }
            }
        }
        if self.batch < wanted {
            self.warn(&format!(
                "the server does not take n = {wanted}: asking for {} at a time",
                self.batch
            ));
        }
        Ok(())
    }

    /// Whether the server shows the model what comes after a [`Prompt::Infill`].
    pub fn has_suffix(&self) -> Result<bool, Error> {
        let ask = |after: &str| {
            let prompt = Prompt::Infill {
                before: "def".into(),
                after: after.into(),
            };
            let request = Request::new(prompt, Sampling::GREEDY, PROBE_TOKENS);
            self.post(&request, Value::Null, |reply| {
                Ok((
                    reply["usage"]["prompt_tokens"].as_u64(),
                    Choice::all(reply, &request)?,
                ))
            })
        };
        let long = "(width, height):\n    return width * height\n\nassert area(2, 3) == 6\nassert area(4, 5) == 20\n";
        match ask("():\n    pass\n\nmain()\n").and_then(|short| Ok((short, ask(long)?))) {
            Ok(((Some(few), _), (Some(many), _))) if many > 0 => Ok(many > few),
            Ok(((_, one), (_, other))) => Ok(one != other),
            Err(error) if error.objection().is_some() => Ok(false),
            Err(error) => Err(error),
        }
    }
}
