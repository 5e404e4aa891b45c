//! Judges a model's samples, and estimates pass@k.

use std::path::{Path, PathBuf};

use bugsmith_files::paths;
use bugsmith_messages::{Progress, counts};
use bugsmith_problems::Subject;
use bugsmith_records::{Manifest, OutputFolder, TestStrength, files};
use bugsmith_score::{Settings, Targets};
use bugsmith_tally::{KIND, RESULTS, SUMMARY, Summary, TALLIES, Tally};
use serde::{Deserialize, Serialize};

use crate::running::{self, Purpose};
use crate::{Error, RunOptions, environments, json};

/// The options of [`score`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct ScoreOptions {
    /// Samples of [`complete`](crate::complete()), human-eval, EvalPlus or the paper's code. The
    /// path `-` is standard input.
    pub samples: PathBuf,
    /// A built folder, a file of instances, or a file of plain problems.
    pub dataset: PathBuf,
    /// The folder to write.
    pub out: PathBuf,
    /// The values of k for pass@k. By default, they are 1, 10 and 100.
    pub k: Vec<usize>,
    /// The seed of the bootstrap interval.
    pub seed: u64,
    /// The time limit, the shard, and the model, mode and method of samples that name none.
    pub settings: Settings,
    pub run: RunOptions,
}

impl ScoreOptions {
    pub fn new(
        samples: impl Into<PathBuf>,
        dataset: impl Into<PathBuf>,
        out: impl Into<PathBuf>,
    ) -> Self {
        Self {
            samples: samples.into(),
            dataset: dataset.into(),
            out: out.into(),
            k: vec![1, 10, 100],
            seed: 0,
            settings: Settings::default(),
            run: RunOptions::default(),
        }
    }
}

/// What a scoring wrote.
#[derive(Debug)]
#[non_exhaustive]
pub struct Scored {
    pub folder: PathBuf,
    /// The content of `summary.json`: pass@k for each model, mode and method.
    pub summary: Summary,
    pub manifest: Manifest,
}

/// The `settings` in the manifest of a folder of scores.
#[derive(Serialize)]
struct RecordedSettings<'a> {
    dataset: Option<String>,
    #[serde(flatten)]
    averaging: &'a Averaging,
    timeout: Option<f64>,
    model: Option<&'a str>,
    mode: Option<&'a str>,
    method: Option<&'a str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    count_tests: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    skip_excluded: bool,
}

/// What turns tallies into a summary. A merge reads it back from the shards' manifests.
#[derive(Serialize, Deserialize)]
pub(crate) struct Averaging {
    /// The numbers of instances and of problems in the data set.
    size: (usize, usize),
    k: Vec<usize>,
    seed: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    test_strength: Option<TestStrength>,
}

/// Runs each sample against its problem's tests, and writes the verdicts and pass@k.
pub fn score(options: &ScoreOptions, progress: &dyn Progress) -> Result<Scored, Error> {
    counts::check_not_zero("the number of values of k", options.k.len())?;
    for &k in &options.k {
        counts::check_not_zero("the k of pass@k", k)?;
    }
    let settings = &options.settings;
    let (sandbox, (targets, mut folder)) = options
        .run
        .for_dataset(&options.dataset)
        .sandbox_while(Purpose::Judging(settings.shard), progress, || {
            let targets = Targets::read(Subject::open(&options.dataset, progress)?)?;
            targets.check(settings)?;
            Ok((targets, OutputFolder::begin(&options.out, KIND)?))
        })?;

    environments::compare(&options.dataset, &sandbox, progress);
    let languages = targets.languages();
    running::require(&sandbox, &languages)?;
    if languages.len() > 1 {
        progress.warn("pass@k is over the problems of several languages; give each its own file for its own figure");
    }

    let mut results = folder.create(RESULTS)?;
    let judged = bugsmith_score::judge(
        &options.samples,
        &targets,
        settings,
        &sandbox,
        &mut results,
        progress,
    )?;
    folder.finish(results)?;
    if settings.shard.is_some() {
        json::write_compact(&mut folder, files::ORDER, &judged.order)?;
    }

    let averaging = Averaging {
        size: targets.size(),
        k: options.k.clone(),
        seed: options.seed,
        test_strength: targets.test_strength(),
    };
    let mut manifest = running::manifest(KIND, &sandbox, &languages)?;
    manifest.inputs = vec![targets.digest().clone(), judged.samples];
    manifest.shard = settings.shard;
    manifest.settings = json::to_settings(&RecordedSettings {
        dataset: paths::real_name(&options.dataset),
        averaging: &averaging,
        timeout: settings.timeout.map(|limit| limit.as_secs_f64()),
        model: settings.model.as_deref(),
        mode: settings.mode.as_deref(),
        method: settings.method.as_deref(),
        count_tests: settings.count_tests,
        skip_excluded: settings.skip_excluded,
    })?;
    finish(
        folder,
        &options.out,
        manifest,
        &averaging,
        &judged.tallies,
        progress,
    )
}

/// Adds the tallies and their summary to a `folder` that has its results, and puts it in place at
/// `path`.
pub(crate) fn finish(
    mut folder: OutputFolder,
    path: &Path,
    mut manifest: Manifest,
    averaging: &Averaging,
    tallies: &[Tally],
    progress: &dyn Progress,
) -> Result<Scored, Error> {
    let summary = Summary::new(tallies, averaging.size, &averaging.k, averaging.seed)
        .with_test_strength(averaging.test_strength);
    folder.write_rows(TALLIES, tallies)?;
    json::write_pretty(&mut folder, SUMMARY, &summary)?;

    // The warnings are of missing samples, and a shard is meant to lack most of them.
    if manifest.shard.is_none() {
        manifest.warnings = summary.warnings();
    }
    for warning in &manifest.warnings {
        progress.warn(warning);
    }
    Ok(Scored {
        folder: path.to_owned(),
        summary,
        manifest: folder.commit(manifest)?,
    })
}
