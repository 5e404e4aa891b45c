//! Builds buggy-FixEval.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bugsmith_codenet::Corpus;
use bugsmith_judge::Sandbox;
use bugsmith_messages::{Progress, WarningLog};
use bugsmith_pairs::Recipe;
use bugsmith_records::{BuildKind, IdScheme, Language, Manifest, OutputFolder};
use strum::{Display, EnumString, VariantArray};

use super::destination::Destination;
use super::{Built, ContestFiles, OutputOptions, Submissions};
use crate::running::{self, Purpose};
use crate::{Error, RunOptions, json};

const KIND: BuildKind = BuildKind::FixEval;

/// A named set of rules for [`build_fixeval`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum FixEvalRecipe {
    /// Task A, the last wrong answer before acceptance, and the paper's three exclusions.
    Paper,
    /// Every problem and every rejection, cut after a late change.
    Wide,
    /// `Wide` with generated tests, aligned cuts, the constraints that a statement leans on, and
    /// probed prefixes.
    Plus,
}

impl FixEvalRecipe {
    fn settings(self) -> Recipe {
        match self {
            Self::Paper => Recipe::paper(),
            Self::Wide => Recipe::wide(),
            Self::Plus => Recipe::plus(),
        }
    }
}

/// The options of [`build_fixeval`] and [`save_corpus`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct FixEvalOptions {
    recipe: FixEvalRecipe,
    /// The settings that decide the rows. They start as the recipe's, and may be changed.
    pub settings: Recipe,
    /// By default, a small real subset is downloaded.
    pub submissions: Submissions,
    /// A folder of [`save_corpus`], which a build then reads in place of `submissions`.
    pub saved_corpus: Option<PathBuf>,
    pub output: OutputOptions,
    pub run: RunOptions,
}

impl FixEvalOptions {
    pub fn new(recipe: FixEvalRecipe) -> Self {
        Self {
            recipe,
            settings: recipe.settings(),
            submissions: Submissions::Files(ContestFiles::default()),
            saved_corpus: None,
            output: OutputOptions::default(),
            run: RunOptions::default(),
        }
    }

    pub(crate) fn folder(&self) -> PathBuf {
        let set = match (&self.submissions, self.settings.language) {
            (Submissions::Sample, _) => "fixeval-sample",
            (Submissions::Files(_), Language::Python) => "fixeval",
            (Submissions::Files(_), language) => &format!("fixeval-{language}"),
        };
        self.output
            .path(set, &self.recipe.to_string(), self.settings.task)
    }

    /// The other languages whose accepted programs are to be read.
    fn voters(&self, sandbox: &Sandbox<'_>) -> Result<BTreeSet<Language>, Error> {
        let own = self.settings.language;
        let mut voters = BTreeSet::new();
        if let (Submissions::Files(files), Some(_)) =
            (&self.submissions, &self.settings.generate_tests)
        {
            if let Some(named) = &files.voters {
                running::require(sandbox, named)?;
                voters.clone_from(named);
            } else if !own.is_python() {
                voters.extend(
                    Language::VARIANTS
                        .iter()
                        .filter(|&&it| sandbox.require(it).is_ok()),
                );
            }
        }
        voters.remove(&own);
        Ok(voters)
    }
}

/// Pairs rejected with accepted submissions, and keeps the pairs whose prefixes nearly agree and
/// provably differ in a bug.
pub fn build_fixeval(options: &FixEvalOptions, progress: &dyn Progress) -> Result<Built, Error> {
    // Reading CodeNet takes minutes, so all that can fail at once comes first.
    let shard = options.output.shard;
    let sandbox = options.run.sandbox(Purpose::Building(shard), progress)?;
    let language = options.settings.language;
    // The recipe's own probes are merely left out.
    if !language.is_python()
        && options.settings.probe_prefixes
        && options.recipe != FixEvalRecipe::Plus
    {
        return Err(Error::input(language.lacks("probing prefixes")));
    }
    sandbox.require(language)?;
    let folder = options.folder();
    let mut destination = Destination::claim(KIND, &folder, &options.output)?;
    let log = WarningLog::new(progress);
    let decisions = options.output.read_decisions(&folder, &log)?;

    let recipe = &options.settings.for_its_task();
    let (mut corpus, corpus_manifest) = match &options.saved_corpus {
        Some(path) => Corpus::open(path, shard)?,
        None => options
            .submissions
            .read(recipe, options.voters(&sandbox)?, progress)?,
    };
    let saved = corpus_manifest.language.unwrap_or_default();
    if saved != language {
        return Err(Error::input(format!(
            "the saved corpus is in {}; give --language {saved}",
            saved.title()
        )));
    }
    let mut languages = corpus.voting_languages().clone();
    languages.insert(language);
    running::require(&sandbox, &languages)?;
    destination.record_order(corpus.problems().map(|(task_id, _)| task_id))?;
    if let Some(shard) = shard {
        corpus.keep_only(shard);
    }

    let funnel = bugsmith_pairs::funnel(recipe);
    let mut writer = destination.writer(funnel, IdScheme::Content, &decisions)?;
    bugsmith_pairs::build(
        &corpus,
        recipe,
        &decisions,
        &sandbox,
        &log,
        &mut writer,
        &mut destination.folder,
    )?;

    let mut manifest = running::manifest(KIND.into_str(), &sandbox, &languages)?;
    manifest.language = Some(language);
    manifest.task = Some(recipe.task);
    manifest.recipe = Some(options.recipe.to_string());
    manifest.settings = json::to_settings(recipe)?;
    manifest.settings.extend(corpus_manifest.settings);
    manifest.warnings = corpus_manifest.warnings;
    manifest.inputs = corpus.digests().to_vec();
    destination.finish(writer, manifest, &decisions, log)
}

/// Only reads the submissions, and saves them in `folder` for the shards of a build to share.
/// Returns that folder's manifest.
pub fn save_corpus(
    options: &FixEvalOptions,
    folder: &Path,
    progress: &dyn Progress,
) -> Result<Manifest, Error> {
    let output = OutputFolder::begin(folder, Corpus::KIND)?;
    let mut voters = BTreeSet::new();
    let names_voters =
        matches!(&options.submissions, Submissions::Files(files) if files.voters.is_some());
    // Otherwise it needs no sandbox, and so can run where there is none.
    if names_voters || !options.settings.language.is_python() {
        voters = options.voters(&options.run.sandbox(Purpose::Judging(None), progress)?)?;
    }
    let (corpus, manifest) = options
        .submissions
        .read(&options.settings, voters, progress)?;
    Ok(corpus.save(output, manifest)?)
}
