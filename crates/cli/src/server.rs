//! The options of every command that asks a model.

use std::time::Duration;

use bugsmith_model::{Api, Server};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::exit::Usage;
use crate::{console, running};

const USUAL_KEY: &str = "OPENAI_API_KEY";

/// `--endpoint` and `--model` need each other. A command that cannot do without them makes `endpoint` required.
#[derive(Debug, Clone, clap::Args)]
#[command(next_help_heading = "The server")]
pub(crate) struct ServerArgs {
    /// An OpenAI-compatible server, such as http://127.0.0.1:8080/v1
    #[arg(long, value_name = "URL", requires = "model")]
    pub(crate) endpoint: Option<String>,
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
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) concurrency: u16,
    /// How often a request is repeated after a passing fault
    #[arg(long, value_name = "N", default_value_t = 8)]
    retries: u16,
    /// How long a reply may take
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = running::seconds)]
    request_timeout: Duration,
}

impl ServerArgs {
    pub(crate) fn server(&self) -> anyhow::Result<Server> {
        let Some((endpoint, model)) = self.endpoint.clone().zip(self.model.clone()) else {
            return Err(Usage("name a server with --endpoint URL and --model NAME".into()).into());
        };
        let key = match &self.api_key_env {
            Some(name) => Some(key_in(name)?),
            None => key_in(USUAL_KEY).ok(),
        };
        let (timeout, retries) = (self.request_timeout, self.retries.into());
        Ok(Server {
            endpoint,
            model,
            api: self.api,
            key,
            timeout,
            retries,
            warn: console::warn,
        })
    }

    pub(crate) fn key_variable(&self) -> &str {
        self.api_key_env.as_deref().unwrap_or(USUAL_KEY)
    }
}

pub(crate) fn api() -> impl TypedValueParser<Value = Api> {
    PossibleValuesParser::new(["completions", "chat"]).map(|name| {
        if name == "chat" {
            Api::Chat
        } else {
            Api::Completions
        }
    })
}

pub(crate) fn key_in(variable: &str) -> Result<String, Usage> {
    let key = std::env::var(variable)
        .ok()
        .map(|key| key.trim().to_owned())
        .filter(|key| !key.is_empty());
    // The name is not shown: it may be the key itself, given by mistake.
    key.ok_or_else(|| Usage("the environment variable that should hold the key is not set".into()))
}
