//! Works out which samples a file lacks, and makes them on several threads.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, PoisonError};

use bugsmith_model::{Client, Finish};
use bugsmith_records::{Progress, content_key};
use serde_json::{Value, json};

use super::methods::{Memo, Methods, Rewriting};
use super::samples::{Earlier, Sample, SampleFile};
use super::task::{Task, Tasks};
use super::{Error, Method, Mode, Settings, layout};

/// The samples of the modes and methods that were asked for.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    pub instances: usize,
    /// Those that the file held already.
    pub found: usize,
    pub made: usize,
    /// Those that ended at the token limit.
    pub at_limit: usize,
    /// Those that ended early, since the model's context was full.
    pub context_full: usize,
    /// Those that the server's content filter ended.
    pub filtered: usize,
    /// Those that have an `error` and no completion.
    pub errors: usize,
}

impl Summary {
    fn count(&mut self, finish: &Value, failed: bool) {
        self.at_limit += usize::from(*finish == json!(Finish::Length));
        self.context_full += usize::from(*finish == json!(Finish::Context));
        self.filtered += usize::from(*finish == json!(Finish::Filtered));
        self.errors += usize::from(failed);
    }
}

/// An instance's place among the tasks, and a sample's mode, method and index.
type Key = (usize, Mode, Method, u32);

/// Adds to `out` the samples that it lacks. `helper` scores, infills and repairs; it may be `client` itself.
pub fn complete(
    tasks: &Tasks,
    client: &Client,
    helper: &Client,
    settings: &Settings,
    out: &Path,
    progress: &dyn Progress,
) -> Result<Summary, Error> {
    let (tasks, methods) = (
        &tasks.all,
        Methods::probe(settings, client, helper, progress)?,
    );
    let places: HashMap<_, _> = tasks
        .iter()
        .enumerate()
        .map(|(place, task)| (task.instance_id.as_str(), place))
        .collect();
    let (mut done, mut summary) = (
        HashSet::new(),
        Summary {
            instances: tasks.len(),
            ..Summary::default()
        },
    );
    let file = SampleFile::open(out, |sample| {
        let Some(&place) = places.get(sample.instance_id.as_str()) else {
            return Err(format!(
                "{} is not among this run's instances; check --dataset, --limit and --seed",
                sample.instance_id
            ));
        };
        check(&methods, &tasks[place], &sample)
            .map_err(|cause| format!("{cause}; use the same settings, or another --out"))?;
        if !done.insert((place, sample.mode, sample.method, sample.index)) {
            return Err(format!(
                "sample {} of {} is there twice",
                sample.index, sample.instance_id
            ));
        }
        if settings.modes.contains(&sample.mode) && settings.methods.contains(&sample.method) {
            summary.found += 1;
            summary.count(&json!(sample.finish_reason), sample.error.is_some());
        }
        Ok(())
    })?;
    let wanted = tasks.len() * settings.modes.len() * settings.methods.len() * settings.n as usize;
    progress.start("Completing", Some(wanted.saturating_sub(summary.found)));

    let rewritings = tasks.iter().map(|_| Default::default()).collect();
    let run = Run {
        tasks,
        methods,
        done,
        rewritings,
        output: Mutex::new((file, summary)),
        fault: OnceLock::new(),
        progress,
    };
    run.on_threads();
    let summary = run
        .output
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner)
        .1;
    run.fault.into_inner().map_or(Ok(summary), Err)
}

/// Whether an earlier sample could have come from this run.
fn check(methods: &Methods, task: &Task, sample: &Earlier) -> Result<(), String> {
    let (model, settings) = (methods.client.model(), methods.settings);
    if sample.model != model {
        return Err(format!(
            "the sample is from the model {}, not {model}",
            sample.model
        ));
    }
    if sample.prefix_hash != content_key(&[task.prefix(sample.mode)]) {
        return Err(format!(
            "{} had another prefix when the sample was made",
            sample.instance_id
        ));
    }
    if sample.index >= settings.n
        && settings.modes.contains(&sample.mode)
        && settings.methods.contains(&sample.method)
    {
        return Err(format!(
            "the sample has index {}, which is too high for -n {}",
            sample.index, settings.n
        ));
    }
    for (name, now) in methods.recorded(task, sample.method) {
        let then = sample.settings.get(&name).unwrap_or(&Value::Null);
        // Reading a number back can change its last digit.
        let close = then
            .as_f64()
            .zip(now.as_f64())
            .is_some_and(|(a, b)| now.is_f64() && (a - b).abs() < 1e-12);
        if *then != now && !close {
            return Err(format!("the sample was made with {name} {then}, not {now}"));
        }
    }
    Ok(())
}

struct Run<'a> {
    tasks: &'a [Task],
    methods: Methods<'a>,
    done: HashSet<Key>,
    /// For each task, by mode.
    rewritings: Vec<[Rewriting; 2]>,
    output: Mutex<(SampleFile, Summary)>,
    /// The first error, which ends the run once the requests under way have been saved.
    fault: OnceLock<Error>,
    progress: &'a dyn Progress,
}

impl Run<'_> {
    fn on_threads(&self) {
        let (settings, batch) = (self.methods.settings, self.methods.client.batch() as u32);
        let (count, next) = (self.tasks.len(), AtomicUsize::new(0));
        let batches = settings.n.div_ceil(batch) as usize;
        // An instance's batches follow each other, so that the server can reuse its work on the prompt.
        let work = || {
            loop {
                let turn = next.fetch_add(1, Ordering::Relaxed);
                if turn >= count * batches || self.fault.get().is_some() {
                    break;
                }
                let first = (turn % batches) as u32 * batch;
                if let Err(error) = self.make(turn / batches, first..settings.n.min(first + batch))
                {
                    _ = self.fault.set(error);
                }
            }
        };
        std::thread::scope(|scope| {
            for _ in 1..settings.concurrency {
                // With fewer threads the work is only slower.
                _ = std::thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
    }

    fn make(&self, place: usize, indices: Range<u32>) -> Result<(), Error> {
        let Methods {
            settings, client, ..
        } = self.methods;
        let (task, mut memo, not_applied) =
            (&self.tasks[place], Memo::default(), client.not_applied());
        for &mode in &settings.modes {
            let prefix = task.prefix(mode);
            let (prefix_hash, code) = (content_key(&[prefix]), task.split(prefix).1);
            for &method in &settings.methods {
                let missing: Vec<_> = indices
                    .clone()
                    .filter(|&index| !self.done.contains(&(place, mode, method, index)))
                    .collect();
                if missing.is_empty() || self.fault.get().is_some() {
                    continue;
                }
                let source = (task, prefix, &self.rewritings[place][mode as usize]);
                let recorded = self.methods.recorded(task, method);
                for (made, &index) in self
                    .methods
                    .make(source, method, &missing, &mut memo)?
                    .into_iter()
                    .zip(&missing)
                {
                    let sample = Sample {
                        instance_id: &task.instance_id,
                        task_id: &task.task_id,
                        mode,
                        method,
                        model: client.model(),
                        index,
                        prefix_kept: made.solution.starts_with(prefix.trim_end())
                            || layout::holds(&made.solution, code),
                        made,
                        prefix_hash: &prefix_hash,
                        seed: task.seed(settings.seed, index),
                        settings: &recorded,
                        not_applied: &not_applied,
                    };
                    self.save(&sample)?;
                }
            }
        }
        Ok(())
    }

    fn save(&self, sample: &Sample) -> Result<(), Error> {
        let (file, summary) = &mut *self.output.lock().unwrap_or_else(PoisonError::into_inner);
        file.append(sample)?;
        summary.made += 1;
        summary.count(
            &json!(sample.made.finish_reason),
            sample.made.error.is_some(),
        );
        self.progress.advance(1);
        Ok(())
    }
}
