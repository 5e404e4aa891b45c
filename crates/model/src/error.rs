//! Why a server gave no answer, whose fault that is, and what to try.

use bugsmith_messages::{Blame, Diagnose};

/// Why a server gave no answer. No message holds the key.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The user's settings are at fault.
    #[error("{0}")]
    Settings(String),
    /// Only this prompt is at fault, so others may still work.
    #[error("the prompt does not fit the model's context: {0}")]
    Context(String),
    /// Only this prompt is at fault here too.
    #[error("the server's content filter refused the prompt: {0}")]
    Filtered(String),
    /// Waiting would not help, though the status is that of a busy server.
    #[error("the key's quota is spent: {0}")]
    Quota(String),
    /// Asking again would not help.
    #[error("{url} refused the request with status {status}: {message}")]
    Refused {
        url: String,
        status: u16,
        message: String,
    },
    /// The server could not be reached, or every attempt met a fault.
    #[error("{url} failed{}: {cause}", how_often(*attempts))]
    Failed {
        url: String,
        attempts: usize,
        cause: String,
    },
    /// The server answers, but lacks something that the caller needs.
    #[error("{0}")]
    Unsupported(String),
}

impl Error {
    pub(crate) fn failed(url: String, attempts: usize, cause: String) -> Self {
        Self::Failed {
            url,
            attempts,
            cause,
        }
    }

    /// What the server said, if it objects to a parameter, and not to the key or the address.
    pub(crate) fn objection(&self) -> Option<&str> {
        match self {
            Self::Refused {
                status: 400 | 422 | 501,
                message,
                ..
            } => Some(message),
            _ => None,
        }
    }

    /// Whether the server may well take other prompts.
    pub fn is_about_the_prompt(&self) -> bool {
        matches!(self, Self::Context(_) | Self::Filtered(_))
    }
}

impl Diagnose for Error {
    fn blame(&self) -> Blame {
        match self {
            Self::Settings(_) => Blame::Input,
            Self::Context(_)
            | Self::Filtered(_)
            | Self::Quota(_)
            | Self::Refused { .. }
            | Self::Failed { .. }
            | Self::Unsupported(_) => Blame::Machine,
        }
    }

    fn advice(&self) -> Option<&'static str> {
        if self
            .objection()
            .is_some_and(|message| message.contains("temperature"))
        {
            return Some("Many reasoning models take only --temperature 1.");
        }
        match self {
            Self::Refused { status, .. } => advice_for_status(*status),
            Self::Quota(_) => Some("Raise the quota, and run the same command again."),
            Self::Failed { .. } => {
                Some("When the server is well, the same command goes on where this one ended.")
            }
            Self::Settings(_) | Self::Context(_) | Self::Filtered(_) | Self::Unsupported(_) => None,
        }
    }
}

fn advice_for_status(status: u16) -> Option<&'static str> {
    match status {
        401 | 403 => Some(
            "The key is read from OPENAI_API_KEY, or from the variable that --api-key-env names.",
        ),
        300..=399 | 404 | 405 => Some("Check --endpoint, --model and --api."),
        _ => None,
    }
}

fn how_often(attempts: usize) -> String {
    if attempts > 1 {
        format!(" {attempts} times")
    } else {
        String::new()
    }
}
