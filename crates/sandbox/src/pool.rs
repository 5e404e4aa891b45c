//! The sandbox as its users see it: set up once, then given work in bulk.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use bugsmith_records::content_key;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};

use crate::cache::Cache;
use crate::confine::Spawner;
use crate::error::fault;
use crate::helper::Host;
use crate::protection::{LANDLOCK, SECCOMP};
use crate::runner::{Shared, lock};
use crate::{Error, Job, Outcome, Protection, Python, Runner, compiler, server};

#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Options {
    /// How many programs run at once.
    pub jobs: usize,
    /// The SQLite file of the verdict cache.
    pub cache: Option<PathBuf>,
    /// Go on even where the system lacks a protection.
    pub allow_missing_protections: bool,
    pub warn: fn(&str),
}

impl Default for Options {
    fn default() -> Self {
        let jobs = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            jobs,
            cache: None,
            allow_missing_protections: false,
            warn: |_| {},
        }
    }
}

pub struct Sandbox {
    idle: Mutex<Vec<Runner>>,
    shared: Arc<Shared>,
    jobs: usize,
    isolation: Vec<String>,
}

impl Sandbox {
    /// Starts no interpreter yet: a run that the cache answers needs none.
    pub fn new(python: Python, options: &Options) -> Result<Self, Error> {
        let isolation = Protection::in_force(
            Protection::survey(&python),
            options.allow_missing_protections,
            options.warn,
        )?;

        // Each server takes six descriptors, which many jobs make more than the usual soft limit.
        let files = getrlimit(Resource::Nofile);
        let _ = setrlimit(
            Resource::Nofile,
            Rlimit {
                current: files.maximum,
                ..files
            },
        );
        let hard = [
            Resource::As,
            Resource::Stack,
            Resource::Fsize,
            Resource::Cpu,
        ]
        .map(|limit| getrlimit(limit).maximum);
        let setting = format!("{} {isolation:?} {hard:?}", env!("CARGO_PKG_VERSION"));
        let identity = content_key(&[
            &python.identity,
            server::MODULES,
            compiler::MODULES,
            &setting,
        ]);
        let has = |name: &str| isolation.iter().any(|present| present == name);
        let spawner = Spawner::new().map_err(fault("start a thread"))?;
        let shared = Shared {
            host: Host {
                python,
                landlock: has(LANDLOCK),
                seccomp: has(SECCOMP),
                spawner,
            },
            cache: options
                .cache
                .as_ref()
                .map(|path| Mutex::new(Cache::open(path, options.warn))),
            identity,
            compiled: Mutex::default(),
            runs: AtomicUsize::new(0),
        };
        let (shared, jobs) = (Arc::new(shared), options.jobs.max(1));
        let runners = processors(jobs)
            .into_iter()
            .map(|processor| Runner::new(Arc::clone(&shared), processor));
        Ok(Self {
            idle: Mutex::new(runners.collect()),
            shared,
            jobs,
            isolation,
        })
    }

    pub fn python(&self) -> &Python {
        &self.shared.host.python
    }

    /// The names of the protections in force.
    pub fn isolation(&self) -> &[String] {
        &self.isolation
    }

    /// How many children have been forked, which leaves out what the cache answered.
    pub fn runs(&self) -> usize {
        self.shared.runs.load(Ordering::Relaxed)
    }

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
        let new_worker = || {
            let mut lease = self.lease_runner();
            lease.keep_to_its_processor();
            move |item| work(lease.runner(), item)
        };
        bugsmith_workers::for_each(self.jobs, items, new_worker, sink)
    }

    /// Like [`stream`](Self::stream), for `work` that can fail only as the sandbox does.
    pub fn for_each<T: Send, R: Send, E: From<Error>>(
        &self,
        items: impl IntoIterator<Item = T, IntoIter: Send>,
        work: impl Fn(&mut Runner, T) -> Result<R, Error> + Sync,
        mut sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        // The sink's error need not be `Send`, so it waits here, and `None` stands for it.
        let mut sink_error = None;
        let result = self.stream(
            items,
            |runner, item| work(runner, item).map_err(Some),
            |result| {
                sink_error = sink(result).err();
                if sink_error.is_some() {
                    Err(None)
                } else {
                    Ok(())
                }
            },
        );
        if let Err(Some(error)) = result {
            return Err(error.into());
        }
        sink_error.map_or(Ok(()), Err)
    }

    fn lease_runner(&self) -> Lease<'_> {
        Lease {
            runner: lock(&self.idle).pop(),
            sandbox: self,
        }
    }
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

/// A processor for each job, when there is exactly one each. A run that stays on one is a fifth faster, but with any
/// other number of jobs the kernel must be free to move them.
fn processors(jobs: usize) -> Vec<Option<usize>> {
    let allowed = sched_getaffinity(None).unwrap_or_default();
    let each: Vec<_> = (0..CpuSet::MAX_CPU)
        .filter(|&processor| allowed.is_set(processor))
        .map(Some)
        .collect();
    if each.len() == jobs {
        each
    } else {
        vec![None; jobs]
    }
}
