//! Runs one job at a time: from the cache if it can, and else in the worker's own interpreters.

use std::sync::Arc;
use std::time::Instant;

use bugsmith_python::{ImportLog, Interpreters};

use crate::execute::execute;
use crate::log::{self, Origin};
use crate::outcome::Executed;
use crate::shared::Shared;
use crate::suite::Kind;
use crate::{Error, Job, Outcome};

/// One worker's access to the sandbox.
pub struct Runner {
    pub(crate) interpreters: Interpreters,
    pub(crate) shared: Arc<Shared>,
    /// The processor to which this runner keeps, if any.
    pub(crate) processor: Option<usize>,
}

impl Runner {
    pub(crate) fn new(shared: Arc<Shared>, processor: Option<usize>) -> Self {
        Self {
            interpreters: Interpreters::new(Arc::clone(&shared.runtime)),
            shared,
            processor,
        }
    }

    /// Gives the job's outcome, from the cache if it is there, and logs it as a debug event.
    pub fn run(&mut self, job: Job<'_>) -> Result<Outcome, Error> {
        Ok(self.run_or_recall(job)?.outcome)
    }

    pub(crate) fn run_or_recall(&mut self, job: Job<'_>) -> Result<Executed, Error> {
        let start = Instant::now();
        if let Some(imports) = &self.shared.imports {
            note_imports(&mut imports.lock(), job);
        }
        let shared = Arc::clone(&self.shared);
        let key = || match job.suite.in_project() {
            Some(function) => job.key(&shared.identity_in(&function.project)),
            None => job.key(&shared.identity),
        };
        let (executed, origin) = self.through_cache(key, |it| execute(it, &shared, job))?;
        log::run(job, &executed.outcome, origin, start);
        Ok(executed)
    }

    /// Gives what the cache has under the `key`, or else stores there what comes of the `run`.
    pub(crate) fn through_cache(
        &mut self,
        key: impl FnOnce() -> String,
        run: impl FnOnce(&mut Interpreters) -> Result<Executed, Error>,
    ) -> Result<(Executed, Origin), Error> {
        let Some(cache) = &self.shared.cache else {
            return Ok((run(&mut self.interpreters)?, Origin::Run));
        };
        let key = key();
        let stored = cache.lock().get(&key);
        if let Some(executed) = stored {
            return Ok((executed, Origin::Cache));
        }
        let executed = run(&mut self.interpreters)?;
        Ok((cache.lock().put(&key, executed), Origin::Run))
    }
}

fn note_imports(log: &mut ImportLog, job: Job<'_>) {
    match &job.suite.kind {
        Kind::Function(tests) | Kind::Oracle(tests) => {
            if log.are_new(&tests.key) {
                log.add(&tests.code);
            }
            log.add(job.program);
        }
        Kind::Stdio(_) | Kind::Unanswered(_) => log.add(job.program),
        // A project's survey sees what its tests really load.
        Kind::Pytest(_) | Kind::Compile => {}
    }
}
