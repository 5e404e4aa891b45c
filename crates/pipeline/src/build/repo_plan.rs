//! The steps of a project's build that come before its mutants, and at which `--check` stops.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bugsmith_judge::Sandbox;
use bugsmith_messages::Progress;
use bugsmith_mutate::Plan;
use bugsmith_records::{Project, ProjectFacts, Snapshot};
use bugsmith_repo::{Layout, Metadata, Overview, Survey, relative_paths, take_snapshot};

use super::RepoOptions;
use crate::Error;

/// A project, before its tests have been run.
pub(crate) struct ProjectInput {
    project: Project,
    layout: Layout,
    /// Where the user has it. A rebuild may have only its snapshot.
    folder: Option<PathBuf>,
}

pub(super) struct ProjectPlan {
    pub(super) project: Project,
    pub(super) survey: Survey,
    /// Those of all problems, in order, of which the plan may have only a shard's.
    pub(super) task_ids: Vec<String>,
    pub(super) plan: Plan,
    pub(super) overview: Overview,
}

impl ProjectInput {
    pub(super) fn read(options: &RepoOptions, progress: &dyn Progress) -> Result<Self, Error> {
        let mut facts = ProjectFacts {
            included: relative_paths(&options.project, &options.included)?,
            ..ProjectFacts::default()
        };
        let snapshot = take_snapshot(&options.project, &facts.included, progress)?;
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
        Self::of_snapshot(snapshot, facts, Some(&root))
    }

    /// The `facts` have the project's name, its named sources and its arguments for pytest.
    pub(crate) fn of_snapshot(
        snapshot: Snapshot,
        mut facts: ProjectFacts,
        folder: Option<&Path>,
    ) -> Result<Self, Error> {
        let layout = Layout::find(&snapshot, &facts.sources)?;
        facts.import_roots = layout.import_roots.clone();
        facts.license = Metadata::of(&snapshot).license;
        Ok(Self {
            project: Project::new(snapshot, facts),
            layout,
            folder: folder.map(Path::to_owned),
        })
    }

    /// Surveys the tests, and lists the mutants.
    pub(super) fn plan(
        self,
        options: &RepoOptions,
        sandbox: &Sandbox<'_>,
        progress: &dyn Progress,
    ) -> Result<ProjectPlan, Error> {
        let settings = &options.checked_settings()?;
        let folder = self.folder.as_deref();
        let mut survey = Survey::take(&self.project, &self.layout, folder, sandbox, progress)?;
        let project = self
            .project
            .surveyed(&survey.suite, survey.packages.clone());

        let mut problems = bugsmith_repo::problems(&project, &self.layout, &survey, progress);
        let task_ids = problems.iter().map(|it| it.task_id.clone()).collect();
        let shard = options.output.shard;
        problems.retain(|problem| shard.is_none_or(|shard| shard.holds(&problem.task_id)));
        let mut plan = Plan::of(
            problems,
            Some(project.clone()),
            settings,
            options.size_limit,
        )?;

        let is_format_1 = options.output.format_version == Some(1);
        if !is_format_1 {
            plan = plan.with_coverage(Arc::clone(&survey.coverage));
        }
        let estimate = plan.estimate().div_f64(sandbox.jobs() as f64);
        let overview = Overview::of(&survey, folder, estimate);
        // For its hashes, a rebuild of format 1 lists every failure of a mutant, and no cause.
        for test in survey.suite.iter_mut().filter(|_| is_format_1) {
            test.cause = None;
        }
        Ok(ProjectPlan {
            project,
            survey,
            task_ids,
            plan,
            overview,
        })
    }
}
