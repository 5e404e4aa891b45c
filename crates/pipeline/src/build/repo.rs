//! Builds a data set from a Python project and its own tests.

use std::path::{Path, PathBuf};

use bugsmith_files::{FileDigest, paths};
use bugsmith_messages::{Progress, WarningLog, counts};
use bugsmith_mutate::{Plan, Recipe};
use bugsmith_records::{BuildKind, IdScheme, Project, ProjectFacts, Snapshot, TestTotals, files};
use bugsmith_repo::{Layout, Metadata, Survey, relative_paths, take_snapshot};
use strum::{Display, EnumString};

use super::destination::Destination;
use super::{Built, HumanEvalOptions, OutputOptions};
use crate::running::{self, Purpose};
use crate::{Error, RunOptions, environments, json};

const KIND: BuildKind = BuildKind::Repo;

/// A named set of rules for [`build_repo`]. Each is HumanEval's of that name, with a cap.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum RepoRecipe {
    Paper,
    Wide,
    Plus,
}

impl RepoRecipe {
    fn settings(self) -> Recipe {
        let mut settings = match self {
            Self::Paper => Recipe::paper(),
            Self::Wide => Recipe::wide(),
            Self::Plus => Recipe::plus(),
        };
        settings.max_per_problem = Some(RepoOptions::DEFAULT_MAX_PER_PROBLEM);
        settings
    }
}

/// The options of [`build_repo`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct RepoOptions {
    recipe: RepoRecipe,
    /// The settings that decide the rows. They start as the recipe's, and may be changed.
    pub settings: Recipe,
    /// The project's folder, which is only read.
    pub project: PathBuf,
    /// The files and folders to mutate. By default, they are those of a flat or a `src` layout.
    pub sources: Vec<PathBuf>,
    /// Files and folders that the tests need, although they are untracked, hidden or credentials.
    pub included: Vec<PathBuf>,
    /// Paths among them are from the project's root.
    pub pytest_arguments: Vec<String>,
    /// A function whose rows could take more than so many megabytes is refused.
    pub size_limit: usize,
    pub output: OutputOptions,
    /// Its `python` must have pytest, and what the project needs.
    pub run: RunOptions,
}

impl RepoOptions {
    /// Each row holds its file up to the function three times, so a function gets few rows.
    pub const DEFAULT_MAX_PER_PROBLEM: usize = 10;

    pub fn new(project: impl Into<PathBuf>, recipe: RepoRecipe) -> Self {
        Self {
            recipe,
            settings: recipe.settings(),
            project: project.into(),
            sources: Vec::new(),
            included: Vec::new(),
            pytest_arguments: Vec::new(),
            size_limit: HumanEvalOptions::DEFAULT_SIZE_LIMIT,
            output: OutputOptions::default(),
            run: RunOptions::default(),
        }
    }

    pub(crate) fn folder(&self) -> PathBuf {
        let name = self.folder_name().to_lowercase();
        self.output.path(&name, &self.recipe.to_string())
    }

    fn folder_name(&self) -> String {
        paths::real_name(&self.project).unwrap_or_else(|| "project".to_owned())
    }
}

/// Mutates each function of a project, keeps the mutants that fail the tests which reach it, and
/// cuts them into prefixes.
pub fn build_repo(options: &RepoOptions, progress: &dyn Progress) -> Result<Built, Error> {
    let log = WarningLog::new(progress);
    let included = relative_paths(&options.project, &options.included)?;
    let mut facts = ProjectFacts {
        included,
        ..ProjectFacts::default()
    };
    let snapshot = take_snapshot(&options.project, &facts.included, &log)?;
    facts.sources = relative_paths(&options.project, &options.sources)?;
    facts.name = Metadata::of(&snapshot)
        .name
        .unwrap_or(options.folder_name());

    // The tests run in a copy, and a data set has no path of the machine that made it.
    let root = options.project.canonicalize().map_err(Error::input)?;
    let root_prefix = format!("{}/", root.display());
    for argument in &options.pytest_arguments {
        facts
            .pytest_arguments
            .push(argument.replace(&root_prefix, ""));
    }
    build_snapshot(options, snapshot, facts, Some(&root), log)
}

/// Builds from a `snapshot`, which was taken of the folder `root` if that is known. The `facts`
/// have the project's name, its named sources and its arguments for pytest.
pub(crate) fn build_snapshot(
    options: &RepoOptions,
    snapshot: Snapshot,
    mut facts: ProjectFacts,
    root: Option<&Path>,
    log: WarningLog<'_>,
) -> Result<Built, Error> {
    let settings = &options.settings;
    if let Some(most) = settings.max_per_problem {
        counts::check_not_zero("the most instances of a problem", most)?;
    }
    let layout = Layout::find(&snapshot, &facts.sources)?;
    facts.import_roots = layout.import_roots.clone();
    facts.license = Metadata::of(&snapshot).license;
    let project = Project::new(snapshot, facts.clone());

    let folder = options.folder();
    let shard = options.output.shard;
    let mut destination = Destination::claim(KIND, &folder, &options.output)?;
    let decisions = options.output.read_decisions(&folder, log.listener())?;
    let sandbox = options
        .run
        .sandbox(Purpose::Building(shard), log.listener())?;

    let survey = Survey::take(&project, &layout, root, &sandbox, &log)?;
    let mut problems = bugsmith_repo::problems(&project, &layout, &survey, &log);
    destination.record_order(problems.iter().map(|problem| problem.task_id.as_str()))?;
    problems.retain(|problem| shard.is_none_or(|shard| shard.holds(&problem.task_id)));
    let plan = Plan::of(
        problems,
        Some(project.clone()),
        settings,
        options.size_limit,
    )?;
    let mut writer = destination.writer(plan.funnel(), IdScheme::Content, &decisions)?;
    plan.prove(&sandbox, &decisions, &mut writer, &log)?;
    let folder = &mut destination.folder;
    folder.write(files::SNAPSHOT, project.snapshot().archive())?;
    folder.write_rows(files::SUITE, &survey.suite)?;

    let mut manifest = running::manifest(KIND.into_str(), &sandbox)?;
    manifest.recipe = Some(options.recipe.to_string());
    manifest.settings = json::to_settings(settings)?;
    let sha256 = project.snapshot().sha256().to_owned();
    environments::remember(&sha256, sandbox.python());
    let name = facts.name.clone();
    manifest.inputs.push(FileDigest { name, sha256 });
    facts.tests = TestTotals::of(&survey.suite);
    manifest.project = Some(facts);
    destination.finish(writer, manifest, &decisions, log)
}
