use std::path::{Path, PathBuf};
use std::time::Duration;

use bugsmith_eval::score::{self, KIND, Settings, Summary, Tally, Targets};
use bugsmith_records::{Manifest, OutputFolder, Shard, files};
use serde_json::json;

use super::slurm::Shardable;
use crate::console::{self, Console};
use crate::exit::Exit;
use crate::running::{self, RunArgs};

/// Judge a model's samples, and estimate pass@k
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith score samples.jsonl --dataset data-out/buggy-humaneval-paper --out scores
  bugsmith score human-eval-samples.jsonl --dataset data-raw/HumanEval.jsonl.gz -k 1 --out scores")]
pub(crate) struct Score {
    /// Samples of `bugsmith complete`, human-eval, EvalPlus or the paper's code
    samples: PathBuf,
    /// An output folder, a file of instances, or plain problems: HumanEval, MBPP or their Plus versions
    #[arg(long)]
    dataset: PathBuf,
    /// The k of pass@k
    #[arg(short, value_delimiter = ',', default_value = "1,10,100", value_parser = clap::value_parser!(u32).range(1..))]
    k: Vec<u32>,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The CPU time that a sample gets [default: 3, or a contest problem's own limit]
    #[arg(long, value_name = "SECONDS", value_parser = running::seconds)]
    timeout: Option<Duration>,
    /// For the bootstrap interval
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The model of samples that name none
    #[arg(long, value_name = "NAME")]
    model: Option<String>,
    /// The mode of samples that name none
    #[arg(long, value_parser = ["clean", "buggy"])]
    mode: Option<String>,
    /// The method of samples that name none
    #[arg(long, value_name = "NAME")]
    method: Option<String>,
    /// Judge only the samples of part K of N of the problems, for `bugsmith merge`
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    run: RunArgs,
}

impl Score {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let ((targets, mut folder), sandbox) = self.run.sandbox_beside(self.shard, || {
            Ok((
                Targets::read(super::open_subject(&self.dataset)?)?,
                OutputFolder::begin(&self.out, KIND)?,
            ))
        })?;
        let mut settings = Settings::default();
        (
            settings.timeout,
            settings.model,
            settings.mode,
            settings.method,
        ) = (self.timeout, self.model, self.mode, self.method);
        settings.shard = self.shard;
        let mut results = folder.create(score::RESULTS)?;
        let judged = score::judge(
            &self.samples,
            &targets,
            &settings,
            &sandbox,
            &mut results,
            &Console::default(),
        )?;
        folder.finish(results)?;

        let name = self
            .dataset
            .canonicalize()
            .ok()
            .and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        let mut manifest = running::manifest(KIND, &sandbox);
        manifest.inputs = vec![targets.digest().clone(), judged.samples];
        manifest.settings = serde_json::from_value(json!({
            "dataset": name, "size": targets.size(), "k": self.k, "seed": self.seed, "timeout": self.timeout.map(|limit| limit.as_secs_f64()),
            "model": settings.model, "mode": settings.mode, "method": settings.method,
        }))?;
        manifest.shard = self.shard;
        if self.shard.is_some() {
            folder.write(files::ORDER, &serde_json::to_vec(&judged.order)?)?;
        }
        finish(folder, &self.out, manifest, &judged.tallies)?;
        Ok(Exit::Done)
    }

    pub(super) fn shardable(&self) -> Shardable {
        let dataset = if self.dataset.is_dir() {
            self.dataset.join(files::INSTANCES)
        } else {
            self.dataset.clone()
        };
        let (out, inputs, has_shard) = (
            self.out.clone(),
            vec![self.samples.clone(), dataset],
            self.shard.is_some(),
        );
        Shardable {
            kind: KIND,
            out,
            inputs,
            has_shard,
            decisions: None,
            downloads: None,
            has_corpus: false,
        }
    }
}

/// Adds the tallies and their summary to a folder that has its results, and puts it in place.
pub(super) fn finish(
    mut folder: OutputFolder,
    out: &Path,
    mut manifest: Manifest,
    tallies: &[Tally],
) -> anyhow::Result<()> {
    #[derive(serde::Deserialize)]
    struct Averaging {
        size: (usize, usize),
        k: Vec<usize>,
        seed: u64,
    }
    let Averaging { size, k, seed } = serde_json::from_value(manifest.settings.clone().into())?;
    let mut file = folder.create(score::TALLIES)?;
    tallies.iter().try_for_each(|tally| file.write_row(tally))?;
    folder.finish(file)?;
    let summary = Summary::new(tallies, size, &k, seed);
    folder.write(
        score::SUMMARY,
        (serde_json::to_string_pretty(&summary)? + "\n").as_bytes(),
    )?;
    // A shard is meant to lack most instances.
    manifest.warnings = if manifest.shard.is_some() {
        Vec::new()
    } else {
        summary.warnings()
    };
    manifest
        .warnings
        .iter()
        .for_each(|warning| console::warn(warning));
    folder.commit(manifest)?;
    console::print(&format!("{summary}\nWrote {}", out.display()))
}
