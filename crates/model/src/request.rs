//! What is asked of a model, and what comes back.

use serde::Serialize;
use serde_json::{Map, Value, json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    Completions,
    Chat,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "role", content = "content", rename_all = "lowercase")]
pub enum Message {
    System(String),
    User(String),
    Assistant(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Prompt {
    Text(String),
    Chat(Vec<Message>),
    /// Ask [`crate::Client::has_suffix`] first: some servers ignore what comes `after`.
    Infill {
        before: String,
        after: String,
    },
}

/// How tokens are drawn. All of it is sent, since servers have defaults of their own.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Sampling {
    pub temperature: f64,
    pub top_p: f64,
    pub top_k: Option<u32>,
    pub min_p: f64,
}

impl Sampling {
    pub const GREEDY: Self = Self::at(0.0);

    /// Draws from the whole vocabulary.
    pub const fn at(temperature: f64) -> Self {
        Self {
            temperature,
            top_p: 1.0,
            top_k: None,
            min_p: 0.0,
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub prompt: Prompt,
    pub sampling: Sampling,
    pub max_tokens: u32,
    /// A choice ends before the first of these, whether or not the server applies them.
    pub stop: Vec<String>,
    /// Choice `i` has `seed + i`, so keep the seeds of two requests for one prompt `n` apart. Keep the sum below 2³¹.
    pub seed: u32,
}

/// The most stop strings that every server takes.
const MAX_STOPS: usize = 4;

impl Request {
    pub fn new(prompt: Prompt, sampling: Sampling, max_tokens: u32) -> Self {
        Self {
            prompt,
            sampling,
            max_tokens,
            stop: Vec::new(),
            seed: 0,
        }
    }

    pub(crate) fn api(&self) -> Api {
        if matches!(self.prompt, Prompt::Chat(_)) {
            Api::Chat
        } else {
            Api::Completions
        }
    }

    pub(crate) fn fields(&self) -> Map<String, Value> {
        let Sampling {
            temperature,
            top_p,
            top_k,
            min_p,
        } = self.sampling;
        let mut fields = match &self.prompt {
            Prompt::Text(text) => vec![("prompt", json!(text))],
            Prompt::Chat(messages) => vec![("messages", json!(messages))],
            Prompt::Infill { before, after } => {
                vec![("prompt", json!(before)), ("suffix", json!(after))]
            }
        };
        fields.extend([
            ("max_tokens", json!(self.max_tokens)),
            ("temperature", json!(temperature)),
            ("top_p", json!(top_p)),
            // Older vLLM refuses 0, and llama-cpp-python has read it as 1.
            ("top_k", json!(top_k.map_or(-1, i64::from))),
            ("min_p", json!(min_p)),
            ("frequency_penalty", json!(0.0)),
            ("presence_penalty", json!(0.0)),
            // vLLM would take it from the model's own configuration.
            ("repetition_penalty", json!(1.0)),
            ("seed", json!(self.seed)),
        ]);
        if !self.stop.is_empty() {
            fields.push(("stop", self.stop.iter().take(MAX_STOPS).cloned().collect()));
        }
        fields
            .into_iter()
            .map(|(name, value)| (name.to_owned(), value))
            .collect()
    }
}

/// Why a choice ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Finish {
    /// By the model's own choice, or at a stop string.
    Stop,
    /// At `max_tokens`.
    Length,
    /// Before `max_tokens`, since the context was full.
    Context,
    /// By the server's content filter.
    Filtered,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Choice {
    pub text: String,
    pub finish: Finish,
}

impl Choice {
    /// The choices of a reply, or what is wrong with it.
    pub(crate) fn all(reply: &Value, request: &Request) -> Result<Vec<Self>, String> {
        let listed = reply["choices"]
            .as_array()
            .filter(|choices| !choices.is_empty());
        let mut listed: Vec<&Value> = listed.ok_or("the reply has no choices")?.iter().collect();
        listed.sort_by_key(|choice| choice["index"].as_u64());
        // Some servers count one choice's tokens and some count all, so a low count proves it only if all were cut.
        let full = listed
            .iter()
            .all(|choice| choice["finish_reason"] == "length")
            && reply["usage"]["completion_tokens"]
                .as_u64()
                .is_some_and(|count| count < request.max_tokens.into());
        let read = |choice: &Value| {
            let text = match &choice["message"] {
                // The content is null if a model spent all its tokens on reasoning.
                Value::Object(message) => message
                    .get("content")
                    .and_then(Value::as_str)
                    .unwrap_or_default(),
                _ => choice["text"].as_str().ok_or("a choice has no text")?,
            };
            let stop = request
                .stop
                .iter()
                .filter(|stop| !stop.is_empty())
                .filter_map(|stop| text.find(stop))
                .min();
            let finish = match choice["finish_reason"].as_str() {
                Some(reason @ ("abort" | "error")) => {
                    return Err(format!("a choice ended with `{reason}`"));
                }
                Some("length") if stop.is_none() && full => Finish::Context,
                Some("length") if stop.is_none() => Finish::Length,
                Some("content_filter") if stop.is_none() => Finish::Filtered,
                _ => Finish::Stop,
            };
            Ok(Self {
                text: text[..stop.unwrap_or(text.len())].to_owned(),
                finish,
            })
        };
        listed.into_iter().map(read).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(reply: Value) -> Result<Vec<Choice>, String> {
        let request = Request::new(Prompt::Text("x".into()), Sampling::GREEDY, 10);
        Choice::all(
            &reply,
            &Request {
                stop: vec!["END".into()],
                ..request
            },
        )
    }

    #[test]
    fn a_stop_string_that_the_server_ignored_is_applied() {
        let choices = read(json!({"choices": [{"text": "aENDb", "finish_reason": "length"}]}));
        assert_eq!(
            choices.unwrap(),
            [Choice {
                text: "a".into(),
                finish: Finish::Stop
            }]
        );
    }

    #[test]
    fn a_full_context_is_told_from_the_token_limit() {
        for (tokens, finish) in [(3, Finish::Context), (10, Finish::Length)] {
            let choices = json!([{"text": "a", "finish_reason": "length"}]);
            let reply = json!({"choices": choices, "usage": {"completion_tokens": tokens}});
            assert_eq!(read(reply).unwrap()[0].finish, finish);
        }
    }

    #[test]
    fn a_reply_without_text_is_a_fault() {
        for reply in [json!(1), json!({"choices": []}), json!({"choices": [7]})] {
            assert!(read(reply).is_err());
        }
    }
}
