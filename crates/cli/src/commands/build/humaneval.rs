use std::path::PathBuf;

use anyhow::Context;
use bugsmith_mutate::{PUBLISHED_SHA256, Plan, Recipe, RepeatedOperator, read_problems};
use bugsmith_records::DatasetWriter;
use clap::ValueEnum;

use super::OutputArgs;
use super::card::Card;
use crate::console::{self, Console};
use crate::exit::Exit;
use crate::paths;
use crate::running::{self, RunArgs};
use crate::sources::Source;

const KIND: &str = "buggy-humaneval";

/// buggy-HumanEval: flip an operator in a solution, keep the mutants that fail, cut them into prefixes
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith build humaneval                       The paper's method: 1,896 distinct instances
  bugsmith build humaneval --recipe published    The authors' file, byte for byte
  bugsmith build humaneval --input mine.jsonl --out my-set")]
pub(crate) struct HumanEval {
    /// Problems in HumanEval's format: JSONL or a JSON array, plain or gzip [default: HumanEval, downloaded once]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Which rules make the rows
    #[arg(long, value_enum, default_value_t = RecipeName::Paper)]
    recipe: RecipeName,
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
        let console = Console::default();
        let source = Source::named("humaneval")?.pop().context("HumanEval is not listed")?;
        let ((plan, input, (destination, decisions)), sandbox) = self.run.sandbox_beside(|| {
            let fetch = || source.fetch(&paths::downloads(), self.run.python.python.as_deref());
            let (problems, input) = read_problems(&self.input.clone().map_or_else(fetch, Ok)?)?;
            Ok((Plan::new(problems, &recipe), input, self.output.begin(KIND, name, &console)?))
        })?;

        let mut writer = DatasetWriter::new(&destination.folder, plan.funnel(), &decisions)?;
        for proved in plan.prove(&sandbox, &decisions, &console)? {
            proved.candidates.into_iter().try_for_each(|candidate| writer.add(&proved.problem, candidate))?;
        }

        let is_humaneval = input.sha256 == source.sha256;
        let mut manifest = running::manifest(KIND, &sandbox);
        manifest.recipe = Some(name.to_owned());
        manifest.settings = serde_json::from_value(serde_json::to_value(&recipe)?)?;
        manifest.inputs = [input].into_iter().chain(decisions.digest().cloned()).collect();
        let (title, credit) =
            if is_humaneval { ("buggy-HumanEval", CREDIT) } else { ("Buggy prefixes by mutation", OTHER_CREDIT) };
        let about = [ABOUT, if recipe.repeated_operator == RepeatedOperator::First { DEFECT } else { "" }].join(" ");
        let digest = destination.finish(writer, manifest, &Card { title, about, credit }, &console)?;
        if digest == PUBLISHED_SHA256 {
            console::print(&format!("instances.jsonl matches the published file byte for byte: SHA-256 {digest}"))?;
        } else if is_humaneval && recipe == Recipe::published() {
            console::warn(&format!("instances.jsonl differs from the published file: its SHA-256 is {digest}"));
        }
        Ok(Exit::Done)
    }

    fn recipe(&self) -> (&'static str, Recipe) {
        let (name, mut recipe) = match self.recipe {
            RecipeName::Paper => ("paper", Recipe::paper()),
            RecipeName::Published => ("published", Recipe::published()),
        };
        match self.repeated_operator {
            Some(Which::Own) => recipe.repeated_operator = RepeatedOperator::Own,
            Some(Which::First) => recipe.repeated_operator = RepeatedOperator::First,
            None => {}
        }
        (name, recipe)
    }
}

const ABOUT: &str = "A buggy prefix is the start of a reference solution with one change. A mutant is cut at every line \
                     from the changed one to the last but one.";
const DEFECT: &str = "As in the authors' file, every site in a run such as `a + b + c` flips the run's first operator, so \
                      some rows repeat.";
const CREDIT: &str = "The problems are OpenAI's HumanEval (Chen et al., 2021), under the MIT licence. The authors \
                      published their instances under the MIT licence at amazon-science/buggy-code-completion.";
const OTHER_CREDIT: &str =
    "The problems, solutions and tests belong to the authors of the input file, and stay under its licence.";
