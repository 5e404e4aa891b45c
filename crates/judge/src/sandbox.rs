//! The sandbox as its users see it: set up once, then given work in bulk.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bugsmith_files::content_key;
use bugsmith_messages::Progress;
use bugsmith_python::{Python, Runtime};
use bugsmith_records::{Language, Packages, ToolchainFacts};
use bugsmith_toolchain::Tools;
use bugsmith_workers::Memo;
use parking_lot::Mutex;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use crate::cache::Cache;
use crate::shared::Shared;
use crate::source_hashes::SOURCE_HASHES;
use crate::toolchains::Toolchains;
use crate::{Error, Job, Outcome, Runner};

/// Once so many bytes of recordings are in memory, they are all forgotten.
const MAX_RECORDED_BYTES: usize = 128 << 20;

/// Each job has interpreters of its own, so memory sets this limit.
const MOST_SLEEPING_JOBS: usize = 16;

/// How to set up a [`Sandbox`].
#[derive(Debug, Clone)]
pub struct Options {
    /// How many programs run at once.
    pub jobs: usize,
    /// Whether more may, where they mostly sleep.
    pub may_add_jobs: bool,
    /// The SQLite file of the verdict cache.
    pub cache: Option<PathBuf>,
    /// Whether to go on even where the system lacks a protection.
    pub allow_missing_protections: bool,
    /// Whether to note what the programs import, for [`Sandbox::packages`].
    pub notes_imports: bool,
    /// Where the toolchains of the other languages are.
    pub tools: Tools,
}

impl Default for Options {
    /// A job for each processor, no cache, and every protection required.
    fn default() -> Self {
        let jobs = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            jobs,
            may_add_jobs: false,
            cache: None,
            allow_missing_protections: false,
            notes_imports: false,
            tools: Tools::default(),
        }
    }
}

/// Runs programs, several at once. It keeps its interpreters from one call to the next.
pub struct Sandbox<'a> {
    /// The runners that no thread is using.
    idle: Mutex<Vec<Runner>>,
    shared: Arc<Shared>,
    jobs: AtomicUsize,
    /// The most that `jobs` may become.
    most_jobs: usize,
    /// It hears of a missing protection, and of trouble with the cache.
    progress: Box<dyn Progress + Send + 'a>,
}

impl<'a> Sandbox<'a> {
    /// Checks the protections and opens the cache. It starts no interpreter yet, since a run that
    /// the cache answers needs none.
    pub fn new(
        python: Python,
        options: &Options,
        progress: impl Progress + Send + 'a,
    ) -> Result<Self, Error> {
        let runtime = Runtime::new(python, options.allow_missing_protections, &progress)?;
        raise_open_files_limit();
        let shared = Arc::new(Shared {
            identity: identity(&runtime),
            toolchains: Toolchains::new(options.tools.clone(), Arc::clone(&runtime.jail)),
            runtime: Arc::new(runtime),
            cache: options.cache.as_deref().map(Cache::open).map(Mutex::new),
            recordings: Memo::with_budget(MAX_RECORDED_BYTES, |recording| recording.values.len()),
            imports: options.notes_imports.then(Mutex::default),
            missing_packages: Memo::default(),
            passing_together: Memo::default(),
        });

        let jobs = options.jobs.max(1);
        let mut runners = Vec::new();
        for processor in assign_processors(jobs) {
            runners.push(Runner::new(Arc::clone(&shared), processor));
        }
        let sandbox = Self {
            idle: Mutex::new(runners),
            shared,
            jobs: AtomicUsize::new(jobs),
            most_jobs: if options.may_add_jobs {
                jobs.max(MOST_SLEEPING_JOBS)
            } else {
                jobs
            },
            progress: Box::new(progress),
        };
        sandbox.pass_on_warnings();
        Ok(sandbox)
    }

    /// The interpreter that runs the programs.
    pub fn python(&self) -> &Python {
        &self.shared.runtime.python
    }

    /// Fails unless programs in this `language` can be run. Returns where its toolchain is.
    pub fn require(&self, language: Language) -> Result<PathBuf, Error> {
        if language.is_python() {
            return Ok(self.python().executable().to_owned());
        }
        let found = self.shared.toolchains.get(language)?;
        Ok(found.workshop.toolchain.place().to_owned())
    }

    /// The toolchains that have been needed so far.
    pub fn toolchains(&self) -> BTreeMap<Language, ToolchainFacts> {
        let in_use = self.shared.toolchains.in_use().into_iter();
        in_use
            .map(|(language, workshop)| (language, workshop.toolchain.facts()))
            .collect()
    }

    /// How many programs run at once.
    pub fn jobs(&self) -> usize {
        self.jobs.load(Ordering::Relaxed)
    }

    /// Runs more programs at once from now on, if the options allow it and they sleep as this one has.
    pub fn expect_runs_like(&self, outcome: &Outcome) {
        let busy = outcome.cpu.saturating_sub(outcome.slept);
        let factor = outcome.cpu.div_duration_f64(busy) as usize;
        let jobs = self.jobs().saturating_mul(factor.max(1));
        self.jobs.store(jobs.min(self.most_jobs), Ordering::Relaxed);
    }

    /// The names of the protections in force.
    pub fn isolation(&self) -> &[String] {
        self.shared.runtime.jail.isolation()
    }

    /// Why a project's tests get no namespaces of their own here, if they get none.
    pub fn why_no_namespaces(&self) -> Option<&str> {
        self.shared.runtime.jail.why_no_namespaces()
    }

    /// The packages in which a project's tests find these `modules`.
    pub fn packages_for_project(&self, modules: Vec<&str>) -> Result<Packages, Error> {
        Ok(self.shared.runtime.packages_for_project(modules)?)
    }

    /// The packages that the programs and tests so far import, or lack. It is `None` unless
    /// [`Options::notes_imports`] is set.
    pub fn packages(&self) -> Result<Option<Packages>, Error> {
        match &self.shared.imports {
            Some(imports) => Ok(Some(imports.lock().packages(self.python())?)),
            None => Ok(None),
        }
    }

    /// How many runs there have been, which leaves out what the cache answered.
    pub fn runs(&self) -> usize {
        let in_toolchains = self
            .shared
            .toolchains
            .in_use()
            .into_values()
            .map(|it| it.runs());
        self.shared.runtime.runs() + in_toolchains.sum::<usize>()
    }

    /// Runs one job on the calling thread.
    pub fn run(&self, job: Job<'_>) -> Result<Outcome, Error> {
        let outcome = self.lease_runner().runner().run(job);
        self.pass_on_warnings();
        outcome
    }

    /// Calls `work` on each item in parallel, and returns the results in order.
    pub fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T, IntoIter: Send>,
        work: impl Fn(&mut Runner, T) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let mut results = Vec::new();
        self.stream(items, work, |result| {
            results.push(result);
            Ok(())
        })?;
        Ok(results)
    }

    /// Like [`map`](Self::map), but hands each result to `sink` in order, so that any number of
    /// them fit in memory. `work` and `sink` may fail in their own way.
    pub fn stream<T, R: Send, E: Send>(
        &self,
        items: impl IntoIterator<Item = T, IntoIter: Send>,
        work: impl Fn(&mut Runner, T) -> Result<R, E> + Sync,
        sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        let work = &work;
        let caller = std::thread::current().id();
        let new_worker = || {
            let mut lease = self.lease_runner();
            // If no thread could be started, the caller's own works, and it must stay free.
            if std::thread::current().id() != caller {
                lease.keep_to_its_processor();
            }
            move |item| {
                let result = work(lease.runner(), item);
                self.pass_on_warnings();
                result
            }
        };
        bugsmith_workers::for_each(self.jobs(), items, new_worker, sink)
    }

    fn pass_on_warnings(&self) {
        if let Some(cache) = &self.shared.cache {
            for warning in cache.lock().warnings.drain(..) {
                self.progress.warn(&warning);
            }
        }
    }

    fn lease_runner(&self) -> Lease<'_> {
        Lease {
            runner: self.idle.lock().pop(),
            sandbox: self,
        }
    }
}

impl Drop for Sandbox<'_> {
    /// Each interpreter takes a few milliseconds to end, so they do it together.
    fn drop(&mut self) {
        let runners = std::mem::take(self.idle.get_mut());
        let _ = bugsmith_workers::map(self.jobs(), runners, |runner| {
            drop(runner);
            Ok::<_, Error>(())
        });
    }
}

/// A runner that goes back to the idle ones when it is dropped, with its interpreters still warm.
struct Lease<'a> {
    /// It is `None` until it is first needed, if no runner was idle.
    runner: Option<Runner>,
    sandbox: &'a Sandbox<'a>,
}

impl Lease<'_> {
    fn runner(&mut self) -> &mut Runner {
        self.runner
            .get_or_insert_with(|| Runner::new(Arc::clone(&self.sandbox.shared), None))
    }

    /// Keeps the calling thread to the runner's processor, if it has one.
    fn keep_to_its_processor(&mut self) {
        if let Some(processor) = self.runner().processor {
            let mut only = CpuSet::new();
            only.set(processor);
            let _ = sched_setaffinity(None, &only);
        }
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let Some(runner) = self.runner.take() {
            self.sandbox.idle.lock().push(runner);
        }
    }
}

/// Each server takes six descriptors, so many jobs need more than the usual soft limit.
fn raise_open_files_limit() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let raised = Rlimit {
        current: maximum,
        maximum,
    };
    let _ = setrlimit(Resource::Nofile, raised);
}

/// A hash of everything outside a job that could change its verdict. It is part of each key of the
/// cache.
fn identity(runtime: &Runtime) -> String {
    // A program gets less than its job says where one of these is lower.
    let resources = [
        Resource::As,
        Resource::Stack,
        Resource::Fsize,
        Resource::Cpu,
    ];
    let hard_limits = resources.map(|resource| getrlimit(resource).maximum);

    let setting = format!("{:?} {hard_limits:?}", runtime.jail.isolation());
    let mut rules = env!("CARGO_PKG_VERSION").to_owned();
    for (_, hash) in SOURCE_HASHES {
        rules += hash;
    }
    content_key(&[&runtime.python.identity, &rules, &setting])
}

/// Gives each job a processor of its own, if there are exactly as many processors as jobs.
///
/// A run that stays on one processor is a fifth faster. But with any other number of jobs, the
/// kernel must be free to move them.
fn assign_processors(jobs: usize) -> Vec<Option<usize>> {
    let allowed = sched_getaffinity(None).unwrap_or_default();
    let mut one_each = Vec::new();
    for processor in 0..CpuSet::MAX_CPU {
        if allowed.is_set(processor) {
            one_each.push(Some(processor));
        }
    }

    if one_each.len() == jobs {
        one_each
    } else {
        vec![None; jobs]
    }
}
