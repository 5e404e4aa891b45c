//! Makes the samples that a file lacks, on several workers.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use bugsmith_files::content_key;
use bugsmith_messages::{JobError as Error, Progress};
use bugsmith_model::{Api, Client};
use bugsmith_records::{ByMode, Method, Mode};
use bugsmith_replies::{InstanceToComplete, markdown};
use parking_lot::Mutex;

use crate::methods::{Methods, Prefix, RewriteCell, SharedWork};
use crate::resume::{EarlierSamples, SampleKey};
use crate::sample::Sample;
use crate::sample_file::SampleFile;
use crate::settings::Settings;
use crate::summary::Summary;
use crate::tasks::Tasks;

/// Probing finds a chat template only if the server counts tokens.
const CHAT_LIKE: &str = "most completions open with prose or a code fence, as chat replies do, \
    and will fail; sample again with --api chat and another --out";

/// Once there are so many of them, it is no chance, and the run ends.
const SURELY_CHAT_LIKE: usize = 20;

/// Adds to `out` the samples that it lacks. The `helper` scores, infills and repairs, and it may be
/// `client` itself.
pub fn complete(
    tasks: &Tasks,
    client: &Client<'_>,
    helper: &Client<'_>,
    settings: &Settings,
    out: &Path,
    progress: &dyn Progress,
) -> Result<Summary, Error> {
    let instances = &tasks.instances;
    let methods = Methods::probe(settings, client, helper, progress)?;

    let mut earlier = EarlierSamples::new(instances, &methods);
    let file = SampleFile::open(out, |sample| earlier.admit(&sample))?;
    let summary = earlier.summary;

    let per_instance = settings.modes.len() * settings.methods.len() * settings.n as usize;
    let missing = (instances.len() * per_instance).saturating_sub(summary.found);
    progress.start("Completing", Some(missing));

    let sampler = Sampler {
        instances,
        settings,
        methods: &methods,
        already_made: earlier.keys,
        rewrites: instances.iter().map(|_| ByMode::default()).collect(),
        not_applied: client.not_applied(),
        output: Mutex::new(SavedSamples {
            file,
            summary,
            chat_like: 0,
        }),
        first_error: OnceLock::new(),
        progress,
    };
    sampler.run()
}

/// What the workers share.
struct Sampler<'a> {
    instances: &'a [InstanceToComplete],
    settings: &'a Settings,
    methods: &'a Methods<'a>,
    already_made: HashSet<SampleKey>,
    /// The rewritten prefixes of each instance.
    rewrites: Vec<ByMode<RewriteCell>>,
    /// The parameters that the server refuses or ignores.
    not_applied: Vec<&'static str>,
    output: Mutex<SavedSamples>,
    /// Once it is set, workers save the requests that are under way and start no others. It is the
    /// one to report, since later errors may only follow from it.
    first_error: OnceLock<Error>,
    progress: &'a dyn Progress,
}

struct SavedSamples {
    file: SampleFile,
    summary: Summary,
    /// How many of the texts that were continued open with prose or a code fence.
    chat_like: usize,
}

/// A worker's share at a time: as many samples of one instance as a request can ask for, in every
/// mode and method.
struct Batch {
    /// The instance's place among the instances.
    place: usize,
    indices: Range<u32>,
}

/// Tells the queue to hand out no more batches. The reason is the sampler's `first_error`.
struct Stop;

impl Sampler<'_> {
    fn run(mut self) -> Result<Summary, Error> {
        // An instance's batches follow each other, so that the server can reuse its work on the
        // prompt.
        let batches = (0..self.instances.len()).flat_map(|place| self.batches_of(place));
        // The queue hands back results in order, so they could wait behind a slow request and be
        // lost in a kill. Workers therefore save their samples themselves, and return nothing.
        let workers = self.settings.concurrency;
        let _ = bugsmith_workers::map(workers, batches, |batch| self.work_on(&batch));

        if let Some(error) = self.first_error.take() {
            return Err(error);
        }
        let output = self.output.lock();
        let are_most_chat_like = 2 * output.chat_like > output.summary.made;
        if are_most_chat_like {
            self.progress.warn(CHAT_LIKE);
        }
        Ok(output.summary)
    }

    fn batches_of(&self, place: usize) -> impl Iterator<Item = Batch> {
        let size = self.methods.client.batch();
        let n = self.settings.n;
        (0..n).step_by(size).map(move |first| Batch {
            place,
            indices: first..n.min(first + size as u32),
        })
    }

    fn work_on(&self, batch: &Batch) -> Result<(), Stop> {
        let mut shared_work = SharedWork::default();
        for &mode in &self.settings.modes {
            for &method in &self.settings.methods {
                if self.first_error.get().is_some() {
                    return Err(Stop);
                }
                if let Err(error) = self.make_missing(batch, mode, method, &mut shared_work) {
                    self.first_error.get_or_init(|| error);
                    return Err(Stop);
                }
            }
        }
        Ok(())
    }

    /// Makes and saves the batch's samples of one mode and method.
    fn make_missing(
        &self,
        batch: &Batch,
        mode: Mode,
        method: Method,
        shared_work: &mut SharedWork,
    ) -> Result<(), Error> {
        let missing = self.missing_indices(batch, mode, method);
        if missing.is_empty() {
            return Ok(());
        }

        let instance = &self.instances[batch.place];
        let prefix = Prefix {
            instance,
            text: instance.prefix(mode),
            rewritten: self.rewrites[batch.place].get(mode),
        };
        let attempts = self.methods.make(&prefix, method, &missing, shared_work)?;

        let prefix_hash = content_key(&[prefix.text]);
        let recorded_settings = self.methods.recorded_settings(instance, method);
        for (attempt, index) in attempts.into_iter().zip(missing) {
            self.save(&Sample {
                instance_id: &instance.instance_id,
                task_id: &instance.problem.task_id,
                mode,
                method,
                model: self.methods.client.model(),
                index,
                prefix_kept: (!method.is_repair())
                    .then(|| instance.keeps_prefix(prefix.text, &attempt.draft.solution)),
                attempt,
                prefix_hash: &prefix_hash,
                seed: instance.seed(self.settings.seed, index),
                settings: &recorded_settings,
                not_applied: &self.not_applied,
            })?;
        }
        Ok(())
    }

    fn missing_indices(&self, batch: &Batch, mode: Mode, method: Method) -> Vec<u32> {
        let mut missing = Vec::new();
        for index in batch.indices.clone() {
            let key = SampleKey {
                place: batch.place,
                mode,
                method,
                index,
            };
            if !self.already_made.contains(&key) {
                missing.push(index);
            }
        }
        missing
    }

    fn save(&self, sample: &Sample) -> Result<(), Error> {
        let is_chat_like = self.methods.client.api() == Api::Completions
            && markdown::opens_like_a_chat_reply(&sample.attempt.draft.completion);
        let mut output = self.output.lock();
        output.file.append(sample)?;
        output.summary.made += 1;
        output.summary.count_ending(&sample.attempt.draft.ending);
        if is_chat_like {
            output.chat_like += 1;
        }
        self.progress.advance(1);
        if output.chat_like >= SURELY_CHAT_LIKE && 2 * output.chat_like > output.summary.made {
            return Err(Error::input(CHAT_LIKE));
        }
        Ok(())
    }
}
