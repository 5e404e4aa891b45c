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
    /// It is called with the warning of each retry and each fallback, which the job's `Progress`
    /// hears of too.
    pub warn: fn(&str),
}

impl Server {
    /// A server of completions that needs no key.
    pub fn new(endpoint: impl Into<String>, model: impl Into<String>) -> Self {
        Self {
            endpoint: endpoint.into(),
            model: model.into(),
            api: Api::Completions,
            key: None,
            timeout: Duration::from_secs(600),
            retries: 8,
            warn: |_| {},
        }
    }
}
