use std::path::{Path, PathBuf};

use anyhow::Context;
use bugsmith_mutate::{Family, PUBLISHED_SHA256, Plan, Recipe, RepeatedOperator, read_problems};
use bugsmith_records::{Candidate, DatasetWriter, Manifest, Verdict, counted};
use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use super::output::OutputArgs;
use crate::commands::slurm::Shardable;
use crate::console::{self, Console};
use crate::exit::Exit;
use crate::paths;
use crate::running::{self, RunArgs};
use crate::sources::Source;

const SOURCE: &str = "humaneval";
const KIND: &str = "buggy-humaneval";

/// buggy-HumanEval: flip an operator in a solution, keep the mutants that fail, cut them into prefixes
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith build humaneval                       The paper's method: 1,896 distinct instances
  bugsmith build humaneval --recipe published    The authors' file, byte for byte
  bugsmith build humaneval --input mbpp.jsonl --recipe wide --max-per-problem 20 --out buggy-mbpp")]
pub(crate) struct HumanEval {
    /// Problems: MBPP, HumanEval+, MBPP+, HumanEvalPack, or your own in HumanEval's format [default: HumanEval, downloaded once]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Which rules make the rows
    #[arg(long, value_enum, default_value_t = RecipeName::Paper)]
    recipe: RecipeName,
    /// The families of bug to make [default: flip; all with --recipe wide]
    #[arg(long, value_name = "FAMILY", value_delimiter = ',', value_parser = family_parser())]
    bugs: Vec<Family>,
    /// Keep at most so many instances of one problem, spread over its mutants
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_per_problem: Option<u32>,
    /// Chooses which those are
    #[arg(
        long,
        value_name = "N",
        default_value_t = 0,
        requires = "max_per_problem"
    )]
    seed: u64,
    /// Which operator a site flips in a run such as `a + b + c` [default: the recipe's]
    #[arg(long, value_enum, value_name = "WHICH")]
    repeated_operator: Option<Which>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum RecipeName {
    /// Each site flips its own operator
    Paper,
    /// As paper, with the repeated-operator defect of the authors' file
    Published,
    /// Every family of bug, cut inside lines too
    Wide,
}

fn family_parser() -> impl TypedValueParser<Value = Family> {
    let values = Family::ALL
        .iter()
        .map(|family| PossibleValue::new(family.name()).help(family.explain()));
    PossibleValuesParser::new(values).try_map(|name| {
        Family::ALL
            .iter()
            .copied()
            .find(|family| family.name() == name)
            .ok_or("no such family")
    })
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Which {
    /// Its own
    Own,
    /// The run's first, so that rows repeat: the defect of the authors' file
    First,
}

impl HumanEval {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        let (name, recipe) = self.recipe();
        let ((plan, input, destination, decisions), sandbox) =
            self.run.sandbox_beside(self.output.shard, || {
                let source = Source::named(SOURCE)?
                    .pop()
                    .context("HumanEval is not listed")?;
                let fetch = || source.fetch(&paths::downloads(), self.run.python.python.as_deref());
                let (mut problems, input) =
                    read_problems(&self.input.clone().map_or_else(fetch, Ok)?)?;
                let (mut destination, decisions) = self.output.begin(KIND, &self.folder_name())?;
                destination
                    .record_order(problems.iter().map(|problem| problem.task_id.as_str()))?;
                problems.retain(|problem| {
                    self.output
                        .shard
                        .is_none_or(|shard| shard.holds(&problem.task_id))
                });
                Ok((Plan::new(problems, &recipe), input, destination, decisions))
            })?;

        let console = Console::default();
        let mut writer = DatasetWriter::new(&destination.folder, plan.funnel(), &decisions)?;
        let mut timed_out = 0;
        for proved in plan.prove(&sandbox, &decisions, &console)? {
            if !proved.reference_passes {
                writer.count_failed_reference(&proved.problem.task_id);
            }
            let is_timeout = |one: &&Candidate| matches!(one, Candidate::Kept(kept) if kept.verdict == Verdict::Timeout);
            timed_out += proved.candidates.iter().filter(is_timeout).count();
            proved
                .candidates
                .into_iter()
                .try_for_each(|candidate| writer.add(&proved.problem, candidate))?;
        }

        let mut manifest = running::manifest(KIND, &sandbox);
        manifest.recipe = Some(name.to_owned());
        manifest.settings = serde_json::from_value(serde_json::to_value(&recipe)?)?;
        manifest.inputs = [input]
            .into_iter()
            .chain(decisions.digest().cloned())
            .collect();
        destination.finish(writer, manifest, &console)?;
        if timed_out > 0 && self.input.is_some() {
            let mutants = counted(timed_out, "mutant was", "mutants were");
            console::note(&format!(
                "{mutants} kept for a time-out; `bugsmith verify` checks that with generous limits"
            ));
        }
        Ok(Exit::Done)
    }

    pub(super) fn shardable(&self) -> Shardable {
        Shardable {
            downloads: self.input.is_none().then_some(SOURCE),
            ..self
                .output
                .shardable(KIND, &self.folder_name(), &[&self.input])
        }
    }

    /// After the input, so that one problem set does not replace another.
    fn folder_name(&self) -> String {
        let set = self
            .input
            .as_deref()
            .and_then(Path::file_prefix)
            .map_or(SOURCE.into(), |name| name.to_string_lossy().to_lowercase());
        format!("{set}-{}", self.recipe().0)
    }

    fn recipe(&self) -> (&'static str, Recipe) {
        let (name, mut recipe) = match self.recipe {
            RecipeName::Paper => ("paper", Recipe::paper()),
            RecipeName::Published => ("published", Recipe::published()),
            RecipeName::Wide => ("wide", Recipe::wide()),
        };
        if !self.bugs.is_empty() {
            recipe.bugs = self.bugs.iter().copied().collect();
        }
        (recipe.max_per_problem, recipe.seed) =
            (self.max_per_problem.map(|most| most as usize), self.seed);
        match self.repeated_operator {
            Some(Which::Own) => recipe.repeated_operator = RepeatedOperator::Own,
            Some(Which::First) => recipe.repeated_operator = RepeatedOperator::First,
            None => {}
        }
        (name, recipe)
    }
}

pub(super) fn is_from_humaneval(manifest: &Manifest) -> bool {
    let sources = Source::named(SOURCE).unwrap_or_default();
    manifest
        .inputs
        .first()
        .is_some_and(|input| sources.iter().any(|source| source.sha256 == input.sha256))
}

/// Says whether the instances, whose SHA-256 is `digest`, are the authors' file, if they are or were meant to be.
pub(super) fn compare_with_published(manifest: &Manifest, digest: &str) -> anyhow::Result<()> {
    let is_meant = is_from_humaneval(manifest)
        && manifest.inputs.len() == 1
        && serde_json::to_value(Recipe::published())?.as_object() == Some(&manifest.settings);
    if digest == PUBLISHED_SHA256 {
        console::print(&format!(
            "instances.jsonl matches the published file byte for byte: SHA-256 {digest}"
        ))?;
    } else if is_meant {
        console::warn(&format!(
            "instances.jsonl differs from the published file: its SHA-256 is {digest}"
        ));
    }
    Ok(())
}
