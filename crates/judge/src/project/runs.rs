//! Runs of a project's tests that are no job, since they judge no one function.

use std::time::Instant;

use bugsmith_files::content_key;
use bugsmith_python::{Interpreters, PytestOrder, PytestReport};
use bugsmith_records::Project;

use crate::outcome::Executed;
use crate::{Error, Outcome, Runner, log, ruling};

/// What came of one run of pytest.
#[derive(Debug)]
pub struct PytestRun {
    /// It is a pass if pytest came to its end, whether or not the tests passed.
    pub ending: Outcome,
    pub report: PytestReport,
}

impl PytestRun {
    pub(crate) fn of(executed: Executed) -> Self {
        Self {
            ending: executed.outcome,
            report: PytestReport::of(&executed.recording),
        }
    }
}

impl From<bugsmith_jail::Exit> for Executed {
    fn from(exit: bugsmith_jail::Exit) -> Self {
        Self {
            outcome: ruling::by_report_with_sleep(&exit),
            recording: exit.output,
        }
    }
}

impl Runner {
    /// Runs tests of a project. It never uses the cache.
    pub fn run_pytest(
        &mut self,
        project: &Project,
        order: &PytestOrder<'_>,
    ) -> Result<PytestRun, Error> {
        let exit = self.interpreters.run_pytest(project, order)?;
        Ok(PytestRun::of(exit.into()))
    }

    /// The same for an `order` that changes no file, from the cache if it is there.
    pub fn recall_pytest(
        &mut self,
        project: &Project,
        order: &PytestOrder<'_>,
    ) -> Result<PytestRun, Error> {
        let start = Instant::now();
        let identity = self.shared.identity_in(project);
        let key = || content_key(&[&identity, project.key(), &order.key()]);
        let run =
            |interpreters: &mut Interpreters| Ok(interpreters.run_pytest(project, order)?.into());
        let (executed, origin) = self.through_cache(key, run)?;
        log::pytest(&executed.outcome, origin, start);
        Ok(PytestRun::of(executed))
    }

    /// Fails if the interpreter lacks a package that the `project`'s tests loaded in their build.
    /// It is for when they fail on the unchanged code, since they may well do without one.
    pub fn check_packages(&self, project: &Project) -> Result<(), Error> {
        let missing = self
            .shared
            .missing_packages
            .get_or_make(project.key().to_owned(), || {
                let needed = project.packages();
                let modules = needed.keys().map(String::as_str).collect();
                let mut missing = Vec::new();
                for (module, here) in self.shared.runtime.packages_for_project(modules)? {
                    if let (Some(Some(package)), None) = (needed.get(&module), here) {
                        missing.push(package.to_string());
                    }
                }
                missing.sort();
                missing.dedup();
                Ok::<_, Error>(missing)
            })?;
        if missing.is_empty() {
            return Ok(());
        }
        Err(Error::MissingPackages(missing))
    }
}
