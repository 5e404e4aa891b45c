//! How a job runs programs.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, thread};

use bugsmith_files::paths;
use bugsmith_judge::{Options, Sandbox, Tools};
use bugsmith_messages::{Progress, counts};
use bugsmith_python::Python;
use bugsmith_records::{Language, Manifest, Shard};

use crate::Error;

/// The options of every job that runs programs.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RunOptions {
    /// How many programs run at once. By default, one for each processor that the job was given.
    pub jobs: Option<usize>,
    /// The interpreter, CPython 3.8 or later. By default, it is that of the Python environment
    /// in which this program is installed, or else `python3` on the path.
    pub python: Option<PathBuf>,
    /// Where the toolchains and the libraries of the other languages are.
    pub tools: Tools,
    /// Whether verdicts are read from the user's cache and written to it, as they are by default.
    pub use_cache: bool,
    /// Go on where the system lacks a protection.
    pub allow_weak_sandbox: bool,
    /// It is called with each warning of the sandbox, which the job's [`Progress`] hears of too.
    pub warn: fn(&str),
}

impl Default for RunOptions {
    fn default() -> Self {
        Self {
            jobs: None,
            python: None,
            tools: Tools::default(),
            use_cache: true,
            allow_weak_sandbox: false,
            warn: |_| {},
        }
    }
}

/// What a sandbox is set up for.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    /// A build, whose manifest has the packages that its programs import.
    Building(Option<Shard>),
    Judging(Option<Shard>),
}

impl RunOptions {
    pub(crate) fn sandbox<'a>(
        &self,
        purpose: Purpose,
        progress: &'a dyn Progress,
    ) -> Result<Sandbox<'a>, Error> {
        if let Some(jobs) = self.jobs {
            counts::check_at_once("the number of jobs", jobs)?;
        }
        let (Purpose::Building(shard) | Purpose::Judging(shard)) = purpose;
        let mut options = Options {
            notes_imports: matches!(purpose, Purpose::Building(_)),
            allow_missing_protections: self.allow_weak_sandbox,
            tools: with_real_paths(&self.tools)?,
            ..Options::default()
        };
        match self.jobs.or_else(processors_from_slurm) {
            Some(jobs) => options.jobs = jobs,
            None => options.may_add_jobs = true,
        }
        if self.use_cache {
            let may_be_on_cluster = shard.is_some() || env::var_os("SLURM_JOB_ID").is_some();
            options.cache = Some(if may_be_on_cluster {
                paths::verdict_cache_of_this_node()
            } else {
                paths::verdict_cache()
            });
        }

        let python = find_python(self.python.as_deref())?;
        let warnings = SandboxWarnings {
            progress,
            also: self.warn,
        };
        Ok(Sandbox::new(python, &options, warnings)?)
    }

    /// Sets up the sandbox on another thread while `prepare` reads the input, since asking Python
    /// about itself takes as long.
    pub(crate) fn sandbox_while<'a, T>(
        &self,
        purpose: Purpose,
        progress: &'a dyn Progress,
        prepare: impl FnOnce() -> Result<T, Error>,
    ) -> Result<(Sandbox<'a>, T), Error> {
        thread::scope(|scope| {
            let set_up = thread::Builder::new()
                .spawn_scoped(scope, || self.sandbox(purpose, progress))
                .map_err(Error::machine)?;
            let prepared = prepare()?;
            match set_up.join() {
                Ok(sandbox) => Ok((sandbox?, prepared)),
                Err(panic) => std::panic::resume_unwind(panic),
            }
        })
    }
}

/// A confined process works in another folder, so it needs the whole path of each library.
pub(crate) fn with_real_paths(tools: &Tools) -> Result<Tools, Error> {
    let mut tools = tools.clone();
    for library in &mut tools.libraries {
        *library = library
            .canonicalize()
            .map_err(|cause| bugsmith_files::Error::input(library, cause))?;
    }
    Ok(tools)
}

struct SandboxWarnings<'a> {
    progress: &'a dyn Progress,
    also: fn(&str),
}

impl Progress for SandboxWarnings<'_> {
    fn warn(&self, message: &str) {
        self.progress.warn(message);
        (self.also)(message);
    }
}

/// An interpreter that the user named and that does not work is bad input. A missing `python3` is
/// the machine's fault.
pub(crate) fn find_python(named: Option<&Path>) -> Result<Python, Error> {
    let installed_beside = paths::python_of_own_environment();
    match Python::find(named.or(installed_beside.as_deref())) {
        Ok(python) => Ok(python),
        Err(error) if named.is_some() => Err(Error::input(error)),
        Err(error) => Err(error.into()),
    }
}

/// Fails unless programs in all these `languages` can be run.
pub(crate) fn require(sandbox: &Sandbox<'_>, languages: &BTreeSet<Language>) -> Result<(), Error> {
    for &language in languages {
        sandbox.require(language)?;
    }
    Ok(())
}

/// A manifest that records how the programs in these `languages` were run.
pub(crate) fn manifest(
    kind: &str,
    sandbox: &Sandbox<'_>,
    languages: &BTreeSet<Language>,
) -> Result<Manifest, Error> {
    let mut manifest = Manifest::new(kind);
    manifest.toolchains = sandbox.toolchains();
    manifest
        .toolchains
        .retain(|language, _| languages.contains(language));
    if languages.contains(&Language::Python) || manifest.toolchains.is_empty() {
        manifest.python_version = Some(sandbox.python().version().to_owned());
        manifest.packages = sandbox.packages()?;
    }
    manifest.isolation = Some(sandbox.isolation().to_vec());
    Ok(manifest)
}

/// Not every cluster confines a task to the processors that it was given.
fn processors_from_slurm() -> Option<usize> {
    let count: u16 = env::var("SLURM_CPUS_PER_TASK").ok()?.parse().ok()?;
    Some(count.into())
}
