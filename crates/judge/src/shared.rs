//! What all runners of a sandbox share.

use std::sync::Arc;

use bugsmith_python::{ImportLog, Runtime};
use bugsmith_records::Project;
use bugsmith_workers::Memo;
use parking_lot::Mutex;

use crate::Outcome;
use crate::cache::Cache;

pub(crate) struct Shared {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) cache: Option<Mutex<Cache>>,
    /// A hash of everything outside a job that could change its verdict.
    pub(crate) identity: String,
    /// The recordings that are in memory, by the key of their suite and their part. The cache has
    /// them too.
    pub(crate) recordings: Memo<(String, u64), Arc<Recording>>,
    /// There is none unless the options ask for it.
    pub(crate) imports: Option<Mutex<ImportLog>>,
    /// What the interpreter lacks of each project's packages, by the project's key.
    pub(crate) missing_packages: Memo<String, Vec<String>>,
    /// Whether some tests of a project pass in one run, by their key.
    pub(crate) passing_together: Memo<String, bool>,
}

impl Shared {
    /// The same as `identity`, for the tests of a `project`.
    pub(crate) fn identity_in(&self, project: &Project) -> String {
        self.identity.clone() + &self.runtime.surroundings_of(project)
    }
}

/// The inputs of one part with their expected values.
pub(crate) struct Recording {
    /// The reference's run. The rest counts only if it passed.
    pub(crate) reference: Outcome,
    /// The memory that this run was given.
    pub(crate) memory: u64,
    /// They are empty if the part has no input.
    pub(crate) values: Vec<u8>,
}
