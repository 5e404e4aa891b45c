//! `bugsmith score`.

use std::path::PathBuf;
use std::time::Duration;

use bugsmith_pipeline::{Error, ScoreOptions, Scored};
use bugsmith_records::Shard;

use crate::console::{self, Console};
use crate::exit::Exit;
use crate::run_args::RunArgs;
use crate::values;

/// Judge a model's samples, and estimate pass@k
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith score samples.jsonl --dataset data-out/buggy-humaneval-paper --out scores
  bugsmith score human-eval-samples.jsonl --dataset data-raw/HumanEval.jsonl.gz -k 1 \
--out scores")]
pub(crate) struct Score {
    /// Samples of `bugsmith complete`, human-eval, EvalPlus or the paper's code
    samples: PathBuf,
    /// An output folder, a file of instances, or plain problems: HumanEval, MBPP or their Plus
    /// versions
    #[arg(long)]
    dataset: PathBuf,
    /// The k of pass@k
    #[arg(short, value_delimiter = ',', default_value = "1,10,100")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    k: Vec<u32>,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The CPU time that a sample gets [default: 3, or a contest problem's own limit]
    #[arg(long, value_name = "SECONDS", value_parser = values::seconds)]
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
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let scored = bugsmith_pipeline::score(&self.options(), &Console)?;
        print_summary(&scored)?;
        Ok(Exit::Done)
    }

    pub(super) fn options(&self) -> ScoreOptions {
        let mut options = ScoreOptions::new(&self.samples, &self.dataset, &self.out);
        options.k = self.k.iter().map(|&k| k as usize).collect();
        options.seed = self.seed;
        options.settings.timeout = self.timeout;
        options.settings.model = self.model.clone();
        options.settings.mode = self.mode.clone();
        options.settings.method = self.method.clone();
        options.settings.shard = self.shard;
        options.run = self.run.options();
        options
    }
}

pub(super) fn print_summary(scored: &Scored) -> Result<(), Error> {
    console::print(&format!(
        "{}\nWrote {}",
        scored.summary,
        scored.folder.display()
    ))
}
