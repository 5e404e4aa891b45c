//! `bugsmith score`.

use std::io;
use std::path::PathBuf;
use std::time::Duration;

use bugsmith_pipeline::slurm::Shardable;
use bugsmith_pipeline::{Error, ScoreOptions, Scored, StreamOptions};
use bugsmith_records::Shard;
use bugsmith_score::{Settings, is_standard_input};

use crate::console::{self, Console};
use crate::exit::Exit;
use crate::run_args::RunArgs;
use crate::{hang_up, values};

/// Judge a model's samples, and estimate pass@k
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith score samples.jsonl --dataset data-out/buggy-humaneval-paper --out scores
  bugsmith score human-eval-samples.jsonl --dataset data-raw/HumanEval.jsonl.gz -k 1 \
--out scores
  bugsmith score - --dataset data-out/buggy-humaneval-paper --stream")]
pub(crate) struct Score {
    /// Samples of `bugsmith complete`, human-eval, EvalPlus or the paper's code; `-` is
    /// standard input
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
    #[arg(long, value_name = "DIR", required_unless_present = "stream")]
    out: Option<PathBuf>,
    /// Write no folder, but answer each line of standard input with a line, as soon as it is judged
    #[arg(long, conflicts_with_all = ["out", "k", "seed", "shard"])]
    stream: bool,
    /// Count the tests that each sample passes, for contest problems, HumanEval+ and MBPP+
    #[arg(long)]
    count_tests: bool,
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
    /// Leave out the samples of rows that reviewers have excluded since they were drawn
    #[arg(long, conflicts_with = "stream")]
    skip_excluded: bool,
    /// Judge only the samples of part K of N of the problems, for `bugsmith merge`
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    run: RunArgs,
}

impl Score {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        match self.options() {
            Some(options) => print_summary(&bugsmith_pipeline::score(&options, &Console)?)?,
            None => self.run_stream()?,
        }
        Ok(Exit::Done)
    }

    pub(super) fn shardable(&self) -> Result<Shardable, Error> {
        match self.options() {
            Some(options) if !is_standard_input(&self.samples) => Ok(Shardable::from(&options)),
            _ => Err(Error::input(
                "a cluster's jobs cannot read your standard input; save the samples to a file",
            )),
        }
    }

    fn run_stream(&self) -> Result<(), Error> {
        if !is_standard_input(&self.samples) {
            return Err(Error::input(
                "--stream reads standard input; give `-` in place of the file of samples",
            ));
        }
        let mut options = StreamOptions::new(&self.dataset);
        options.settings = self.settings();
        options.run = self.run.options();
        hang_up::exit_with_reader()?;
        bugsmith_pipeline::score_stream(&options, io::stdin(), io::stdout(), &Console)
    }

    /// A stream has none, since it writes no folder.
    fn options(&self) -> Option<ScoreOptions> {
        let mut options = ScoreOptions::new(&self.samples, &self.dataset, self.out.as_ref()?);
        options.k = self.k.iter().map(|&k| k as usize).collect();
        options.seed = self.seed;
        options.settings = self.settings();
        options.run = self.run.options();
        Some(options)
    }

    fn settings(&self) -> Settings {
        let mut settings = Settings::default();
        settings.timeout = self.timeout;
        settings.model = self.model.clone();
        settings.mode = self.mode.clone();
        settings.method = self.method.clone();
        settings.shard = self.shard;
        settings.skip_excluded = self.skip_excluded;
        settings.count_tests = self.count_tests;
        settings
    }
}

pub(super) fn print_summary(scored: &Scored) -> Result<(), Error> {
    console::print(&format!(
        "{}\nWrote {}",
        scored.summary,
        scored.folder.display()
    ))
}
