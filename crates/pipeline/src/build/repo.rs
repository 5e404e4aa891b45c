//! Builds a data set from a Python project and its own tests.

use std::path::PathBuf;

use bugsmith_files::{FileDigest, paths};
use bugsmith_jail::NAMESPACES;
use bugsmith_messages::{Progress, WarningLog};
use bugsmith_mutate::{Family, Recipe};
use bugsmith_records::{BuildKind, IdScheme, ProjectFacts, TestTotals, files};
use bugsmith_repo::Overview;
use strum::{Display, EnumString};

use super::destination::Destination;
use super::repo_plan::{ProjectInput, ProjectPlan};
use super::{Built, HumanEvalOptions, OutputOptions};
use crate::running::{self, Purpose};
use crate::{Error, Language, RunOptions, environments, json};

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
        self.output
            .path(&name, &self.recipe.to_string(), self.settings.task)
    }

    pub(super) fn checked_settings(&self) -> Result<Recipe, Error> {
        if self.settings.bugs.contains(&Family::Given) {
            return Err(Error::input(
                "--bugs given is for `build humaneval`, since a project brings no bugs",
            ));
        }
        self.settings.checked()
    }

    pub(super) fn folder_name(&self) -> String {
        paths::real_name(&self.project).unwrap_or_else(|| "project".to_owned())
    }
}

/// Mutates each function of a project, keeps the mutants that fail the tests which reach it, and
/// cuts them into prefixes. It fails if it keeps none.
pub fn build_repo(options: &RepoOptions, progress: &dyn Progress) -> Result<Built, Error> {
    let log = WarningLog::new(progress);
    build_project(options, ProjectInput::read(options, &log)?, log)
}

/// Says which of a project's tests [`build_repo`] would use. It runs no mutant, and writes nothing.
pub fn check_repo(options: &RepoOptions, progress: &dyn Progress) -> Result<Overview, Error> {
    let input = ProjectInput::read(options, progress)?;
    let sandbox = options.run.sandbox(Purpose::Judging(None), progress)?;
    Ok(input.plan(options, &sandbox, progress)?.overview)
}

pub(crate) fn build_project(
    options: &RepoOptions,
    input: ProjectInput,
    log: WarningLog<'_>,
) -> Result<Built, Error> {
    let folder = options.folder();
    let output = &options.output;
    let mut destination = Destination::claim(KIND, &folder, output)?;
    let decisions = output.read_decisions(&folder, log.listener())?;
    let sandbox = options
        .run
        .sandbox(Purpose::Building(output.shard), log.listener())?;

    let ProjectPlan {
        project,
        survey,
        task_ids,
        plan,
        overview,
    } = input.plan(options, &sandbox, &log)?;
    let is_rebuild = output.format_version.is_some();
    if !is_rebuild {
        log.note(&overview.to_string());
    }
    destination.record_order(task_ids.iter().map(String::as_str))?;
    let mut writer =
        destination.writer(plan.funnel(Language::Python), IdScheme::Content, &decisions)?;
    plan.prove(&sandbox, &decisions, &mut writer, &log)?;
    // A shard may well be empty, and a rebuild gives whatever its manifest describes.
    if writer.funnel().kept == 0 && output.shard.is_none() && !is_rebuild {
        return Err(overview.why_no_rows(writer.funnel()).into());
    }
    let folder = &mut destination.folder;
    folder.write(files::SNAPSHOT, project.snapshot().archive())?;
    folder.write_rows(files::SUITE, &survey.suite)?;

    let mut manifest = running::manifest(KIND.into_str(), &sandbox, &[Language::Python].into())?;
    manifest.language = Some(Language::Python);
    manifest.task = Some(options.settings.task);
    manifest.recipe = Some(options.recipe.to_string());
    manifest.settings = json::to_settings(&options.checked_settings()?)?;
    if sandbox.why_no_namespaces().is_none() {
        manifest
            .isolation
            .get_or_insert_default()
            .push(NAMESPACES.to_owned());
    }
    let sha256 = project.snapshot().sha256().to_owned();
    environments::remember(&sha256, sandbox.python());
    let name = project.facts().name.clone();
    manifest.inputs.push(FileDigest { name, sha256 });
    manifest.packages = Some(survey.packages);
    manifest.project = Some(ProjectFacts {
        tests: TestTotals::of(&survey.suite),
        plugins: survey.plugins,
        ..project.facts().clone()
    });
    destination.finish(writer, manifest, &decisions, log)
}
