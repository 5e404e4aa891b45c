/// How a stage tells the user what it is doing. Stages compute; whoever implements this prints.
pub trait Progress: Sync {
    /// Starts a phase of `total` items, if that is known.
    fn start(&self, _phase: &str, _total: Option<usize>) {}

    fn advance(&self, _items: usize) {}

    fn warn(&self, _message: &str) {}
}

/// Reports nothing.
impl Progress for () {}
