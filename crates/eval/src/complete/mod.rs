//! Samples completions of a data set's prefixes from a model, by the paper's four methods.

mod chat;
mod draft;
mod layout;
mod methods;
mod repair;
mod rewrite;
mod run;
mod samples;
mod stop;
mod task;

use bugsmith_model::Sampling;
use bugsmith_records::{Blame, Diagnose};
use serde::{Deserialize, Serialize};

pub use repair::RepairCommand;
pub use rewrite::Rewrite;
pub use run::{Summary, complete};
pub use task::Tasks;

/// Which of an instance's two prefixes is completed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Clean,
    Buggy,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    Naive,
    Removal,
    CompleteRewrite,
    RewriteComplete,
}

#[derive(Debug, Clone)]
pub struct Settings {
    /// Without repeats, as are the methods.
    pub modes: Vec<Mode>,
    pub methods: Vec<Method>,
    /// Samples for each instance, mode and method.
    pub n: u32,
    pub sampling: Sampling,
    /// `None` gives the paper's limit for each kind of instance.
    pub max_tokens: Option<u32>,
    pub seed: u64,
    pub threshold: f64,
    pub rewrite: Rewrite,
    /// Without one, a model repairs.
    pub repair_command: Option<RepairCommand>,
    pub concurrency: usize,
}

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    File(#[from] bugsmith_records::Error),
    #[error(transparent)]
    Model(#[from] bugsmith_model::Error),
    #[error("{0}")]
    Usage(String),
    #[error("{0}")]
    Repair(String),
}

impl Diagnose for Error {
    fn blame(&self) -> Blame {
        match self {
            Self::File(error) => error.blame(),
            Self::Model(error) => error.blame(),
            Self::Usage(_) => Blame::Input,
            Self::Repair(_) => Blame::Machine,
        }
    }

    fn advice(&self) -> Option<&'static str> {
        match self {
            Self::File(error) => error.advice(),
            Self::Model(error) => error.advice(),
            Self::Usage(_) | Self::Repair(_) => None,
        }
    }
}
