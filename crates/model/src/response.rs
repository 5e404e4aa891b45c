//! Reads a server's HTTP response, and tells whether asking again could help.

use std::time::{Duration, SystemTime};

use serde_json::Value;
use ureq::http::StatusCode;

use crate::Error;

const MAX_BODY_BYTES: u64 = 256 << 20;
/// How much of a server's message is shown.
const MAX_MESSAGE_CHARS: usize = 400;
/// How OpenAI, vLLM, llama.cpp, SGLang and TGI say that a prompt is too long.
const TOO_LONG_PHRASES: [&str; 8] = [
    "maximum allowed length",
    "context length",
    "context_length",
    "context size",
    "context window",
    "maximum model length",
    "`inputs` tokens",
    "`inputs` must have less",
];
/// How OpenAI says, with the status of a busy server, that one request has more tokens than a
/// whole minute allows. No wait can help.
const TOO_LARGE_FOR_A_MINUTE: &str = "request too large";
/// How Azure and OpenAI say that a prompt is against their rules. A gateway may pass on the message
/// without its code.
const FILTERED_PHRASES: [&str; 4] = [
    "content_filter",
    "content management policy",
    "content_policy_violation",
    "violating our usage policy",
];
/// OpenAI's code. Its message is no guide, since Gemini has the same words for a limit per minute.
const SPENT_QUOTA: &str = "insufficient_quota";

/// Why an attempt brought no result.
pub(crate) enum Fault {
    /// Asking again would not help.
    Final(Error),
    Temporary {
        cause: String,
        /// The wait that the server asks for.
        retry_after: Option<Duration>,
    },
}

impl Fault {
    pub(crate) fn temporary(cause: String) -> Self {
        Self::Temporary {
            cause,
            retry_after: None,
        }
    }
}

/// The texts that no message may show. Some servers quote the key when they refuse it.
pub(crate) struct Secrets(pub(crate) Vec<String>);

impl Secrets {
    /// Makes `text` into one short line without any secret.
    pub(crate) fn fit_to_print(&self, text: &str) -> String {
        let mut text = text.to_owned();
        for secret in &self.0 {
            if !secret.is_empty() {
                text = text.replace(secret, "[hidden]");
            }
        }
        let start: String = text.trim().chars().take(MAX_MESSAGE_CHARS).collect();
        start.replace(char::is_control, " ")
    }
}

/// What a server sent back, whatever its status.
pub(crate) struct Response {
    pub(crate) status: StatusCode,
    retry_after: Option<Duration>,
    body: Result<Vec<u8>, ureq::Error>,
}

impl Response {
    /// Waits for the whole body.
    pub(crate) fn receive(mut response: ureq::http::Response<ureq::Body>) -> Self {
        let header = response.headers().get("retry-after");
        let retry_after = header.and_then(|value| parse_retry_after(value.to_str().ok()?));
        let body = response.body_mut().with_config().limit(MAX_BODY_BYTES);
        Self {
            body: body.read_to_vec(),
            status: response.status(),
            retry_after,
        }
    }

    /// The JSON of a successful response. `url` is for messages.
    pub(crate) fn into_reply(self, url: &str, secrets: &Secrets) -> Result<Value, Fault> {
        if !self.status.is_success() {
            return Err(self.into_fault(url, secrets));
        }
        let body = self
            .body
            .map_err(|cause| Fault::temporary(format!("the reply is cut off: {cause}")))?;

        // A token can end inside a character, so the body need not be valid UTF-8.
        let text = String::from_utf8_lossy(&body);
        let reply: Value = serde_json::from_str(&text).map_err(|cause| {
            Fault::temporary(format!("the reply is cut off or is not JSON: {cause}"))
        })?;

        // A gateway that has sent its status before the model failed can only say so in the body.
        if !reply["error"].is_null() && reply["choices"][0].is_null() {
            let message = secrets.fit_to_print(&error_message(&text));
            if let Some(error) = lasting_error(&text, &message) {
                return Err(Fault::Final(error));
            }
            if says_any(&text, &TOO_LONG_PHRASES) {
                return Err(Fault::Final(Error::Context(message)));
            }
            let cause = format!("the reply is an error: {message}");
            return Err(Fault::temporary(cause));
        }
        Ok(reply)
    }

    fn into_fault(self, url: &str, secrets: &Secrets) -> Fault {
        let body = self.body.unwrap_or_default();
        let text = String::from_utf8_lossy(&body);
        let message = secrets.fit_to_print(&error_message(&text));

        if self.status.is_client_error()
            && let Some(error) = lasting_error(&text, &message)
        {
            return Fault::Final(error);
        }

        let status = self.status.as_u16();
        match status {
            413 => Fault::Final(Error::Context(message)),
            400 | 422 if says_any(&text, &TOO_LONG_PHRASES) => {
                Fault::Final(Error::Context(message))
            }
            429 if says_any(&text, &[TOO_LARGE_FOR_A_MINUTE]) => {
                Fault::Final(Error::Context(message))
            }
            // Of the server's own errors only 501, "not implemented", is sure to come again.
            408 | 409 | 429 | 500 | 502.. => Fault::Temporary {
                cause: format!("status {status}: {message}"),
                retry_after: self.retry_after,
            },
            _ => Fault::Final(Error::Refused {
                url: url.to_owned(),
                status,
                message,
            }),
        }
    }
}

/// `Retry-After` is a number of seconds or a date.
fn parse_retry_after(header: &str) -> Option<Duration> {
    if let Ok(seconds) = header.trim().parse() {
        return Duration::try_from_secs_f64(seconds).ok();
    }
    let date = httpdate::parse_http_date(header).ok()?;
    date.duration_since(SystemTime::now()).ok()
}

/// The message from wherever this kind of server puts it, or else the whole body.
fn error_message(body: &str) -> String {
    let reply: Value = serde_json::from_str(body).unwrap_or_default();
    let places = [
        &reply["error"]["message"],
        &reply["error"],
        &reply["message"],
        &reply["detail"],
    ];
    let message = places.into_iter().find_map(Value::as_str);
    message.unwrap_or(body).to_owned()
}

/// The errors that only the `body` tells from a passing fault or a bad request.
fn lasting_error(body: &str, message: &str) -> Option<Error> {
    if body.contains(SPENT_QUOTA) {
        return Some(Error::Quota(message.to_owned()));
    }
    if says_any(body, &FILTERED_PHRASES) {
        return Some(Error::Filtered(message.to_owned()));
    }
    None
}

fn says_any(body: &str, phrases: &[&str]) -> bool {
    let body = body.to_lowercase();
    phrases.iter().any(|phrase| body.contains(phrase))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        assert_eq!(parse_retry_after("1.5"), Some(Duration::from_millis(1500)));

        let far_off = parse_retry_after("Fri, 31 Dec 9999 23:59:59 GMT").unwrap();
        assert!(far_off > Duration::from_secs(3600));

        for header in ["-1", "NaN", "soon", "Thu, 01 Jan 1970 00:00:01 GMT"] {
            assert_eq!(parse_retry_after(header), None);
        }
    }
}
