use std::path::PathBuf;
use std::time::Duration;

use bugsmith_eval::score::{self, KIND, Settings, Summary, Targets};
use bugsmith_records::{Dataset, OutputFolder, Progress};
use serde_json::json;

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
    /// An output folder, a file of instances, or plain HumanEval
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
    #[command(flatten)]
    run: RunArgs,
}

impl Score {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let ((targets, mut folder), sandbox) = self.run.sandbox_beside(|| {
            Ok((Targets::read(&Dataset::open(&self.dataset)?)?, OutputFolder::begin(&self.out, KIND)?))
        })?;
        let mut settings = Settings::default();
        (settings.timeout, settings.model, settings.mode, settings.method) =
            (self.timeout, self.model, self.mode, self.method);
        let console = Console::default();
        let mut results = folder.create(score::RESULTS)?;
        let (tallies, samples) = score::judge(&self.samples, &targets, &settings, &sandbox, &mut results, &console)?;
        folder.finish(results)?;

        let ks: Vec<usize> = self.k.iter().map(|&k| k as usize).collect();
        let name =
            self.dataset.canonicalize().ok().and_then(|path| Some(path.file_name()?.to_string_lossy().into_owned()));
        let mut manifest = running::manifest(KIND, &sandbox);
        manifest.inputs = vec![targets.digest().clone(), samples];
        manifest.settings = serde_json::from_value(json!({
            "dataset": name, "size": targets.size(), "k": ks, "seed": self.seed, "timeout": self.timeout.map(|limit| limit.as_secs_f64()),
            "model": settings.model, "mode": settings.mode, "method": settings.method,
        }))?;

        let mut file = folder.create(score::TALLIES)?;
        tallies.iter().try_for_each(|tally| file.write_row(tally))?;
        folder.finish(file)?;
        let summary = Summary::new(&tallies, targets.size(), &ks, self.seed);
        folder.write(score::SUMMARY, (serde_json::to_string_pretty(&summary)? + "\n").as_bytes())?;
        summary.warnings().iter().for_each(|warning| console.warn(warning));
        manifest.warnings = console.warnings();
        folder.commit(manifest)?;
        console::print(&format!("{summary}\nWrote {}", self.out.display()))?;
        Ok(Exit::Done)
    }
}
