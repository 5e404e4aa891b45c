//! What all workers share to run Python programs.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use bugsmith_jail::{Error, Jail};
use bugsmith_messages::Progress;
use bugsmith_workers::Memo;

use crate::Python;
use crate::compiler::Unit;

/// The most bytes of compiled tests that are kept in memory.
const MAX_COMPILED_BYTES: usize = 48 << 20;

/// An interpreter, and the jail in which its processes run.
pub struct Runtime {
    pub python: Python,
    pub jail: Jail,
    /// Marshalled code, by the key of its tests and how they were compiled. Compiling the
    /// tests is most of the cost of a short run, so it is done once for all programs of a problem.
    pub(crate) compiled_tests: Memo<(String, Unit), Arc<[u8]>>,
    /// The marshalled code of our own modules, by their names.
    pub(crate) compiled_modules: Memo<&'static str, Arc<[u8]>>,
    takes_modules_backwards: AtomicBool,
    runs: AtomicUsize,
}

impl Runtime {
    /// Checks the protections. It starts no interpreter yet.
    pub fn new(
        python: Python,
        allow_missing_protections: bool,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        Ok(Self {
            jail: Jail::new(python.protections(), allow_missing_protections, progress)?,
            python,
            compiled_tests: Memo::with_budget(MAX_COMPILED_BYTES, |code| code.len()),
            compiled_modules: Memo::default(),
            takes_modules_backwards: AtomicBool::new(false),
            runs: AtomicUsize::new(0),
        })
    }

    /// How many children have been forked.
    pub fn runs(&self) -> usize {
        self.runs.load(Ordering::Relaxed)
    }

    /// It is true for every second caller.
    pub(crate) fn takes_modules_backwards(&self) -> bool {
        self.takes_modules_backwards
            .fetch_xor(true, Ordering::Relaxed)
    }

    pub(crate) fn count_run(&self) {
        self.runs.fetch_add(1, Ordering::Relaxed);
    }
}
