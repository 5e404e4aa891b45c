//! A data set's mutants as rows in SWE-smith's format.
//!
//! A build runs only the tests that reach a function. But a test that fails may leave state behind
//! and so fail a later one. So here each mutant is really patched in, and the whole suite is run.

mod patch;
mod statement;

use std::collections::{BTreeMap, HashSet};

use bugsmith_files::Error as FileError;
use bugsmith_judge::{Limits, PytestRun, Runner, Sandbox};
use bugsmith_messages::{Progress, counted};
use bugsmith_python::{PytestOrder, PytestReport, ROOT_IN_ID, TestOutcome};
use bugsmith_records::{Dataset, Project, Row, SetAside};
use serde::Serialize;

use self::patch::patch;
use crate::Error;
use crate::survey::why_unfinished;

/// So many digits of a mutant's key end its id.
const KEY_DIGITS: usize = 12;

/// One mutant, with SWE-smith's names for its fields.
#[derive(Debug, Serialize)]
pub struct Task {
    pub instance_id: String,
    pub repo: String,
    /// The diff that makes the bug.
    pub patch: String,
    /// The tests that fail with the patch, and pass without it.
    #[serde(rename = "FAIL_TO_PASS")]
    pub fail_to_pass: Vec<String>,
    /// The tests that pass either way.
    #[serde(rename = "PASS_TO_PASS")]
    pub pass_to_pass: Vec<String>,
    /// What fails, in words that do not give away the patch.
    pub problem_statement: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_name: Option<String>,
    /// These two lead back to the data set.
    pub task_id: String,
    pub key: String,
}

/// Why a mutant has no row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum LeftOut {
    BreaksCollection,
    Unfinished,
    Passes,
    FailsUnreadably,
}

impl LeftOut {
    fn explain(self) -> &'static str {
        match self {
            Self::BreaksCollection => "pytest cannot collect the tests, and so runs none",
            Self::Unfinished => "the whole suite does not come to its end",
            Self::Passes => "no test fails when the whole suite runs",
            Self::FailsUnreadably => "SWE-smith could not read the id of any test that fails",
        }
    }
}

/// Gives `sink` a task for each mutant of the `dataset`, in order.
pub fn tasks<E: From<Error> + Send>(
    dataset: &Dataset,
    project: &Project,
    sandbox: &Sandbox<'_>,
    progress: &dyn Progress,
    mut sink: impl FnMut(Task) -> Result<(), E>,
) -> Result<(), E> {
    let suite = Suite::measure(dataset, project, sandbox, progress)?;
    let funnel = dataset.manifest().and_then(|it| it.funnel.as_ref());
    progress.start("mutants", funnel.map(|funnel| funnel.kept));

    let mut keys = HashSet::new();
    let rows = dataset.rows().map_err(Error::from)?;
    let one_row_each = rows.filter(|row| match row {
        Ok(row) => keys.insert(row.evidence.as_ref().map(|it| it.key.clone())),
        Err(_) => true,
    });
    let mut left_out: BTreeMap<LeftOut, usize> = BTreeMap::new();
    sandbox.stream(
        one_row_each,
        |runner, row| Ok(suite.try_mutant(runner, row.map_err(Error::from)?)?),
        |tried| {
            progress.advance(1);
            match tried {
                Tried::Fails(task) => sink(*task)?,
                Tried::LeftOut(cause) => *left_out.entry(cause).or_default() += 1,
            }
            Ok::<(), E>(())
        },
    )?;

    for (cause, count) in left_out {
        let mutants = counted(count, "mutant has", "mutants have");
        progress.warn(&format!("{mutants} no row, since {}", cause.explain()));
    }
    Ok(())
}

enum Tried {
    Fails(Box<Task>),
    LeftOut(LeftOut),
}

/// The project's tests, as they run here without a patch.
struct Suite<'a> {
    project: &'a Project,
    /// The tests that the build used, and that pass here too. Only these are listed in a row.
    passing: Vec<String>,
    /// These would keep the suite from its end.
    unfinished: Vec<String>,
    uncollected_modules: usize,
    limits: Limits,
}

impl<'a> Suite<'a> {
    fn measure(
        dataset: &Dataset,
        project: &'a Project,
        sandbox: &Sandbox<'_>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let mut used = Vec::new();
        let mut unfinished = Vec::new();
        for test in dataset.suite()? {
            match test.set_aside {
                None => used.push(test.test),
                Some(SetAside::Unfinished) => unfinished.push(test.test),
                Some(_) => {}
            }
        }

        let order = PytestOrder::all_but(&unfinished);
        let runs = sandbox.map([()], |runner, ()| {
            let run = runner.run_pytest(project, &order)?;
            if with_outcome(&used, &run.report, TestOutcome::Passed).len() < used.len() {
                runner.check_packages(project)?;
            }
            Ok(run)
        })?;
        let Some(run) = runs.first() else {
            return Err(Error::NoTests);
        };
        if !run.ending.passed() {
            return Err(why_unfinished(run, sandbox));
        }
        let report = &run.report;

        let passing = with_outcome(&used, report, TestOutcome::Passed);
        if passing.is_empty() {
            return Err(Error::NoPassingTest("they did in the build".to_owned()));
        }
        if passing.len() < used.len() {
            let tests = counted(used.len() - passing.len(), "test", "tests");
            progress.warn(&format!(
                "no row lists {tests} that passed in the build and not here; see --python"
            ));
        }
        Ok(Self {
            project,
            passing,
            uncollected_modules: report.broken_modules().count(),
            limits: run.ending.limits_for_patches(),
            unfinished,
        })
    }

    fn try_mutant(&self, runner: &mut Runner, row: Row) -> Result<Tried, Error> {
        let mutant = Mutant::of(row, self.project)?;
        let _span = tracing::debug_span!("mutant", key = %mutant.key).entered();
        let mut order =
            PytestOrder::all_but(&self.unfinished).with_file(&mutant.path, &mutant.text);
        order.limits = self.limits;
        let PytestRun { ending, report } = runner.run_pytest(self.project, &order)?;

        let has_ended = ending.passed();
        let has_no_start = !has_ended && report.results.is_empty();
        let is_broken = has_no_start && report.unfinished_test.is_none();
        if is_broken || report.broken_modules().count() > self.uncollected_modules {
            return Ok(Tried::LeftOut(LeftOut::BreaksCollection));
        }
        if !has_ended {
            return Ok(Tried::LeftOut(LeftOut::Unfinished));
        }
        let mut fail_to_pass = with_outcome(&self.passing, &report, TestOutcome::Failed);
        if fail_to_pass.is_empty() {
            return Ok(Tried::LeftOut(LeftOut::Passes));
        }

        fail_to_pass.retain(|test| is_readable(test));
        if fail_to_pass.is_empty() {
            return Ok(Tried::LeftOut(LeftOut::FailsUnreadably));
        }
        let mut pass_to_pass = with_outcome(&self.passing, &report, TestOutcome::Passed);
        pass_to_pass.retain(|test| is_readable(test));

        let repo = self.project.facts().name.clone();
        let digits = mutant.key.get(..KEY_DIGITS).unwrap_or(&mutant.key);
        Ok(Tried::Fails(Box::new(Task {
            instance_id: format!("{repo}.{}__{digits}", mutant.family),
            repo,
            patch: mutant.patch,
            problem_statement: statement::write(&fail_to_pass, &report, self.project.snapshot()),
            image_name: None,
            fail_to_pass,
            pass_to_pass,
            task_id: mutant.task_id,
            key: mutant.key,
        })))
    }
}

/// SWE-smith reads an id up to its first space, and takes one that it does not find for a failure.
fn is_readable(test: &str) -> bool {
    !test.contains(char::is_whitespace) && !test.contains(ROOT_IN_ID)
}

/// Those of the `tests` that were run, and had this `outcome` by no doing of the sandbox.
fn with_outcome(tests: &[String], report: &PytestReport, outcome: TestOutcome) -> Vec<String> {
    let results = report.results.iter();
    let matching: HashSet<&String> = results
        .filter(|result| result.outcome == outcome && result.refused_call.is_none())
        .map(|result| &result.test)
        .collect();
    let mut tests = tests.to_vec();
    tests.retain(|test| matching.contains(test));
    tests
}

/// A row's buggy program, put back into its file.
struct Mutant {
    task_id: String,
    key: String,
    family: String,
    path: String,
    /// The whole file.
    text: String,
    patch: String,
}

impl Mutant {
    fn of(row: Row, project: &Project) -> Result<Self, FileError> {
        let id = row.instance.instance_id.clone();
        let cause = "does not fit the snapshot; `bugsmith verify` says what has changed";
        Self::in_file(row, project).ok_or_else(|| FileError::input(id.as_ref(), cause))
    }

    fn in_file(row: Row, project: &Project) -> Option<Self> {
        let evidence = row.evidence?;
        let path = row.problem.tests.in_project()?.path.clone();
        let saved = str::from_utf8(project.snapshot().file(&path)?).ok()?;
        let clean = project.snapshot().text(&path)?;
        let rest = clean.strip_prefix(&row.instance.clean_prompt)?;
        let text = format!("{}{rest}", row.instance.buggy_prompt);
        Some(Self {
            patch: patch(&path, saved, &clean, &text),
            task_id: evidence.task_id,
            key: evidence.key,
            family: evidence.change.family,
            path,
            text,
        })
    }
}
