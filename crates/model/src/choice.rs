//! What a model gives back.

use serde::Serialize;

/// Why a choice ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Finish {
    /// The model ended it, or it came to a stop string.
    Stop,
    /// It reached `max_tokens`.
    Length,
    /// The context was full before it reached `max_tokens`.
    Context,
    /// The server's content filter ended it.
    Filtered,
}

/// One sample of a model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Choice {
    pub text: String,
    pub finish: Finish,
    /// What the model said in place of an answer, if it refused to give one.
    pub refusal: Option<String>,
    /// Whether the model ended before it had got past its reasoning. The text is then empty.
    pub is_only_reasoning: bool,
    /// As much of the reasoning as the server shows apart from the text.
    pub(crate) reasoning: String,
}

impl Choice {
    pub fn new(text: String, finish: Finish) -> Self {
        Self {
            text,
            finish,
            refusal: None,
            is_only_reasoning: false,
            reasoning: String::new(),
        }
    }

    /// The choice of a model whose hidden reasoning took all of `max_tokens`.
    pub(crate) fn out_of_tokens() -> Self {
        Self {
            is_only_reasoning: true,
            ..Self::new(String::new(), Finish::Length)
        }
    }
}
