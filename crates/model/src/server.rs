//! The user's settings for reaching a model.

use std::time::Duration;

use crate::Api;

/// How to reach a model. It has no `Debug`, which would print the key.
#[derive(Clone)]
pub struct Server {
    /// The address before `/completions`. One without a path gets `/v1`.
    pub endpoint: String,
    /// The name by which the server knows the model.
    pub model: String,
    pub api: Api,
    /// It is sent as a bearer token.
    pub key: Option<String>,
    /// The time that each attempt may take.
    pub timeout: Duration,
    /// How often a request is made again after a temporary fault.
    pub retries: usize,
    /// It is called with a message for each retry and each fallback.
    pub warn: fn(&str),
}
