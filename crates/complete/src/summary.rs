//! Counts how the samples of a run ended.

use crate::ending::{Ending, FinishReason};

/// The numbers of samples, in the modes and methods that were asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Summary {
    /// The number of instances that the samples are of.
    pub instances: usize,
    /// Those that the file held already.
    pub found: usize,
    /// Those that this run added.
    pub made: usize,
    /// Those that ended at the token limit.
    pub at_limit: usize,
    /// Those that ended early, since the model's context was full.
    pub context_full: usize,
    /// Those that the server's content filter ended, or whose prompt it refused.
    pub filtered: usize,
    /// Those that the model refused to write.
    pub refused: usize,
    /// Those in which the model reasoned and gave no answer.
    pub only_reasoning: usize,
    /// Those that have an `error` and no completion.
    pub errors: usize,
}

impl Summary {
    pub(crate) fn count_ending(&mut self, ending: &Ending) {
        match ending.finish_reason {
            Some(FinishReason::Length) => self.at_limit += 1,
            Some(FinishReason::Context) => self.context_full += 1,
            Some(FinishReason::Filtered) => self.filtered += 1,
            Some(FinishReason::Refused) => self.refused += 1,
            Some(FinishReason::Stop | FinishReason::Unknown) | None => {}
        }
        if ending.only_reasoning {
            self.only_reasoning += 1;
        }
        if ending.error.is_some() {
            self.errors += 1;
        }
    }
}
