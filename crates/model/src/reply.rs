//! Reads the answers in a server's reply.

use serde_json::Value;

use crate::{Choice, Finish, Request};

/// The answers of a reply, of which there is at least one, or what is wrong with the reply.
pub(crate) fn read_answers(reply: &Value, request: &Request) -> Result<Vec<Choice>, String> {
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
    let mut answers = Vec::new();
    for choice in listed {
        let mut answer = read_answer(choice, when_too_long)?;
        if let Some(end) = first_stop(&answer.text, &request.stop) {
            answer.text.truncate(end);
            answer.finish = Finish::Stop;
        }
        answers.push(answer);
    }
    Ok(answers)
}

/// `when_too_long` is what the server's reason `length` means in this reply.
fn read_answer(choice: &Value, when_too_long: Finish) -> Result<Choice, String> {
    let finish = match choice["finish_reason"].as_str() {
        Some(reason @ ("abort" | "error")) => {
            return Err(format!("a choice ended with `{reason}`"));
        }
        Some("length") => when_too_long,
        Some("content_filter") => Finish::Filtered,
        _ => Finish::Stop,
    };
    if choice["message"].is_object() {
        return Ok(read_message(&choice["message"], finish));
    }

    let text = choice["text"].as_str().ok_or("a choice has no text")?;
    Ok(Choice::new(text.to_owned(), finish))
}

fn read_message(message: &Value, finish: Finish) -> Choice {
    let mut text = content_of(message);
    let mut reasoning = text_in(message, "reasoning_content")
        .or(text_in(message, "reasoning"))
        .unwrap_or_default();
    // Some servers leave the reasoning in the text.
    if text.trim_start().starts_with("<think>") && !text.contains("</think>") {
        reasoning = std::mem::take(&mut text);
    }

    let refusal = text_in(message, "refusal");
    // Tokens that were spent and do not show went into reasoning that the server hides.
    let has_reasoned = match finish {
        Finish::Length | Finish::Context => true,
        Finish::Stop => !reasoning.is_empty(),
        Finish::Filtered => false,
    };
    Choice {
        is_only_reasoning: has_reasoned && refusal.is_none() && text.trim().is_empty(),
        text,
        finish,
        refusal,
        reasoning,
    }
}

/// The text of a chat message, whose content is a text, a list of parts, or null.
pub fn content_of(message: &Value) -> String {
    match &message["content"] {
        Value::String(text) => text.clone(),
        Value::Array(parts) => parts
            .iter()
            .filter_map(|part| part["text"].as_str())
            .collect(),
        _ => String::new(),
    }
}

fn text_in(message: &Value, field: &str) -> Option<String> {
    let text = message[field].as_str()?;
    if text.is_empty() {
        return None;
    }
    Some(text.to_owned())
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
        read_answers(&reply, &request)
    }

    #[test]
    fn a_stop_string_that_the_server_ignored_is_applied() {
        let choices = read(json!({"choices": [{"text": "aENDb", "finish_reason": "length"}]}));
        let expected = Choice::new("a".into(), Finish::Stop);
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
    fn reasoning_is_found_wherever_a_server_puts_it() {
        let parts = json!([{"type": "thinking"}, {"type": "text", "text": "x = 1"}]);
        for (message, finish, text) in [
            (json!({"content": null}), Finish::Length, ""),
            (json!({"content": "", "reasoning": "So"}), Finish::Stop, ""),
            (json!({"reasoning_content": "So"}), Finish::Stop, ""),
            (json!({"content": "<think>So"}), Finish::Length, ""),
            (
                json!({"content": "x", "reasoning": "So"}),
                Finish::Length,
                "x",
            ),
            (json!({"content": parts}), Finish::Stop, "x = 1"),
        ] {
            let answer = read_message(&message, finish);
            assert_eq!(answer.text, text, "{message}");
            assert_eq!(answer.is_only_reasoning, text.is_empty(), "{message}");
        }
        assert!(!read_message(&json!({"content": ""}), Finish::Stop).is_only_reasoning);
    }

    #[test]
    fn a_reply_without_text_is_a_fault() {
        for reply in [json!(1), json!({"choices": []}), json!({"choices": [7]})] {
            assert!(read(reply).is_err());
        }
    }
}
