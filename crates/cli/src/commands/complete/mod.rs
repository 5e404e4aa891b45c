//! `bugsmith complete`.

mod rewrite_args;
mod sampling_args;

use std::path::PathBuf;

use bugsmith_complete::Summary;
use bugsmith_messages::{counted, plural, thousands};
use bugsmith_pipeline::{CompleteOptions, Error, Hint};
use bugsmith_records::{Method, Mode};
use clap::value_parser;

use self::rewrite_args::RewriteArgs;
use self::sampling_args::SamplingArgs;
use crate::console::{self, Console};
use crate::exit::Exit;
use crate::server_args::ServerArgs;
use crate::values::stored_name;

/// Sample completions of a data set's prefixes from a model, or repairs of its programs
#[derive(Debug, clap::Args)]
#[command(mut_arg("endpoint", |endpoint| endpoint.required(true)))]
#[command(after_help = "\
Examples:
  bugsmith complete --dataset data-out/buggy-humaneval-paper \
--endpoint http://127.0.0.1:8080/v1 --model NAME \\
      --method naive,removal -n 10 --limit 50 --out samples.jsonl

Run it again to go on after a kill, or to add samples, instances, modes or methods \
to the same file.")]
pub(crate) struct Complete {
    /// An output folder, a file of instances, or plain problems: HumanEval, MBPP or their Plus
    /// versions
    #[arg(long)]
    dataset: PathBuf,
    /// The file of samples, which is created or added to
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Which prefixes to complete, separated by commas [default: both]
    #[arg(long, value_delimiter = ',', value_parser = stored_name::<Mode>(["clean", "buggy"]))]
    mode: Vec<Mode>,
    /// The methods, separated by commas
    #[arg(long, value_delimiter = ',', default_value = "naive")]
    #[arg(value_parser = stored_name::<Method>(Method::OF_COMPLETION))]
    method: Vec<Method>,
    /// For a repair set: whether the model is also shown the failing test [default: none]
    #[arg(long, value_parser = stored_name::<Hint>(["none", "test"]))]
    hint: Option<Hint>,
    /// Samples for each instance, mode and method
    #[arg(short, default_value_t = 1, value_parser = value_parser!(u32).range(1..=1_000_000))]
    n: u32,
    /// Take this many instances, chosen by --seed
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    limit: Option<u32>,
    /// Decides the subset and each sample's seed
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    server: ServerArgs,
    #[command(flatten)]
    sampling: SamplingArgs,
    #[command(flatten)]
    rewriting: RewriteArgs,
}

impl Complete {
    pub(crate) fn run(self) -> Result<Exit, Error> {
        let summary = bugsmith_pipeline::complete(&self.options()?, &Console)?;
        console::print(&self.describe(summary))?;
        if summary.errors > 0 || summary.context_full > 0 {
            console::warn(
                "the model's context is too small for some samples, which are unanswered or cut off. \
                 llama.cpp divides -c among its -np slots",
            );
        }
        Ok(Exit::Done)
    }

    fn options(&self) -> Result<CompleteOptions, Error> {
        let mut options = CompleteOptions::new(&self.dataset, self.server.server()?, &self.out);
        options.limit = self.limit.map(|limit| limit as usize);
        options.hint = self.hint;

        let settings = &mut options.settings;
        settings.modes = self.mode.clone();
        settings.methods = self.method.clone();
        settings.n = self.n;
        settings.seed = self.seed;
        settings.sampling = self.sampling.sampling();
        settings.max_tokens = self.sampling.max_tokens;
        settings.concurrency = self.server.concurrency.into();

        self.rewriting
            .apply(&mut options, self.server.key_variable())?;
        Ok(options)
    }

    fn describe(&self, summary: Summary) -> String {
        let total = summary.found + summary.made;
        let mut lines = vec![format!(
            "{:>9}  {} of {} in {}",
            thousands(total),
            plural(total, "sample", "samples"),
            counted(summary.instances, "instance", "instances"),
            self.out.display()
        )];

        let were_there = plural(summary.found, "was there already", "were there already");
        let counts = [
            (summary.found, were_there),
            (summary.at_limit, "ended at the token limit"),
            (summary.context_full, "ended early, with the context full"),
            (summary.filtered, "ended by the server's content filter"),
            (summary.refused, "refused by the model"),
            (
                summary.only_reasoning,
                "with reasoning and no answer: raise --max-tokens",
            ),
            (
                summary.errors,
                "could not be made: the prompt is over the context",
            ),
        ];
        for (count, what) in counts {
            if count > 0 {
                lines.push(format!("{:>9}  {what}", thousands(count)));
            }
        }
        lines.join("\n")
    }
}
