//! Counts how the samples of a run ended.

use bugsmith_model::Finish;

/// The numbers of samples, in the modes and methods that were asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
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
    /// Those that the server's content filter ended.
    pub filtered: usize,
    /// Those that have an `error` and no completion.
    pub errors: usize,
}

impl Summary {
    pub(super) fn count_ending(&mut self, finish: Option<Finish>, error: Option<&str>) {
        match finish {
            Some(Finish::Length) => self.at_limit += 1,
            Some(Finish::Context) => self.context_full += 1,
            Some(Finish::Filtered) => self.filtered += 1,
            Some(Finish::Stop) | None => {}
        }
        if error.is_some() {
            self.errors += 1;
        }
    }
}
