//! The options of every command that asks a model.

use std::time::Duration;

use bugsmith_model::{Api, Server};
use bugsmith_pipeline::Error;
use clap::builder::TypedValueParser;

use crate::values;

const USUAL_KEY_VARIABLE: &str = "OPENAI_API_KEY";

/// `--endpoint` and `--model` need each other. A command that cannot do without them makes
/// `endpoint` required.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "The server")]
pub(crate) struct ServerArgs {
    /// An OpenAI-compatible server, such as http://127.0.0.1:8080/v1
    #[arg(long, value_name = "URL", requires = "model")]
    endpoint: Option<String>,
    /// The model's name on the server
    #[arg(long, value_name = "NAME", requires = "endpoint")]
    model: Option<String>,
    /// Whether the model continues text or answers messages
    #[arg(long, default_value = "completions", value_parser = api())]
    api: Api,
    /// The environment variable that holds the key [default: OPENAI_API_KEY, if it is set]
    #[arg(long, value_name = "NAME")]
    api_key_env: Option<String>,
    /// How many requests are under way at once
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) concurrency: u16,
    /// How often a request is repeated after a passing fault
    #[arg(long, value_name = "N", default_value_t = 8)]
    retries: u16,
    /// How long a reply may take
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = values::seconds)]
    request_timeout: Duration,
}

impl ServerArgs {
    pub(crate) fn server(&self) -> Result<Server, Error> {
        let (Some(endpoint), Some(model)) = (&self.endpoint, &self.model) else {
            return Err(Error::input(
                "name a server with --endpoint URL and --model NAME",
            ));
        };
        let key = match &self.api_key_env {
            Some(variable) => Some(key_in(variable)?),
            // A local server needs no key.
            None => key_in(USUAL_KEY_VARIABLE).ok(),
        };
        Ok(Server {
            api: self.api,
            key,
            timeout: self.request_timeout,
            retries: self.retries.into(),
            ..Server::new(endpoint, model)
        })
    }

    pub(crate) fn key_variable(&self) -> &str {
        self.api_key_env.as_deref().unwrap_or(USUAL_KEY_VARIABLE)
    }
}

/// Parses the name of an API.
pub(crate) fn api() -> impl TypedValueParser<Value = Api> {
    values::stored_name(["completions", "chat"])
}

pub(crate) fn key_in(variable: &str) -> Result<String, Error> {
    let value = std::env::var(variable).unwrap_or_default();
    let key = value.trim();
    if key.is_empty() {
        // The variable's name is not shown. It may be the key itself, given by mistake.
        return Err(Error::input(
            "the environment variable that should hold the key is not set",
        ));
    }
    Ok(key.to_owned())
}
