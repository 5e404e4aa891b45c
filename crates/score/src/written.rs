//! What a model wrote, in whichever shape a tool has stored it.

use serde_json::Value;

/// A sample's `completion` or `reply`.
pub(crate) struct Written {
    pub(crate) text: String,
    /// Whether its shape shows it to be a chat reply. Plain text may be one too.
    pub(crate) is_chat: bool,
    /// These two are known only from a server's own reply.
    pub(crate) finish_reason: Option<String>,
    pub(crate) is_refusal: bool,
}

impl Written {
    /// Takes text, a message, a list of messages, or a server's whole reply.
    pub(crate) fn read(value: &Value) -> Option<Self> {
        if let Some(text) = value.as_str() {
            return Some(Self::plain(text));
        }
        if let Some(messages) = value.as_array() {
            // The list may be the whole chat, with the question and the turns of tools.
            let is_models = |message: &&Value| {
                matches!(message["role"].as_str(), Some("assistant" | "model") | None)
            };
            return Self::of_message(messages.iter().rfind(is_models)?);
        }

        let Some(choice) = value.pointer("/choices/0") else {
            return Self::of_message(value);
        };
        let mut written = match choice["text"].as_str() {
            Some(text) => Self::plain(text),
            None => Self::of_message(&choice["message"])?,
        };
        written.finish_reason = choice["finish_reason"].as_str().map(str::to_owned);
        Some(written)
    }

    fn plain(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            is_chat: false,
            finish_reason: None,
            is_refusal: false,
        }
    }

    fn of_message(message: &Value) -> Option<Self> {
        if message.get("role").is_none() && message.get("content").is_none() {
            return None;
        }
        Some(Self {
            text: bugsmith_model::content_of(message),
            is_chat: true,
            finish_reason: None,
            is_refusal: message["refusal"]
                .as_str()
                .is_some_and(|text| !text.is_empty()),
        })
    }
}
