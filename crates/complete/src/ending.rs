//! How a model's answer ended, as a sample records it.

use bugsmith_model::{Choice, Error, Finish};
use serde::{Deserialize, Serialize};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Ending {
    /// There is none if the prompt did not fit the model's context.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) finish_reason: Option<FinishReason>,
    /// What the model or the server's filter said in place of an answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    refusal: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) only_reasoning: bool,
    /// What the server said of a prompt that does not fit the model's context.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) error: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FinishReason {
    Stop,
    Length,
    Context,
    Filtered,
    Refused,
    /// A later version wrote the sample.
    #[serde(other)]
    Unknown,
}

impl Ending {
    pub(crate) fn at(finish: Finish) -> Self {
        let reason = match finish {
            Finish::Stop => FinishReason::Stop,
            Finish::Length => FinishReason::Length,
            Finish::Context => FinishReason::Context,
            Finish::Filtered => FinishReason::Filtered,
        };
        Self {
            finish_reason: Some(reason),
            ..Self::default()
        }
    }

    pub(crate) fn of(answer: &Choice) -> Self {
        let mut ending = Self::at(answer.finish);
        ending.only_reasoning = answer.is_only_reasoning;
        if answer.refusal.is_some() {
            ending.finish_reason = Some(FinishReason::Refused);
            ending.refusal.clone_from(&answer.refusal);
        }
        ending
    }

    /// The ending for a prompt that the server did not take. Any other error is given back.
    pub(crate) fn of_error(error: Error) -> Result<Self, Error> {
        match error {
            Error::Context(_) => Ok(Self {
                error: Some(error.to_string()),
                ..Self::default()
            }),
            Error::Filtered(message) => Ok(Self {
                refusal: Some(message),
                ..Self::at(Finish::Filtered)
            }),
            _ => Err(error),
        }
    }

    /// Whether the model answered, and came to the end of its answer.
    pub(crate) fn is_whole(&self) -> bool {
        self.finish_reason == Some(FinishReason::Stop) && !self.only_reasoning
    }

    /// Whether the model's context had no room for the prompt, or for all that was to follow it.
    pub(crate) fn lacked_room(&self) -> bool {
        self.error.is_some() || self.finish_reason == Some(FinishReason::Context)
    }
}
