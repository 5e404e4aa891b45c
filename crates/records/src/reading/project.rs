//! A Python project as a data set holds it.

use std::sync::Arc;

use bugsmith_files::content_key;

use super::Snapshot;
use crate::schema::ProjectFacts;

/// A project's files, and how its tests are started. A clone shares them.
#[derive(Debug, Clone)]
pub struct Project {
    snapshot: Arc<Snapshot>,
    facts: Arc<ProjectFacts>,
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

    /// Stands for all that can change a test's result.
    pub fn key(&self) -> &str {
        &self.key
    }

    pub fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    pub fn facts(&self) -> &ProjectFacts {
        &self.facts
    }
}
