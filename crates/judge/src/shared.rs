//! What all runners of a sandbox share.

use std::sync::Arc;

use bugsmith_python::{ImportLog, Runtime};
use bugsmith_records::Project;
use bugsmith_workers::Memo;
use parking_lot::Mutex;

use crate::cache::Cache;
use crate::log::Origin;
use crate::outcome::Executed;
use crate::toolchains::Toolchains;
use crate::{Error, Outcome};

pub(crate) struct Shared {
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) toolchains: Toolchains,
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
    /// Gives what the cache has under the `key`, or else stores there what comes of the `run`.
    pub(crate) fn through_cache(
        &self,
        key: impl FnOnce() -> String,
        run: impl FnOnce() -> Result<Executed, Error>,
    ) -> Result<(Executed, Origin), Error> {
        let Some(cache) = &self.cache else {
            return Ok((run()?, Origin::Run));
        };
        let key = key();
        let stored = cache.lock().get(&key);
        if let Some(executed) = stored {
            return Ok((executed, Origin::Cache));
        }
        let executed = run()?;
        // The user may install the library, which no key would show.
        if executed.outcome.missing_library.is_some() {
            return Ok((executed, Origin::Run));
        }
        Ok((cache.lock().put(&key, executed), Origin::Run))
    }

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
