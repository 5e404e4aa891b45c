//! `bugsmith reproduce run`.

use std::path::PathBuf;

use bugsmith_pipeline::{Candidates, Error, ModelCandidates, ReproduceOptions};
use bugsmith_rank::DEFAULT_THRESHOLD;

use super::findings;
use super::java_args::JavaArgs;
use crate::console::{self, Console};
use crate::exit::Exit;
use crate::server_args::ServerArgs;
use crate::values;

/// The options that have no meaning without a model.
const MODEL_OPTIONS: [&str; 11] = [
    "n",
    "temperature",
    "max_tokens",
    "seed",
    "prompt_template",
    "model",
    "api",
    "api_key_env",
    "concurrency",
    "retries",
    "request_timeout",
];

/// Try a model's tests on a Java project, and rank those that fail
#[derive(Debug, clap::Args)]
#[command(group(clap::ArgGroup::new("candidates").args(["endpoint", "samples"]).required(true)))]
#[command(after_help = "\
Examples:
  bugsmith reproduce run --report bug.md --project . --endpoint http://127.0.0.1:8080/v1 \
--model NAME --out found
  bugsmith reproduce run --report bug.md --project . --samples found/runs.jsonl --fixed fixed.jar \
--out checked")]
pub(crate) struct Run {
    /// Markdown, plain text, GitHub's issue JSON or LIBRO's
    #[arg(long, value_name = "FILE")]
    report: PathBuf,
    /// The project, or one module of it, with the bug. It is never changed
    #[arg(long, value_name = "DIR")]
    project: PathBuf,
    /// Candidates from a file instead of a model: lines with a `test`, or an earlier runs.jsonl
    #[arg(long, value_name = "FILE", conflicts_with_all = MODEL_OPTIONS)]
    samples: Option<PathBuf>,
    /// The project without the bug, as a tree or a jar, to mark the tests that really reproduce it
    #[arg(long, value_name = "PATH")]
    fixed: Option<PathBuf>,
    /// The folder to write
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Show tests if more than this many fail alike
    #[arg(long, value_name = "N", default_value_t = DEFAULT_THRESHOLD)]
    threshold: usize,
    /// How many tests to print; every one gets a patch
    #[arg(long, value_name = "N", default_value_t = 3)]
    top: usize,
    /// Inject exactly as LIBRO does: no added `throws`, no JDK imports, no skipping of hosts
    #[arg(long)]
    original: bool,
    #[command(flatten)]
    java: JavaArgs,
    #[command(flatten)]
    sampling: SamplingArgs,
    #[command(flatten)]
    server: ServerArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Sampling")]
struct SamplingArgs {
    /// How many candidates to ask for
    #[arg(short, default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..))]
    n: u16,
    /// From 0 to 2
    #[arg(long, value_name = "T", default_value_t = 0.7, value_parser = values::up_to::<2>)]
    temperature: f64,
    /// The most tokens in a candidate
    #[arg(long, value_name = "N", default_value_t = 256)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_tokens: u32,
    /// That of the first candidate; the others count on from it
    #[arg(long, value_name = "N", default_value_t = 0)]
    #[arg(value_parser = clap::value_parser!(u32).range(..1 << 30))]
    seed: u32,
    /// A prompt of your own, with {{title}} and {{content}} in it
    #[arg(long, value_name = "FILE")]
    prompt_template: Option<PathBuf>,
}

impl Run {
    pub(super) fn run(self) -> Result<Exit, Error> {
        let candidates = self.candidates()?;
        let mut options = ReproduceOptions::new(self.report, self.project, candidates, self.out);
        options.fixed = self.fixed;
        options.threshold = self.threshold;
        options.java = self.java.options();
        options.java.original = self.original;

        let reproduced = bugsmith_pipeline::reproduce(&options, &Console)?;
        let findings = findings::describe(&reproduced, &options, self.top);
        console::print(&format!("{findings}\nWrote {}", options.out.display()))?;
        Ok(Exit::Done)
    }

    fn candidates(&self) -> Result<Candidates, Error> {
        if let Some(path) = &self.samples {
            return Ok(Candidates::File(path.clone()));
        }
        let mut model = ModelCandidates::new(self.server.server()?);
        model.n = self.sampling.n.into();
        model.temperature = self.sampling.temperature;
        model.max_tokens = self.sampling.max_tokens;
        model.seed = self.sampling.seed;
        model.prompt_template = self.sampling.prompt_template.clone();
        model.concurrency = self.server.concurrency.into();
        Ok(Candidates::Model(model))
    }
}
