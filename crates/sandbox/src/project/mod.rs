//! Runs a Python project's own tests with pytest, on a copy in which one file may be changed.
//!
//! [`Runner::run_pytest`](crate::Runner::run_pytest) is the one way to run them. `judge.rs` makes a
//! verdict of such a run, so that a project's functions are judged as any other program is.

mod checkout;
mod judge;
mod order;
mod report;
mod servers;

use std::path::Path;
use std::sync::Arc;

use bugsmith_files::{Error, content_key};
use bugsmith_records::{Dataset, ProjectFacts, Snapshot};

pub(crate) use self::checkout::Checkout;
pub(crate) use self::judge::{FunctionInProject, mutant_limits};
pub use self::order::{Observe, PytestOrder};
pub use self::report::{Call, ImportedModule, PytestReport, TestOutcome, TestResult, Uncollected};
pub(crate) use self::servers::PytestServers;

/// A project's files, and how its tests are started. A clone shares them.
#[derive(Debug, Clone)]
pub struct Project {
    snapshot: Arc<Snapshot>,
    facts: Arc<ProjectFacts>,
    /// Stands for all that can change a test's result.
    key: String,
}

impl Project {
    pub fn new(snapshot: Snapshot, facts: ProjectFacts) -> Self {
        let key = content_key(&[
            snapshot.sha256(),
            &content_key(&facts.import_roots),
            &content_key(&facts.pytest_arguments),
        ]);
        Self {
            snapshot: Arc::new(snapshot),
            facts: Arc::new(facts),
            key,
        }
    }

    /// The project from which a data set was built, if it was built from one.
    pub fn of_dataset(dataset: &Dataset) -> Result<Option<Self>, Error> {
        let Some(manifest) = dataset.manifest() else {
            return Ok(None);
        };
        let Some(facts) = manifest.project.clone() else {
            return Ok(None);
        };
        let snapshot = Snapshot::of_folder(dataset.path(), manifest)?;
        Ok(Some(Self::new(snapshot, facts)))
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn facts(&self) -> &ProjectFacts {
        &self.facts
    }

    /// Whether a top-level module is the project's own.
    pub(crate) fn has_module(&self, module: &str) -> bool {
        let roots = self.facts.import_roots.iter().map(Path::new);
        for root in roots.chain([Path::new("")]) {
            let stem = root.join(module);
            let file = stem.with_extension("py");
            let mut paths = self.snapshot.paths().map(Path::new);
            if paths.any(|path| path == file || path.starts_with(&stem)) {
                return true;
            }
        }
        false
    }
}
