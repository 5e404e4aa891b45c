//! Runs one job at a time: from the cache if it can, and else in the worker's own interpreters.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::Instant;

use bugsmith_python::{ImportLog, Interpreters};
use bugsmith_records::Language;
use bugsmith_toolchain::Bench;

use crate::execute::execute;
use crate::log::{self, Origin};
use crate::outcome::Executed;
use crate::shared::Shared;
use crate::suite::Kind;
use crate::{Error, Job, Outcome, compiled};

/// One worker's access to the sandbox.
pub struct Runner {
    pub(crate) interpreters: Interpreters,
    /// Each is made when its language is first run.
    benches: HashMap<Language, Bench>,
    pub(crate) shared: Arc<Shared>,
    /// The processor to which this runner keeps, if any.
    pub(crate) processor: Option<usize>,
}

impl Runner {
    pub(crate) fn new(shared: Arc<Shared>, processor: Option<usize>) -> Self {
        Self {
            interpreters: Interpreters::new(Arc::clone(&shared.runtime)),
            benches: HashMap::new(),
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
        let (executed, origin) = if job.suite.language.is_python() {
            self.run_in_python(job)?
        } else {
            self.run_in_toolchain(job)?
        };
        log::run(job, &executed.outcome, origin, start);
        Ok(executed)
    }

    fn run_in_python(&mut self, job: Job<'_>) -> Result<(Executed, Origin), Error> {
        if let Some(imports) = &self.shared.imports {
            note_imports(&mut imports.lock(), job);
        }
        let shared = Arc::clone(&self.shared);
        let key = || match job.suite.in_project() {
            Some(function) => job.key(&shared.identity_in(&function.project)),
            None => job.key(&shared.identity),
        };
        self.through_cache(key, |it| execute(it, &shared, job))
    }

    fn run_in_toolchain(&mut self, job: Job<'_>) -> Result<(Executed, Origin), Error> {
        let shared = &self.shared;
        let found = shared.toolchains.get(job.suite.language)?;
        let key = || job.key(&(shared.identity.clone() + &found.identity));
        shared.through_cache(key, || {
            let bench = match self.benches.entry(job.suite.language) {
                Entry::Occupied(bench) => bench.into_mut(),
                Entry::Vacant(place) => place.insert(Bench::new(Arc::clone(&found.workshop))?),
            };
            compiled::execute(bench, job)
        })
    }

    /// For a `run` in Python's interpreters.
    pub(crate) fn through_cache(
        &mut self,
        key: impl FnOnce() -> String,
        run: impl FnOnce(&mut Interpreters) -> Result<Executed, Error>,
    ) -> Result<(Executed, Origin), Error> {
        self.shared
            .through_cache(key, || run(&mut self.interpreters))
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
        Kind::Pytest(_) | Kind::Checks(_) | Kind::Compile => {}
    }
}
