//! Runs one job at a time: from the cache if it can, and else in the worker's own interpreters.

use std::sync::Arc;
use std::time::Instant;

use bugsmith_python::{ImportLog, Interpreters, PytestOrder, PytestReport};
use bugsmith_records::Project;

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

    /// Runs tests of a project. It never uses the cache.
    pub fn run_pytest(
        &mut self,
        project: &Project,
        order: &PytestOrder<'_>,
    ) -> Result<PytestReport, Error> {
        Ok(self.interpreters.run_pytest(project, order)?)
    }

    pub(crate) fn run_or_recall(&mut self, job: Job<'_>) -> Result<Executed, Error> {
        let start = Instant::now();
        if let Some(imports) = &self.shared.imports {
            note_imports(&mut imports.lock(), job);
        }
        let Some(cache) = &self.shared.cache else {
            let executed = execute(&mut self.interpreters, job)?;
            log::run(job, &executed.outcome, Origin::Run, start);
            return Ok(executed);
        };

        let key = job.key(&self.shared.identity);
        let stored = cache.lock().get(&key);
        if let Some(executed) = stored {
            log::run(job, &executed.outcome, Origin::Cache, start);
            return Ok(executed);
        }
        let executed = execute(&mut self.interpreters, job)?;
        let executed = cache.lock().put(&key, executed);
        log::run(job, &executed.outcome, Origin::Run, start);
        Ok(executed)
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
        Kind::Pytest(function) => {
            if log.are_new(&function.key) {
                log.add_in_project(job.program, &function.project);
            }
        }
        Kind::Compile => {}
    }
}
