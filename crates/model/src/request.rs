//! What is asked of a model.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The most stop strings that every server takes.
const MAX_STOPS: usize = 4;
/// This turns `top_k` off. Older vLLM refuses 0, and llama-cpp-python has read 0 as 1.
const NO_TOP_K: i64 = -1;

/// The name and the value of a field in a request's JSON body.
pub(crate) type Field = (&'static str, Value);

/// Which of OpenAI's two interfaces a server is asked through.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Api {
    Completions,
    Chat,
}

/// One turn of a chat.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(tag = "role", content = "content", rename_all = "lowercase")]
pub enum Message {
    System(String),
    User(String),
}

/// What the model is shown.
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
    /// Always takes the likeliest token.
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

/// A prompt, and how to sample its completions.
#[derive(Debug, Clone, PartialEq)]
pub struct Request {
    pub prompt: Prompt,
    pub sampling: Sampling,
    pub max_tokens: u32,
    /// A choice ends before the first of these, whether or not the server applies them.
    pub stop: Vec<String>,
    /// Choice `i` is drawn with `seed + i`. So if one prompt is sampled twice, `n` choices at a
    /// time, the two seeds must be `n` apart. The sum must stay below 2³¹.
    pub seed: u32,
}

impl Request {
    /// A request with no stop strings and the seed 0.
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
        match self.prompt {
            Prompt::Chat(_) => Api::Chat,
            Prompt::Text(_) | Prompt::Infill { .. } => Api::Completions,
        }
    }

    /// The fields of its JSON body, in order.
    pub(crate) fn fields(&self) -> Vec<Field> {
        let mut fields = match &self.prompt {
            Prompt::Text(text) => vec![("prompt", json!(text))],
            Prompt::Chat(messages) => vec![("messages", json!(messages))],
            Prompt::Infill { before, after } => {
                vec![("prompt", json!(before)), ("suffix", json!(after))]
            }
        };

        let sampling = self.sampling;
        fields.extend([
            ("max_tokens", json!(self.max_tokens)),
            ("temperature", json!(sampling.temperature)),
            ("top_p", json!(sampling.top_p)),
            ("top_k", json!(sampling.top_k.map_or(NO_TOP_K, i64::from))),
            ("min_p", json!(sampling.min_p)),
            ("frequency_penalty", json!(0.0)),
            ("presence_penalty", json!(0.0)),
            // vLLM would otherwise take it from the model's own configuration.
            ("repetition_penalty", json!(1.0)),
            ("seed", json!(self.seed)),
        ]);

        if !self.stop.is_empty() {
            let stops = self.stop.iter().take(MAX_STOPS).cloned().collect();
            fields.push(("stop", stops));
        }
        fields
    }
}
