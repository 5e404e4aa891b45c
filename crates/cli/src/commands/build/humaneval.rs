//! `bugsmith build humaneval`.

use std::path::PathBuf;

use bugsmith_messages::counted;
use bugsmith_mutate::RepeatedOperator;
use bugsmith_pipeline::{Error, HumanEvalOptions, HumanEvalRecipe};
use clap::ValueEnum;

use super::mutant_args::MutantArgs;
use super::output_args::OutputArgs;
use super::summary::print_summary;
use crate::console::{self, Console};
use crate::exit::Exit;
use crate::run_args::RunArgs;

/// buggy-HumanEval: flip an operator in a solution, keep the mutants that fail, cut them into
/// prefixes
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith build humaneval                       The paper's method: 1,896 distinct instances
  bugsmith build humaneval --recipe published    The authors' file, byte for byte
  bugsmith build humaneval --recipe plus         Nine families of bug, with dead prefixes marked
  bugsmith build humaneval --task repair --bugs-per-program 1,2,3
  bugsmith build humaneval --input mbpp.jsonl --recipe wide --max-per-problem 20 \
--out buggy-mbpp")]
pub(crate) struct HumanEval {
    /// Problems: MBPP, HumanEval+, MBPP+, HumanEvalPack, BigCodeBench, LeetCodeDataset, or your
    /// own in HumanEval's format [default: HumanEval, downloaded once]
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Which rules make the rows
    #[arg(long, value_enum, default_value_t = RecipeName::Paper)]
    recipe: RecipeName,
    #[command(flatten)]
    mutants: MutantArgs,
    /// Keep at most so many instances of one problem, spread over its mutants
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    max_per_problem: Option<u32>,
    /// Chooses which those are, and the combinations of --bugs-per-program [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Which operator a site flips in a run such as `a + b + c` [default: the recipe's]
    #[arg(long, value_enum, value_name = "WHICH")]
    repeated_operator: Option<FlippedOperator>,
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
    /// wide with --same-type-variables and --probe-prefixes
    Plus,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum FlippedOperator {
    /// Its own
    Own,
    /// The run's first, so that rows repeat: the defect of the authors' file
    First,
}

impl HumanEval {
    pub(super) fn run(self) -> Result<Exit, Error> {
        let built = bugsmith_pipeline::build_humaneval(&self.options()?, &Console)?;
        print_summary(&built)?;

        // No test can prove that a program never ends, so a second opinion is worth having.
        let timed_out = built.mutants_kept_for_timeout.unwrap_or(0);
        if timed_out > 0 && self.input.is_some() {
            let mutants = counted(timed_out, "mutant was", "mutants were");
            console::note(&format!(
                "{mutants} kept for a time-out; `bugsmith verify` runs them with no limit on steps"
            ));
        }
        Ok(Exit::Done)
    }

    pub(super) fn options(&self) -> Result<HumanEvalOptions, Error> {
        let draws = self.max_per_problem.is_some() || !self.mutants.bugs_per_program.is_empty();
        if self.seed.is_some() && !draws {
            return Err(Error::input(
                "--seed needs --max-per-problem or --bugs-per-program",
            ));
        }
        let mut options = HumanEvalOptions::new(match self.recipe {
            RecipeName::Paper => HumanEvalRecipe::Paper,
            RecipeName::Published => HumanEvalRecipe::Published,
            RecipeName::Wide => HumanEvalRecipe::Wide,
            RecipeName::Plus => HumanEvalRecipe::Plus,
        });
        options.input = self.input.clone();
        options.size_limit = self.mutants.size_limit;
        options.output = self.output.options();
        options.run = self.run.options();

        let settings = &mut options.settings;
        self.mutants.apply_to(settings)?;
        settings.max_per_problem = self.max_per_problem.map(|most| most as usize);
        settings.seed = self.seed.unwrap_or(0);
        match self.repeated_operator {
            Some(FlippedOperator::Own) => settings.repeated_operator = RepeatedOperator::Own,
            Some(FlippedOperator::First) => settings.repeated_operator = RepeatedOperator::First,
            None => {}
        }
        options.settings.checked()?;
        Ok(options)
    }
}
