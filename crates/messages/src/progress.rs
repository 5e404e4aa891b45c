//! How a stage tells the user what it is doing.

/// Hears of a stage's progress and warnings. Stages compute; whoever implements this prints.
///
/// `&()` is the one that reports nothing.
pub trait Progress: Sync {
    /// Starts a phase of `total` items, if that number is known.
    fn start(&self, _phase: &str, _total: Option<usize>) {}

    /// Counts more items of the current phase as done.
    fn advance(&self, _items: usize) {}

    /// Tells of something that may make the result other than the user expects.
    fn warn(&self, _message: &str) {}

    /// Tells of something that is as it should be, such as a download.
    fn note(&self, _message: &str) {}
}

impl Progress for () {}
