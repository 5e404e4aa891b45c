//! A Python project as a data set holds it.

use std::sync::Arc;

use bugsmith_files::content_key;

use super::Snapshot;
use crate::schema::{Packages, ProjectFacts, SuiteTest};

/// A project's files, and how its tests are started. A clone shares them.
#[derive(Debug, Clone)]
pub struct Project {
    snapshot: Arc<Snapshot>,
    facts: Arc<ProjectFacts>,
    key: String,
    /// These two are empty until its tests have been surveyed.
    test_ids: Arc<[String]>,
    packages: Arc<Packages>,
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
            test_ids: Arc::default(),
            packages: Arc::default(),
        }
    }

    /// The same with all tests of its `suite`, and the `packages` that they load.
    pub fn surveyed(self, suite: &[SuiteTest], packages: Packages) -> Self {
        Self {
            test_ids: suite.iter().map(|test| test.test.clone()).collect(),
            packages: Arc::new(packages),
            ..self
        }
    }

    /// In the suite's order, with those that are set aside.
    pub fn test_ids(&self) -> &[String] {
        &self.test_ids
    }

    pub fn packages(&self) -> &Packages {
        &self.packages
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
