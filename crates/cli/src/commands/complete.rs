use std::fmt::Write;
use std::path::PathBuf;

use anyhow::ensure;
use bugsmith_eval::complete::{
    self, Method, Mode, RepairCommand, Rewrite, Settings, Summary, Tasks,
};
use bugsmith_model::{Api, Client, Sampling, Server};
use bugsmith_records::{counted, plural, thousands};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::value_parser;
use serde::de::DeserializeOwned;

use crate::console::{self, Console};
use crate::exit::{Exit, Usage};
use crate::server::{self, ServerArgs};

/// Sample completions of a data set's prefixes from a model
#[derive(Debug, clap::Args)]
#[command(mut_arg("endpoint", |endpoint| endpoint.required(true)), after_help = "\
Examples:
  bugsmith complete --dataset data-out/buggy-humaneval-paper --endpoint http://127.0.0.1:8080/v1 --model NAME \\
      --method naive,removal -n 10 --limit 50 --out samples.jsonl

Run it again to go on after a kill, or to add samples, instances, modes or methods to the same file.")]
pub(crate) struct Complete {
    /// An output folder, a file of instances, or plain problems: HumanEval, MBPP or their Plus versions
    #[arg(long)]
    dataset: PathBuf,
    /// The file of samples, which is created or added to
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Which prefixes to complete, separated by commas [default: both]
    #[arg(long, value_delimiter = ',', value_parser = named::<Mode>(&["clean", "buggy"]))]
    mode: Vec<Mode>,
    /// The methods, separated by commas
    #[arg(long, value_delimiter = ',', default_value = "naive", value_parser = named::<Method>(&METHODS))]
    method: Vec<Method>,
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

const METHODS: [&str; 4] = ["naive", "removal", "complete-rewrite", "rewrite-complete"];
/// The paper's.
const THRESHOLD: f64 = 0.9;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Sampling")]
struct SamplingArgs {
    /// The paper's settings for one of its models, which the other options override
    #[arg(long, value_enum, default_value = "codegen")]
    preset: Preset,
    /// 0 always takes the likeliest token
    #[arg(long, value_name = "T", value_parser = up_to::<100>)]
    temperature: Option<f64>,
    /// Draw from the likeliest tokens whose probabilities add up to P
    #[arg(long, value_name = "P", value_parser = up_to::<1>)]
    top_p: Option<f64>,
    /// Draw from the K likeliest tokens [default: all]
    #[arg(long, value_name = "K", value_parser = value_parser!(u32).range(1..))]
    top_k: Option<u32>,
    /// Leave out tokens that are less than P times as likely as the likeliest
    #[arg(long, value_name = "P", default_value_t = 0.0, value_parser = up_to::<1>)]
    min_p: f64,
    /// The most new tokens [default: 300; for contest programs 128, or 256 after removal; for chat 1024]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_tokens: Option<u32>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Preset {
    /// Temperature 0.6
    Codegen,
    /// Temperature 0.2, top-p 0.95
    Incoder,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Rewriting")]
struct RewriteArgs {
    /// A line is rewritten if its likelihood gap is above this [default: 0.9]
    #[arg(long, value_name = "P", value_parser = up_to::<1>)]
    threshold: Option<f64>,
    /// What rewrite-complete does with that line [default: infill if the server can, else cut]
    #[arg(long, value_enum, value_name = "HOW")]
    rewrite: Option<How>,
    /// Infill with this prompt, such as '<fim_prefix>{prefix}<fim_suffix>{suffix}<fim_middle>'
    #[arg(long, value_name = "TEXT", value_parser = template)]
    fill_template: Option<String>,
    /// For complete-rewrite: a shell command that reads a program and prints it repaired [default: the model repairs]
    #[arg(long, value_name = "COMMAND")]
    repair_command: Option<String>,
    /// The model that scores, infills and repairs [default: --model]
    #[arg(long, value_name = "NAME")]
    rewrite_model: Option<String>,
    /// That model's server [default: --endpoint]
    #[arg(long, value_name = "URL", requires = "rewrite_model")]
    rewrite_endpoint: Option<String>,
    /// How that model is asked for repairs [default: --api]
    #[arg(long, value_name = "API", requires = "rewrite_model", value_parser = server::api())]
    rewrite_api: Option<Api>,
    /// The environment variable that holds that server's key
    #[arg(long, value_name = "NAME", requires = "rewrite_endpoint")]
    rewrite_api_key_env: Option<String>,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum How {
    Infill,
    Cut,
}

impl Complete {
    pub(crate) fn run(self) -> anyhow::Result<Exit> {
        let server = self.server.server()?;
        let mut tasks = Tasks::read(super::open_subject(&self.dataset)?)?;
        if let Some(limit) = self.limit {
            tasks.limit(limit as usize, self.seed);
        }
        let settings = self.settings(&tasks, &server)?;
        let helper = self.rewriting.server(&server)?;
        let client = Client::connect(server, settings.sampling, self.n as usize)?;
        let helper = helper
            .map(|helper| Client::connect(helper, Sampling::GREEDY, 1))
            .transpose()?;
        let helper = helper.as_ref().unwrap_or(&client);
        let summary = complete::complete(
            &tasks,
            &client,
            helper,
            &settings,
            &self.out,
            &Console::default(),
        )?;
        console::print(&self.describe(summary)?)?;
        if summary.errors + summary.context_full > 0 {
            console::warn(
                "the model's context is too small for some samples, which will count as failures. \
                 llama.cpp divides -c among its -np slots",
            );
        }
        Ok(Exit::Done)
    }

    fn settings(&self, tasks: &Tasks, server: &Server) -> anyhow::Result<Settings> {
        let usage = |message: &str| Usage(message.to_owned());
        let modes = if self.mode.is_empty() {
            tasks.modes().to_vec()
        } else {
            distinct(&self.mode)
        };
        let has_modes = modes.iter().all(|mode| tasks.modes().contains(mode));
        ensure!(
            has_modes,
            usage("plain problems have no buggy prefixes; `bugsmith build humaneval` makes them")
        );

        let RewriteArgs {
            threshold,
            rewrite,
            fill_template,
            repair_command,
            rewrite_model,
            ..
        } = &self.rewriting;
        let [repairs, rewrites] = [Method::CompleteRewrite, Method::RewriteComplete]
            .map(|one| self.method.contains(&one));
        ensure!(
            repairs || repair_command.is_none(),
            usage("--repair-command is for --method complete-rewrite")
        );
        ensure!(
            repairs || rewrites || rewrite_model.is_none(),
            usage("--rewrite-model is for the methods that rewrite")
        );
        ensure!(
            rewrites || repair_command.is_none() || rewrite_model.is_none(),
            usage("--repair-command makes the repairs, which leaves --rewrite-model nothing to do")
        );
        ensure!(
            rewrites || repair_command.is_some() || threshold.is_none(),
            usage("--threshold is for --method rewrite-complete, or for a --repair-command")
        );
        let rewrite = match (rewrite, fill_template) {
            (None, None) => Rewrite::Auto,
            _ if !rewrites => Err(usage(
                "--rewrite and --fill-template are for --method rewrite-complete",
            ))?,
            (Some(How::Cut), Some(_)) => {
                Err(usage("--rewrite cut has no use for --fill-template"))?
            }
            (Some(How::Cut), None) => Rewrite::Cut,
            (Some(How::Infill), None) => Rewrite::Infill,
            (_, Some(template)) => Rewrite::Template(template.clone()),
        };
        let mut hidden = vec![self.server.key_variable().to_owned()];
        hidden.extend(self.rewriting.rewrite_api_key_env.clone());

        let sampling = self.sampling.sampling();
        if sampling.temperature == 0.0 && self.n > 1 {
            console::warn("at temperature 0 an instance's samples are all the same");
        }
        Ok(Settings {
            modes,
            methods: distinct(&self.method),
            n: self.n,
            sampling,
            max_tokens: self.sampling.max_tokens,
            seed: self.seed,
            threshold: threshold.unwrap_or(THRESHOLD),
            rewrite,
            repair_command: repair_command.clone().map(|line| RepairCommand {
                line,
                timeout: server.timeout,
                hidden,
            }),
            concurrency: self.server.concurrency.into(),
        })
    }

    fn describe(&self, summary: Summary) -> anyhow::Result<String> {
        let (total, out) = (summary.found + summary.made, self.out.display());
        let (samples, instances) = (
            plural(total, "sample", "samples"),
            counted(summary.instances, "instance", "instances"),
        );
        let mut text = format!(
            "{:>9}  {samples} of {instances} in {out}\n",
            thousands(total)
        );
        let counts = [
            (
                summary.found,
                plural(summary.found, "was there already", "were there already"),
            ),
            (summary.at_limit, "ended at the token limit"),
            (summary.context_full, "ended early, with the context full"),
            (summary.filtered, "ended by the server's content filter"),
            (
                summary.errors,
                "could not be made: the prompt is over the context",
            ),
        ];
        for (count, what) in counts.into_iter().filter(|&(count, _)| count > 0) {
            writeln!(text, "{:>9}  {what}", thousands(count))?;
        }
        Ok(text)
    }
}

impl SamplingArgs {
    fn sampling(&self) -> Sampling {
        let (temperature, top_p) = match self.preset {
            Preset::Codegen => (0.6, 1.0),
            Preset::Incoder => (0.2, 0.95),
        };
        let (temperature, top_p) = (
            self.temperature.unwrap_or(temperature),
            self.top_p.unwrap_or(top_p),
        );
        Sampling {
            temperature,
            top_p,
            top_k: self.top_k,
            min_p: self.min_p,
        }
    }
}

impl RewriteArgs {
    /// The server of the model that rewrites, unless it is the one that completes.
    fn server(&self, main: &Server) -> anyhow::Result<Option<Server>> {
        let Some(model) = self.rewrite_model.clone() else {
            return Ok(None);
        };
        let mut server = Server {
            model,
            api: self.rewrite_api.unwrap_or(main.api),
            ..main.clone()
        };
        if let Some(endpoint) = self.rewrite_endpoint.clone() {
            // One server's key is not shown to another.
            server.key = self
                .rewrite_api_key_env
                .as_deref()
                .map(server::key_in)
                .transpose()?;
            server.endpoint = endpoint;
        }
        Ok(Some(server))
    }
}

/// Parses a value by the name that it has in the samples file.
fn named<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(names.to_vec())
        .try_map(|name| serde_json::from_value::<T>(name.into()))
}

fn up_to<const MOST: u8>(text: &str) -> Result<f64, String> {
    let number = text
        .parse()
        .ok()
        .filter(|number| (0.0..=f64::from(MOST)).contains(number));
    number.ok_or_else(|| format!("expected a number from 0 to {MOST}"))
}

fn template(text: &str) -> Result<String, &'static str> {
    let whole = text.contains("{prefix}") && text.contains("{suffix}");
    whole
        .then(|| text.to_owned())
        .ok_or("it must hold {prefix} and {suffix}")
}

fn distinct<T: Ord + Clone>(values: &[T]) -> Vec<T> {
    values
        .iter()
        .cloned()
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .collect()
}
