//! `bugsmith build repo`.

use std::path::PathBuf;

use bugsmith_pipeline::{Error, Overview, RepoOptions, RepoRecipe};
use clap::builder::RangedU64ValueParser;

use super::mutant_args::MutantArgs;
use super::output_args::OutputArgs;
use super::summary::print_summary;
use crate::console::{self, Console};
use crate::exit::Exit;
use crate::run_args::RunArgs;

/// Your own project: mutate its functions, keep the mutants that fail its tests, cut them into
/// prefixes
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith build repo ../shop --python ../shop/.venv/bin/python --check
  bugsmith build repo ../shop --python ../shop/.venv/bin/python
  bugsmith build repo ../shop --recipe wide --source shop/prices.py -- -m 'not slow'

The project's folder is only read. The data set holds a copy of its files.")]
pub(crate) struct Repo {
    /// A folder with a pytest suite. --python names the environment that runs it
    #[arg(value_name = "PATH")]
    project: PathBuf,
    /// A file or folder to mutate [default: what is in src, or else the packages and modules in
    /// PATH]
    #[arg(long = "source", value_name = "PATH")]
    sources: Vec<PathBuf>,
    /// A file or folder that the tests need, although it is untracked, hidden or a credential
    #[arg(long = "include", value_name = "PATH")]
    included: Vec<PathBuf>,
    /// Only say which tests would count and why, and how long the build would take
    #[arg(long, conflicts_with = "shard")]
    pub(super) check: bool,
    /// Which rules make the rows
    #[arg(long, value_enum, default_value_t = RecipeName::Paper)]
    recipe: RecipeName,
    #[command(flatten)]
    mutants: MutantArgs,
    /// Keep at most so many instances of one function, spread over its mutants
    #[arg(
        long,
        value_name = "N",
        default_value_t = RepoOptions::DEFAULT_MAX_PER_PROBLEM,
        value_parser = RangedU64ValueParser::<usize>::new().range(1..)
    )]
    max_per_problem: usize,
    /// Chooses which those are, and the combinations of --bugs-per-program
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Arguments for pytest, with paths from the project's root
    #[arg(last = true, value_name = "PYTEST_ARGS")]
    pytest_arguments: Vec<String>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum RecipeName {
    /// Each site flips its own operator
    Paper,
    /// Every family of bug, cut inside lines too
    Wide,
    /// wide with --same-type-variables and --probe-prefixes
    Plus,
}

impl Repo {
    pub(super) fn run(self) -> Result<Exit, Error> {
        if self.check {
            print_overview(&bugsmith_pipeline::check_repo(&self.options()?, &Console)?)?;
        } else {
            print_summary(&bugsmith_pipeline::build_repo(&self.options()?, &Console)?)?;
        }
        Ok(Exit::Done)
    }

    pub(super) fn options(&self) -> Result<RepoOptions, Error> {
        let recipe = match self.recipe {
            RecipeName::Paper => RepoRecipe::Paper,
            RecipeName::Wide => RepoRecipe::Wide,
            RecipeName::Plus => RepoRecipe::Plus,
        };
        let mut options = RepoOptions::new(&self.project, recipe);
        options.sources = self.sources.clone();
        options.included = self.included.clone();
        options.pytest_arguments = self.pytest_arguments.clone();
        options.size_limit = self.mutants.size_limit;
        options.output = self.output.options();
        options.run = self.run.options();

        self.mutants.apply_to(&mut options.settings)?;
        options.settings.max_per_problem = Some(self.max_per_problem);
        options.settings.seed = self.seed;
        options.settings.checked()?;
        Ok(options)
    }
}

fn print_overview(overview: &Overview) -> Result<(), Error> {
    let mut text = overview.to_string();
    if !overview.set_aside.is_empty() {
        text += "\n\nSet aside:";
    }
    for test in &overview.set_aside {
        if let (Some(kind), Some(cause)) = (test.set_aside, &test.cause) {
            text += &format!("\n  {}\n    {kind}: {cause}", test.test);
        }
    }
    console::print(&text)
}
