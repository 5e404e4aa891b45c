//! Remembers the warnings that belong in a manifest.

use parking_lot::Mutex;

use crate::progress::Progress;

/// Passes everything on to the caller's [`Progress`], and keeps a copy of each warning.
pub struct WarningLog<'a> {
    progress: &'a dyn Progress,
    warnings: Mutex<Vec<String>>,
}

impl<'a> WarningLog<'a> {
    pub fn new(progress: &'a dyn Progress) -> Self {
        Self {
            progress,
            warnings: Mutex::default(),
        }
    }

    /// The caller's own [`Progress`].
    pub fn listener(&self) -> &'a dyn Progress {
        self.progress
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner()
    }
}

impl Progress for WarningLog<'_> {
    fn start(&self, phase: &str, total: Option<usize>) {
        self.progress.start(phase, total);
    }

    fn advance(&self, items: usize) {
        self.progress.advance(items);
    }

    fn warn(&self, message: &str) {
        self.progress.warn(message);
        let mut warnings = self.warnings.lock();
        warnings.push(message.to_owned());
    }

    fn note(&self, message: &str) {
        self.progress.note(message);
    }
}
