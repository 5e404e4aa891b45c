//! Builds buggy-HumanEval, or a set like it from other problems.

use std::path::{Path, PathBuf};

use bugsmith_files::FileDigest;
use bugsmith_messages::{Progress, WarningLog, counted};
use bugsmith_mutate::{Family, Plan, Recipe};
use bugsmith_problems::read_problems;
use bugsmith_records::{BuildKind, Decisions, IdScheme, Language, Problem};
use strum::{Display, EnumString};

use super::destination::Destination;
use super::{Built, OutputOptions};
use crate::running::{self, Purpose};
use crate::{Error, RunOptions, json};

const KIND: BuildKind = BuildKind::HumanEval;
const HUMANEVAL_FILE: &str = "HumanEval.jsonl.gz";

/// A named set of rules for [`build_humaneval`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum HumanEvalRecipe {
    /// The paper's method: each site flips its own operator.
    Paper,
    /// The same, with the defect that makes some rows of the authors' file repeat.
    Published,
    /// Nine families of bug, with cuts inside lines too.
    Wide,
    /// `Wide` with variables of the same type, and with its prefixes probed.
    Plus,
}

impl HumanEvalRecipe {
    fn settings(self) -> Recipe {
        match self {
            Self::Paper => Recipe::paper(),
            Self::Published => Recipe::published(),
            Self::Wide => Recipe::wide(),
            Self::Plus => Recipe::plus(),
        }
    }
}

/// The options of [`build_humaneval`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct HumanEvalOptions {
    recipe: HumanEvalRecipe,
    /// The settings that decide the rows. They start as the recipe's, and may be changed.
    pub settings: Recipe,
    /// A file of problems. By default, it is HumanEval, which is downloaded once.
    pub input: Option<PathBuf>,
    /// A problem whose rows could take more than so many megabytes is refused.
    pub size_limit: usize,
    pub output: OutputOptions,
    pub run: RunOptions,
}

impl HumanEvalOptions {
    /// The `size_limit` unless it is changed. Every problem of the public sets is under it.
    pub const DEFAULT_SIZE_LIMIT: usize = 250;

    pub fn new(recipe: HumanEvalRecipe) -> Self {
        Self {
            recipe,
            settings: recipe.settings(),
            input: None,
            size_limit: Self::DEFAULT_SIZE_LIMIT,
            output: OutputOptions::default(),
            run: RunOptions::default(),
        }
    }

    /// The default is named after the input, so that one problem set does not replace another.
    pub(crate) fn folder(&self) -> PathBuf {
        let set = match self.input.as_deref().and_then(Path::file_prefix) {
            Some(name) => name.to_string_lossy().to_lowercase(),
            None => bugsmith_downloads::HUMANEVAL.to_owned(),
        };
        self.output
            .path(&set, &self.recipe.to_string(), self.settings.task)
    }
}

/// Mutates each problem's reference, keeps the mutants that fail its tests, and cuts them into
/// prefixes.
pub fn build_humaneval(
    options: &HumanEvalOptions,
    progress: &dyn Progress,
) -> Result<Built, Error> {
    let settings = &options.settings.checked()?;
    let log = WarningLog::new(progress);
    let purpose = Purpose::Building(options.output.shard);
    let (sandbox, prepared) = options
        .run
        .sandbox_while(purpose, progress, || prepare(options, settings, &log))?;
    let Prepared {
        plan,
        language,
        input,
        destination,
        decisions,
    } = prepared;
    sandbox.require(language)?;

    // With any other setting, an index would name another row than it does in the authors' file.
    // Probes alone change no row, and nor does a revision.
    let mut published = Recipe::published();
    published.probe_prefixes = settings.probe_prefixes;
    published.revision = settings.revision;
    let id_scheme = if *settings == published {
        IdScheme::Published
    } else {
        IdScheme::Content
    };
    let mut writer = destination.writer(plan.funnel(language), id_scheme, &decisions)?;
    let kept_for_timeout = plan.prove(&sandbox, &decisions, &mut writer, &log)?;

    let mut manifest = running::manifest(KIND.into_str(), &sandbox, &[language].into())?;
    manifest.language = Some(language);
    manifest.task = Some(settings.task);
    manifest.recipe = Some(options.recipe.to_string());
    manifest.settings = json::to_settings(settings)?;
    manifest.inputs.push(input);
    let mut built = destination.finish(writer, manifest, &decisions, log)?;
    built.mutants_kept_for_timeout = Some(kept_for_timeout);
    Ok(built)
}

/// All that a build can do before it runs a program.
struct Prepared {
    plan: Plan,
    language: Language,
    input: FileDigest,
    destination: Destination,
    decisions: Decisions,
}

fn prepare(
    options: &HumanEvalOptions,
    settings: &Recipe,
    progress: &dyn Progress,
) -> Result<Prepared, Error> {
    let input_path = match &options.input {
        Some(path) => path.clone(),
        None => {
            bugsmith_downloads::fetch_file(HUMANEVAL_FILE, options.run.python.as_deref(), progress)?
        }
    };
    let (mut problems, input) = read_problems(&input_path)?;
    let language = only_language(&problems, &input.name)?;
    settings.check_language(language)?;
    if settings.bugs.contains(&Family::Given) {
        check_given_bugs(&problems, &input.name, progress)?;
    }

    let folder = options.folder();
    let mut destination = Destination::claim(KIND, &folder, &options.output)?;
    let decisions = options.output.read_decisions(&folder, progress)?;
    destination.record_order(problems.iter().map(|problem| problem.task_id.as_str()))?;
    if let Some(shard) = options.output.shard {
        problems.retain(|problem| shard.holds(&problem.task_id));
    }

    Ok(Prepared {
        plan: Plan::of(problems, None, settings, options.size_limit)?,
        language,
        input,
        destination,
        decisions,
    })
}

fn only_language(problems: &[Problem], file: &str) -> Result<Language, Error> {
    let language = problems
        .first()
        .map(|first| first.language)
        .unwrap_or_default();
    if let Some(other) = problems.iter().find(|problem| problem.language != language) {
        let (one, other) = (language.title(), other.language.title());
        return Err(Error::input(format!(
            "{file} has problems in {one} and in {other}, and a data set has one language"
        )));
    }
    if !language.is_python() && !problems.iter().any(Problem::has_reference) {
        return Err(Error::input(format!(
            "{file} has no `canonical_solution` to put bugs into; its problems can only be scored"
        )));
    }
    Ok(language)
}

fn check_given_bugs(
    problems: &[Problem],
    file: &str,
    progress: &dyn Progress,
) -> Result<(), Error> {
    let lacking = problems
        .iter()
        .filter(|it| it.buggy_solution.is_none())
        .count();
    if lacking == problems.len() {
        return Err(Error::input(format!(
            "--bugs given needs problems with a `buggy_solution`, as HumanEvalPack has them, and \
             {file} has none; name another file with --input"
        )));
    }
    if lacking > 0 {
        let problems_have = counted(lacking, "problem has", "problems have");
        progress.warn(&format!(
            "{problems_have} no `buggy_solution`, and so no given bug"
        ));
    }
    Ok(())
}
