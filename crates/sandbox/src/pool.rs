//! The sandbox as its users see it: set up once, then given work in bulk.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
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

/// How far each job may run ahead of one slow item, which bounds the results that wait in memory.
const LOOKAHEAD: usize = 1 << 11;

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
        self.with_runner(|runner| runner.run(job))
    }

    /// Calls `work` on each item in parallel, and returns the results in order.
    pub fn map<T: Send, R: Send>(
        &self,
        items: impl IntoIterator<Item = T, IntoIter: Send>,
        work: impl Fn(&mut Runner, T) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let mut results = Vec::new();
        self.for_each(items, work, |result| {
            results.push(result);
            Ok::<_, Error>(())
        })?;
        Ok(results)
    }

    /// Like [`map`](Self::map), but hands each result to `sink` in order, so that any number fit in memory.
    pub fn for_each<T: Send, R: Send, E: From<Error>>(
        &self,
        items: impl IntoIterator<Item = T, IntoIter: Send>,
        work: impl Fn(&mut Runner, T) -> Result<R, Error> + Sync,
        mut sink: impl FnMut(R) -> Result<(), E>,
    ) -> Result<(), E> {
        // Whoever takes an item queues a slot for its result under the same lock, so slots are in the items' order.
        let (queue, slots) = sync_channel(LOOKAHEAD * self.jobs.min(16));
        let items = Mutex::new(items.into_iter().fuse());
        let take = |queue: &SyncSender<_>| {
            let mut items = lock(&items);
            let item = items.next()?;
            let (result, slot) = sync_channel(1);
            queue.send(slot).ok().map(|()| (item, result))
        };
        std::thread::scope(|scope| {
            for queue in vec![queue; self.jobs] {
                let (take, work) = (&take, &work);
                let worker = move |runner: &mut Runner| {
                    if let Some(processor) = runner.processor {
                        let mut only = CpuSet::new();
                        only.set(processor);
                        let _ = sched_setaffinity(None, &only);
                    }
                    while let Some((item, result)) = take(&queue) {
                        let _ = result.send(work(runner, item));
                    }
                };
                let thread =
                    std::thread::Builder::new().spawn_scoped(scope, || self.with_runner(worker));
                thread.map_err(fault("start a thread"))?;
            }
            // Leaving early drops the slots, which stops the workers.
            slots
                .into_iter()
                .try_for_each(|slot| sink(slot.recv().map_err(fault("finish a job"))??))
        })
    }

    fn with_runner<R>(&self, work: impl FnOnce(&mut Runner) -> R) -> R {
        let idle = lock(&self.idle).pop();
        let mut runner = idle.unwrap_or_else(|| Runner::new(Arc::clone(&self.shared), None));
        let result = work(&mut runner);
        lock(&self.idle).push(runner);
        result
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
