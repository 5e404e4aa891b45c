//! The choices that a user makes about which samples are made, and how.

use bugsmith_model::Sampling;
use bugsmith_records::{Method, Mode};

use crate::repair_command::RepairCommand;
use crate::rewrite::Rewrite;

/// Which samples are made, and how.
#[derive(Debug, Clone)]
pub struct Settings {
    /// The modes, without repeats.
    pub modes: Vec<Mode>,
    /// The methods, without repeats.
    pub methods: Vec<Method>,
    /// The number of samples for each instance, mode and method.
    pub n: u32,
    /// How the model draws its tokens.
    pub sampling: Sampling,
    /// The most new tokens. `None` gives the paper's limit for each kind of instance.
    pub max_tokens: Option<u32>,
    /// Each sample's own seed is derived from this one.
    pub seed: u64,
    /// A line is rewritten if its likelihood gap is above this.
    pub threshold: f64,
    /// What is done with such a line.
    pub rewrite: Rewrite,
    /// What repairs a finished program. Without a command, a model does.
    pub repair_command: Option<RepairCommand>,
    /// How many requests may be under way at once.
    pub concurrency: usize,
}

impl Settings {
    pub(crate) fn asks_for(&self, mode: Mode, method: Method) -> bool {
        self.modes.contains(&mode) && self.methods.contains(&method)
    }
}
