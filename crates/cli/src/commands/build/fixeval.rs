use std::path::PathBuf;

use anyhow::Context;
use bugsmith_codenet::{Corpus, Inputs};
use bugsmith_pairs::{Output, Recipe};
use bugsmith_records::{DatasetWriter, Manifest, OutputFolder, Progress, Reason, TestRow, files};
use clap::ValueEnum;
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use include_dir::{Dir, include_dir};
use tempfile::TempDir;

use super::output::OutputArgs;
use crate::commands::slurm::Shardable;
use crate::console::{self, Console};
use crate::exit::{Exit, Usage};
use crate::paths;
use crate::running::{self, RunArgs};
use crate::sources::Source;

const SOURCE: &str = "fixeval";
pub(super) const KIND: &str = "buggy-fixeval";
static SAMPLE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/sample");

/// buggy-FixEval: pair a rejected and an accepted submission whose first halves nearly agree
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  bugsmith build fixeval --sample       A few made-up pairs, offline
  bugsmith build fixeval                A real subset, from 6 MB of downloads
  bugsmith build fixeval --codenet Project_CodeNet.tar.gz --tests atcoder_test_cases
  bugsmith build fixeval --pairs test.jsonl --recipe wide --rule no_control_flow")]
pub(crate) struct FixEval {
    /// CodeNet, or with --pairs its statements alone: a folder or an archive [default: the statements, downloaded]
    #[arg(long, value_name = "PATH")]
    codenet: Option<PathBuf>,
    /// Ready-made pairs: a file of FixEval's or RunBugRun's
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,
    /// AtCoder's test folders, or an archive of them. The statements' samples are always tests too
    #[arg(long, value_name = "PATH")]
    tests: Option<PathBuf>,
    /// CodeNet's problem_list.csv, where --codenet lacks it
    #[arg(long, value_name = "FILE")]
    problem_list: Option<PathBuf>,
    /// Leave out a test of --tests whose input or output is larger
    #[arg(long, value_name = "N", default_value_t = 1_000_000, value_parser = clap::value_parser!(u64).range(1..=5_000_000))]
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
    /// The prefixes' edit distance must be under this
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    max_distance: u32,
    /// Where the programs are cut [default: the recipe's]
    #[arg(long, value_enum)]
    cut: Option<CutAt>,
    /// Also drop pairs for these reasons
    #[arg(long, value_name = "REASON", value_delimiter = ',', value_parser = rule_parser())]
    rule: Vec<Reason>,
    /// Do not drop pairs for these reasons, which are those of --rule
    #[arg(long, value_name = "REASON", value_delimiter = ',', value_parser = rule_parser(), hide_possible_values = true)]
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
}

#[derive(Debug, Clone, Copy, PartialEq, ValueEnum)]
enum CutAt {
    /// At half the lines
    Half,
    /// After the change if that lies in the second half
    AfterChange,
}

fn rule_parser() -> impl TypedValueParser<Value = Reason> {
    let values = Recipe::OPTIONAL_RULES
        .map(|rule| PossibleValue::new(rule.to_string()).help(rule.explain()));
    PossibleValuesParser::new(values).try_map(|name| serde_json::from_value(name.into()))
}

impl FixEval {
    pub(super) fn run(self) -> anyhow::Result<Exit> {
        if let Some(rule) = self.rule.iter().find(|rule| self.no_rule.contains(rule)) {
            return Err(Usage(format!("{rule} is given to both --rule and --no-rule")).into());
        }
        let (name, recipe) = self.recipe();
        let console = Console::default();
        if let Some(path) = &self.save_corpus {
            let folder = OutputFolder::begin(path, Corpus::KIND)?;
            let (corpus, manifest) = self.read(&recipe, &console)?;
            corpus.save(folder, manifest)?;
            console::print(&format!("Wrote {}", path.display()))?;
            return Ok(Exit::Done);
        }
        // Both can fail at once, and reading CodeNet takes minutes.
        let sandbox = self.run.sandbox(self.output.shard)?;
        let (mut destination, decisions) = self.output.begin(KIND, &self.folder_name())?;
        let (mut corpus, read) = match &self.corpus {
            Some(path) => Corpus::open(path, self.output.shard)?,
            None => self.read(&recipe, &console)?,
        };
        destination.record_order(corpus.problems().map(|(id, _)| id))?;
        self.output
            .shard
            .into_iter()
            .for_each(|shard| corpus.keep_only(shard));

        let folder = &mut destination.folder;
        let mut writer = DatasetWriter::new(folder, bugsmith_pairs::funnel(&recipe), &decisions)?;
        let (mut problems, mut tests) = (
            folder.create(files::PROBLEMS)?,
            folder.create(files::TESTS)?,
        );
        bugsmith_pairs::build(&corpus, &recipe, &decisions, &sandbox, &console, |output| {
            match output {
                Output::Problem(row) => problems.write_row(row).map(|()| writer.count_problem()),
                Output::Tests(task_id, all) => all.iter().try_for_each(|test| {
                    tests.write_row(&TestRow {
                        task_id: task_id.to_owned(),
                        test: test.clone(),
                    })
                }),
                Output::Kept(problem, kept) => writer.keep(problem, &kept),
                Output::Dropped(dropped) => writer.drop(&dropped),
            }
        })?;
        folder.finish(problems)?;
        folder.finish(tests)?;

        let mut manifest = running::manifest(KIND, &sandbox);
        manifest.recipe = Some(name.to_owned());
        manifest.settings = serde_json::from_value(serde_json::to_value(&recipe)?)?;
        manifest.settings.extend(read.settings);
        manifest.inputs = corpus
            .digests()
            .iter()
            .chain(decisions.digest())
            .cloned()
            .collect();
        manifest.warnings = read.warnings;
        destination.finish(writer, manifest, &console)?;
        Ok(Exit::Done)
    }

    pub(super) fn shardable(&self) -> Shardable {
        let inputs = [
            &self.codenet,
            &self.pairs,
            &self.tests,
            &self.problem_list,
            &self.corpus,
        ];
        let downloads =
            (!self.sample && self.codenet.is_none() && self.corpus.is_none()).then_some(SOURCE);
        Shardable {
            downloads,
            has_corpus: self.corpus.is_none(),
            ..self.output.shardable(KIND, &self.folder_name(), &inputs)
        }
    }

    fn folder_name(&self) -> String {
        format!(
            "fixeval-{}{}",
            if self.sample { "sample-" } else { "" },
            self.recipe().0
        )
    }

    /// The corpus, and a manifest of the settings and warnings of reading it.
    fn read(&self, recipe: &Recipe, console: &Console) -> anyhow::Result<(Corpus, Manifest)> {
        let corpus = self.read_inputs(console)?;
        bugsmith_pairs::caveats(&corpus, recipe)
            .iter()
            .for_each(|caveat| console.warn(caveat));
        let mut manifest = Manifest::new(Corpus::KIND);
        manifest.settings.extend(
            self.tests
                .as_ref()
                .map(|_| ("max_test_bytes".to_owned(), self.max_test_bytes.into())),
        );
        manifest
            .settings
            .extend(self.sample.then(|| ("sample".to_owned(), true.into())));
        manifest.warnings = console.warnings();
        Ok((corpus, manifest))
    }

    fn read_inputs(&self, console: &Console) -> anyhow::Result<Corpus> {
        if self.sample {
            console
                .warn("the sample corpus is made up: it shows the pipeline, and is no benchmark");
            let scratch = TempDir::new()?;
            let root = scratch.path().join("sample");
            std::fs::create_dir(&root)
                .and_then(|()| SAMPLE.extract(&root))
                .context("cannot unpack the sample")?;
            return Ok(Corpus::read(&Inputs::new(root), console)?);
        }
        let sources = Source::named(SOURCE)?;
        let given_or_fetched = |given: &Option<PathBuf>, file: &str| match given {
            Some(path) => Ok(path.clone()),
            None => {
                let source = sources
                    .iter()
                    .find(|source| source.file == file)
                    .context("a source is not listed")?;
                source.fetch(&paths::downloads(), None).map_err(|error| {
                    error.context("without --codenet, inputs are downloaded (--sample needs none)")
                })
            }
        };
        let mut inputs = Inputs::new(given_or_fetched(
            &self.codenet,
            "problem_descriptions.tar.gz",
        )?);
        (inputs.problem_list, inputs.pairs, inputs.tests) = (
            self.problem_list.clone(),
            self.pairs.clone(),
            self.tests.clone(),
        );
        inputs.max_test_bytes = self.max_test_bytes;
        if self.codenet.is_none() {
            inputs.problem_list = Some(given_or_fetched(&self.problem_list, "problem_list.csv")?);
            inputs.pairs = Some(given_or_fetched(&self.pairs, "python_valid0.jsonl")?);
            if self.pairs.is_none() {
                console.warn(
                    "this is a subset: about 2,000 of CodeNet's pairs, chosen by RunBugRun. --codenet takes the whole",
                );
            }
        }
        Ok(Corpus::read(&inputs, console)?)
    }

    fn recipe(&self) -> (&'static str, Recipe) {
        let (name, mut recipe) = match self.recipe {
            RecipeName::Paper => ("paper", Recipe::paper()),
            RecipeName::Wide => ("wide", Recipe::wide()),
        };
        recipe.max_distance = self.max_distance as usize;
        recipe.cut_after_change = self
            .cut
            .map_or(recipe.cut_after_change, |cut| cut == CutAt::AfterChange);
        recipe.rules.extend(&self.rule);
        recipe.rules.retain(|rule| !self.no_rule.contains(rule));
        (name, recipe)
    }
}
