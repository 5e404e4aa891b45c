//! `bugsmith build fixeval`.

use std::path::PathBuf;

use bugsmith_pairs::{Recipe, TestGeneration};
use bugsmith_pipeline::{ContestFiles, Error, FixEvalOptions, FixEvalRecipe, Submissions};
use bugsmith_records::{Language, Reason};
use clap::ValueEnum;
use clap::builder::{PossibleValue, TypedValueParser};

use strum::VariantArray;

use super::output_args::OutputArgs;
use super::summary::print_summary;
use super::task_args::TaskArgs;
use crate::console::{self, Console};
use crate::exit::Exit;
use crate::run_args::RunArgs;
use crate::values;

/// buggy-FixEval: pair a rejected and an accepted submission whose first halves nearly agree
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith build fixeval --sample       A few made-up pairs, offline
  bugsmith build fixeval                A real subset, from 6 MB of downloads
  bugsmith build fixeval --recipe plus  The same, with generated tests and more rows
  bugsmith build fixeval --codenet Project_CodeNet.tar.gz --tests atcoder_test_cases
  bugsmith build fixeval --pairs test.jsonl --recipe wide --rule no_control_flow
  bugsmith build fixeval --language java --codenet Project_CodeNet.tar.gz")]
pub(crate) struct FixEval {
    /// The language of the pairs
    #[arg(long, value_name = "NAME", default_value = "python", value_parser = language_parser())]
    language: Language,
    /// CodeNet, or with --pairs its statements alone: a folder or an archive [default: the
    /// statements, downloaded]
    #[arg(long, value_name = "PATH")]
    codenet: Option<PathBuf>,
    /// Ready-made pairs: a file of FixEval's or RunBugRun's, or RunBugRun's SQLite database
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,
    /// The problems of --pairs have no statements, so a prompt only names its problem
    #[arg(long, requires = "pairs", conflicts_with = "codenet")]
    no_statements: bool,
    /// AtCoder's test folders, an archive of them, or a file with a line for each problem. The statements' samples are always tests too
    #[arg(long, value_name = "PATH")]
    tests: Option<PathBuf>,
    /// CodeNet's problem_list.csv, where --codenet lacks it
    #[arg(long, value_name = "FILE")]
    problem_list: Option<PathBuf>,
    /// Leave out a test of --tests or of a database whose input or output is larger
    #[arg(long, value_name = "N", default_value_t = ContestFiles::default().max_test_bytes)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..=5_000_000))]
    max_test_bytes: u64,
    /// Build from a small made-up corpus inside bugsmith
    #[arg(long, conflicts_with_all = ["codenet", "pairs", "tests", "problem_list"])]
    sample: bool,
    /// Only read the inputs, and save them here for shards to share
    #[arg(long, value_name = "DIR", conflicts_with = "corpus")]
    save_corpus: Option<PathBuf>,
    /// Take the inputs from what --save-corpus wrote, and not from the options above
    #[arg(long, value_name = "DIR")]
    corpus: Option<PathBuf>,
    /// Which rules make the rows
    #[arg(long, value_enum, default_value_t = RecipeName::Paper)]
    recipe: RecipeName,
    #[command(flatten)]
    task: TaskArgs,
    /// The edit distance of the prefixes, or for repair of the programs, must be under this
    #[arg(long, value_name = "N", default_value_t = Recipe::paper().max_distance as u32)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    max_distance: u32,
    /// Where the programs are cut [default: the recipe's]
    #[arg(long, value_enum)]
    cut: Option<CutAt>,
    /// Make the halves of a cut fit, and cut later or inside a line where that gives no instance
    #[arg(long)]
    align_cuts: bool,
    /// Add the constraints to a prompt whose statement leans on them
    #[arg(long)]
    needed_constraints: bool,
    /// Draw more tests from each statement's constraints, and have accepted programs answer them
    #[arg(long)]
    generate_tests: bool,
    /// Run each buggy prefix alone, and record whether it fails before any appended line could run
    #[arg(long)]
    probe_prefixes: bool,
    /// For generated tests [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// So many users' accepted programs must agree on a generated test's answer [default: 1]
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u8).range(1..=TestGeneration::MAX_USERS as i64))]
    min_users: Option<u8>,
    /// The languages whose accepted programs vote on those answers too [default: for Python none,
    /// and else all that can be run here]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = language_parser())]
    voters: Option<Vec<Language>>,
    /// Also drop pairs for these reasons
    #[arg(long, value_name = "REASON", value_delimiter = ',', value_parser = rule_parser())]
    rule: Vec<Reason>,
    /// Do not drop pairs for these reasons, which are those of --rule
    #[arg(long, value_name = "REASON", value_delimiter = ',', value_parser = rule_parser())]
    #[arg(hide_possible_values = true)]
    no_rule: Vec<Reason>,
    #[command(flatten)]
    output: OutputArgs,
    #[command(flatten)]
    run: RunArgs,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum RecipeName {
    /// Task A, the last wrong answer before acceptance, and the paper's three exclusions
    Paper,
    /// Every problem and every rejection, cut after a late change
    Wide,
    /// wide with --generate-tests, --align-cuts, --needed-constraints and --probe-prefixes
    Plus,
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum CutAt {
    /// At half the lines
    Half,
    /// After the change if that lies in the second half
    AfterChange,
}

impl FixEval {
    pub(super) fn run(self) -> Result<Exit, Error> {
        let options = self.options()?;
        if let Some(folder) = &self.save_corpus {
            bugsmith_pipeline::save_corpus(&options, folder, &Console)?;
            console::print(&format!("Wrote {}", folder.display()))?;
        } else {
            let built = bugsmith_pipeline::build_fixeval(&options, &Console)?;
            print_summary(&built)?;
        }
        Ok(Exit::Done)
    }

    pub(super) fn options(&self) -> Result<FixEvalOptions, Error> {
        if let Some(rule) = self.rule.iter().find(|rule| self.no_rule.contains(rule)) {
            return Err(Error::input(format!(
                "{rule} is given to both --rule and --no-rule"
            )));
        }
        self.refuse_options_of_cuts()?;
        if self.probe_prefixes && !self.language.is_python() {
            return Err(Error::input(self.language.lacks("--probe-prefixes")));
        }
        let mut options = FixEvalOptions::new(match self.recipe {
            RecipeName::Paper => FixEvalRecipe::Paper,
            RecipeName::Wide => FixEvalRecipe::Wide,
            RecipeName::Plus => FixEvalRecipe::Plus,
        });
        options.submissions = self.submissions();
        options.saved_corpus = self.corpus.clone();
        options.output = self.output.options();
        options.run = self.run.options();

        let settings = &mut options.settings;
        settings.task = self.task.task;
        settings.language = self.language;
        settings.without_statements = self.no_statements;
        settings.max_distance = self.max_distance as usize;
        if let Some(cut) = self.cut {
            settings.cut_after_change = cut == CutAt::AfterChange;
        }
        settings.rules.extend(&self.rule);
        settings.rules.retain(|rule| !self.no_rule.contains(rule));
        settings.aligned_cuts |= self.align_cuts;
        settings.needed_constraints |= self.needed_constraints;
        settings.probe_prefixes |= self.probe_prefixes;
        self.set_generation(settings)?;
        Ok(options)
    }

    fn refuse_options_of_cuts(&self) -> Result<(), Error> {
        let task = &self.task;
        task.refuse_for_repair("--cut", self.cut.is_some())?;
        task.refuse_for_repair("--align-cuts", self.align_cuts)?;
        task.refuse_for_repair("--probe-prefixes", self.probe_prefixes)?;
        for rule in Recipe::RULES_OF_CUTS {
            task.refuse_for_repair(&format!("--rule {rule}"), self.rule.contains(&rule))?;
            task.refuse_for_repair(&format!("--no-rule {rule}"), self.no_rule.contains(&rule))?;
        }
        Ok(())
    }

    fn set_generation(&self, settings: &mut Recipe) -> Result<(), Error> {
        if self.generate_tests {
            settings.generate_tests.get_or_insert_default();
        }
        match &mut settings.generate_tests {
            Some(generation) => {
                generation.seed = self.seed.unwrap_or(generation.seed);
                generation.min_users = self.min_users.map_or(generation.min_users, usize::from);
            }
            None if self.seed.is_some() || self.min_users.is_some() => {
                return Err(Error::input(
                    "--seed and --min-users need --generate-tests or --recipe plus",
                ));
            }
            None if self.voters.is_some() => {
                return Err(Error::input(
                    "--voters needs --generate-tests or --recipe plus",
                ));
            }
            None => {}
        }
        Ok(())
    }

    fn submissions(&self) -> Submissions {
        if self.sample {
            return Submissions::Sample;
        }
        let mut files = ContestFiles::default();
        files.codenet = self.codenet.clone();
        files.pairs = self.pairs.clone();
        files.tests = self.tests.clone();
        files.problem_list = self.problem_list.clone();
        files.max_test_bytes = self.max_test_bytes;
        files.voters = self
            .voters
            .as_ref()
            .map(|all| all.iter().copied().collect());
        Submissions::Files(files)
    }
}

fn language_parser() -> impl TypedValueParser<Value = Language> {
    let names = Language::VARIANTS
        .iter()
        .map(|language| PossibleValue::new(language.into_str()));
    values::stored_name(names)
}

fn rule_parser() -> impl TypedValueParser<Value = Reason> {
    let mut names = Vec::new();
    for rule in Recipe::OPTIONAL_RULES {
        names.push(PossibleValue::new(rule.to_string()).help(rule.explain()));
    }
    values::stored_name(names)
}
