//! What a model gives back, and how that is read from a server's reply.

use serde::Serialize;
use serde_json::Value;

use crate::Request;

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
}

impl Choice {
    /// The choices of a reply, of which there is at least one, or what is wrong with the reply.
    pub(crate) fn read_all(reply: &Value, request: &Request) -> Result<Vec<Self>, String> {
        let mut listed: Vec<&Value> = match reply["choices"].as_array() {
            Some(choices) if !choices.is_empty() => choices.iter().collect(),
            _ => return Err("the reply has no choices".to_owned()),
        };
        listed.sort_by_key(|choice| choice["index"].as_u64());

        let when_too_long = if is_context_full(reply, &listed, request) {
            Finish::Context
        } else {
            Finish::Length
        };
        listed
            .into_iter()
            .map(|choice| Self::read(choice, &request.stop, when_too_long))
            .collect()
    }

    /// `when_too_long` is what the server's reason `length` means in this reply.
    fn read(choice: &Value, stops: &[String], when_too_long: Finish) -> Result<Self, String> {
        let text = text_of(choice).ok_or("a choice has no text")?;
        let finish = match choice["finish_reason"].as_str() {
            Some(reason @ ("abort" | "error")) => {
                return Err(format!("a choice ended with `{reason}`"));
            }
            Some("length") => when_too_long,
            Some("content_filter") => Finish::Filtered,
            _ => Finish::Stop,
        };

        if let Some(end) = first_stop(text, stops) {
            return Ok(Self {
                text: text[..end].to_owned(),
                finish: Finish::Stop,
            });
        }
        Ok(Self {
            text: text.to_owned(),
            finish,
        })
    }
}

/// Whether the choices were cut off before `max_tokens`. Some servers count the tokens of one
/// choice and some those of all, so a low count proves it only if every choice was cut off.
fn is_context_full(reply: &Value, choices: &[&Value], request: &Request) -> bool {
    let Some(tokens) = reply["usage"]["completion_tokens"].as_u64() else {
        return false;
    };
    let all_are_cut_off = choices
        .iter()
        .all(|choice| choice["finish_reason"] == "length");
    all_are_cut_off && tokens < u64::from(request.max_tokens)
}

fn text_of(choice: &Value) -> Option<&str> {
    let message = &choice["message"];
    if message.is_object() {
        // The content is null if a model spent all its tokens on reasoning.
        Some(message["content"].as_str().unwrap_or_default())
    } else {
        choice["text"].as_str()
    }
}

/// Where the earliest stop string starts in `text`.
fn first_stop(text: &str, stops: &[String]) -> Option<usize> {
    stops
        .iter()
        .filter(|stop| !stop.is_empty())
        .filter_map(|stop| text.find(stop))
        .min()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{Prompt, Sampling};

    /// Reads the reply to a request for 10 tokens that stops at `END`.
    fn read(reply: Value) -> Result<Vec<Choice>, String> {
        let mut request = Request::new(Prompt::Text("x".into()), Sampling::GREEDY, 10);
        request.stop = vec!["END".into()];
        Choice::read_all(&reply, &request)
    }

    #[test]
    fn a_stop_string_that_the_server_ignored_is_applied() {
        let choices = read(json!({"choices": [{"text": "aENDb", "finish_reason": "length"}]}));
        let expected = Choice {
            text: "a".into(),
            finish: Finish::Stop,
        };
        assert_eq!(choices.unwrap(), [expected]);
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
