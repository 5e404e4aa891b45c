//! The sandbox as its users see it: set up once, then given work in bulk.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use bugsmith_files::content_key;
use bugsmith_records::Packages;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use crate::cache::Cache;
use crate::confine::Spawner;
use crate::error::fault;
use crate::helper::Host;
use crate::lock::lock;
use crate::protection::Isolation;
use crate::recording::Recordings;
use crate::shared::Shared;
use crate::source_hashes::SOURCE_HASHES;
use crate::{Error, Job, Outcome, Protection, Python, Runner};

/// How to set up a [`Sandbox`].
#[derive(Debug, Clone)]
pub struct Options {
    /// How many programs run at once.
    pub jobs: usize,
    /// The SQLite file of the verdict cache.
    pub cache: Option<PathBuf>,
    /// Whether to go on even where the system lacks a protection.
    pub allow_missing_protections: bool,
    /// Is told of a missing protection, and of trouble with the cache.
    pub warn: fn(&str),
    /// Whether to note what the programs import, for [`Sandbox::packages`].
    pub notes_imports: bool,
}

impl Default for Options {
    /// A job for each processor, no cache, and every protection required.
    fn default() -> Self {
        let jobs = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            jobs,
            cache: None,
            allow_missing_protections: false,
            warn: |_| {},
            notes_imports: false,
        }
    }
}

/// Runs programs, several at once. It keeps its interpreters from one call to the next.
pub struct Sandbox {
    /// The runners that no thread is using.
    idle: Mutex<Vec<Runner>>,
    shared: Arc<Shared>,
    jobs: usize,
}

impl Sandbox {
    /// Checks the protections and opens the cache. It starts no interpreter yet, since a run that
    /// the cache answers needs none.
    pub fn new(python: Python, options: &Options) -> Result<Self, Error> {
        let isolation = Isolation::new(
            Protection::survey(&python),
            options.allow_missing_protections,
            options.warn,
        )?;
        raise_open_files_limit();

        let identity = identity(&python, &isolation);
        let host = Host {
            python,
            isolation,
            spawner: Spawner::new().map_err(fault("start a thread"))?,
        };
        let cache_path = options.cache.as_ref();
        let shared = Arc::new(Shared {
            host,
            cache: cache_path.map(|path| Mutex::new(Cache::open(path, options.warn))),
            identity,
            compiled_tests: Mutex::default(),
            recordings: Recordings::default(),
            imports: options.notes_imports.then(Mutex::default),
            runs: AtomicUsize::new(0),
        });

        let jobs = options.jobs.max(1);
        let mut runners = Vec::new();
        for processor in assign_processors(jobs) {
            runners.push(Runner::new(Arc::clone(&shared), processor));
        }
        Ok(Self {
            idle: Mutex::new(runners),
            shared,
            jobs,
        })
    }

    /// The interpreter that runs the programs.
    pub fn python(&self) -> &Python {
        &self.shared.host.python
    }

    /// The names of the protections in force.
    pub fn isolation(&self) -> &[String] {
        &self.shared.host.isolation.names
    }

    /// The packages that the programs and tests so far import, or lack. It is `None` unless
    /// [`Options::notes_imports`] is set.
    pub fn packages(&self) -> Result<Option<Packages>, Error> {
        match &self.shared.imports {
            Some(imports) => Ok(Some(lock(imports).packages(self.python())?)),
            None => Ok(None),
        }
    }

    /// How many children have been forked, which leaves out what the cache answered.
    pub fn runs(&self) -> usize {
        self.shared.runs.load(Ordering::Relaxed)
    }

    /// Runs one job on the calling thread.
    pub fn run(&self, job: Job<'_>) -> Result<Outcome, Error> {
        self.lease_runner().runner().run(job)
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
            move |item| work(lease.runner(), item)
        };
        bugsmith_workers::for_each(self.jobs, items, new_worker, sink)
    }

    /// Like [`stream`](Self::stream), for `work` that can fail only as the sandbox does. It stays
    /// for callers of the released interface; `stream` is simpler to use.
    pub fn for_each<T: Send, R: Send, E: From<Error>>(
        &self,
        items: impl IntoIterator<Item = T, IntoIter: Send>,
        work: impl Fn(&mut Runner, T) -> Result<R, Error> + Sync,
        mut sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        // The sink's error need not be `Send`, so it waits here, and `Stop::Sink` stands for it.
        let mut sink_error = None;
        let result = self.stream(
            items,
            |runner, item| work(runner, item).map_err(Stop::Sandbox),
            |result| {
                if let Err(error) = sink(result) {
                    sink_error = Some(error);
                    return Err(Stop::Sink);
                }
                Ok(())
            },
        );

        if let Err(Stop::Sandbox(error)) = result {
            return Err(error.into());
        }
        match sink_error {
            Some(error) => Err(error),
            None => Ok(()),
        }
    }

    fn lease_runner(&self) -> Lease<'_> {
        Lease {
            runner: lock(&self.idle).pop(),
            sandbox: self,
        }
    }
}

/// What ended [`Sandbox::for_each`] early.
enum Stop {
    Sandbox(Error),
    Sink,
}

/// A runner that goes back to the idle ones when it is dropped, with its interpreters still warm.
struct Lease<'a> {
    /// It is `None` until it is first needed, if no runner was idle.
    runner: Option<Runner>,
    sandbox: &'a Sandbox,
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
            lock(&self.sandbox.idle).push(runner);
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
fn identity(python: &Python, isolation: &Isolation) -> String {
    // A program gets less than its job says where one of these is lower.
    let resources = [
        Resource::As,
        Resource::Stack,
        Resource::Fsize,
        Resource::Cpu,
    ];
    let hard_limits = resources.map(|resource| getrlimit(resource).maximum);

    let setting = format!("{:?} {hard_limits:?}", isolation.names);
    let mut rules = env!("CARGO_PKG_VERSION").to_owned();
    for (_, hash) in SOURCE_HASHES {
        rules += hash;
    }
    content_key(&[&python.identity, &rules, &setting])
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
