//! A data set's mutants as rows in SWE-smith's format.
//!
//! A build runs only the tests that reach a function. But a test that fails may leave state behind
//! and so fail a later one. So here each mutant is really patched in, and the whole suite is run.

use std::collections::{BTreeMap, HashSet};

use bugsmith_files::{Error as FileError, RecordReader};
use bugsmith_judge::{Limits, Outcome, Runner, Sandbox};
use bugsmith_messages::{Progress, counted};
use bugsmith_python::{PytestOrder, PytestReport, TestOutcome};
use bugsmith_records::{Dataset, Project, Row, SetAside, SuiteTest, files};
use serde::Serialize;

use crate::Error;
use crate::patch::patch;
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
}

impl LeftOut {
    fn explain(self) -> &'static str {
        match self {
            Self::BreaksCollection => "pytest cannot collect the tests, and so runs none",
            Self::Unfinished => "the whole suite does not come to its end",
            Self::Passes => "no test fails when the whole suite runs",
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
        for record in RecordReader::open(&dataset.path().join(files::SUITE))? {
            let test: SuiteTest = record?.parse()?;
            match test.set_aside {
                None => used.push(test.test),
                Some(SetAside::Unfinished) => unfinished.push(test.test),
                Some(_) => {}
            }
        }

        let order = PytestOrder::all_but(&unfinished);
        let reports = sandbox.map([()], |runner, ()| runner.run_pytest(project, &order))?;
        let Some(report) = reports.first() else {
            return Err(Error::NoTests);
        };
        if !Outcome::of_pytest(report).passed() {
            return Err(why_unfinished(report, sandbox));
        }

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
            uncollected_modules: report.uncollected.len(),
            limits: Outcome::of_pytest(report).limits_for_patches(),
            unfinished,
        })
    }

    fn try_mutant(&self, runner: &mut Runner, row: Row) -> Result<Tried, Error> {
        let mutant = Mutant::of(row, self.project)?;
        let _span = tracing::debug_span!("mutant", key = %mutant.key).entered();
        let mut order =
            PytestOrder::all_but(&self.unfinished).with_file(&mutant.path, &mutant.text);
        order.limits = self.limits;
        let report = runner.run_pytest(self.project, &order)?;

        let has_ended = Outcome::of_pytest(&report).passed();
        let has_no_start = !has_ended && report.results.is_empty();
        let is_broken = has_no_start && report.unfinished_test.is_none();
        if is_broken || report.uncollected.len() > self.uncollected_modules {
            return Ok(Tried::LeftOut(LeftOut::BreaksCollection));
        }
        if !has_ended {
            return Ok(Tried::LeftOut(LeftOut::Unfinished));
        }
        let fail_to_pass = with_outcome(&self.passing, &report, TestOutcome::Failed);
        if fail_to_pass.is_empty() {
            return Ok(Tried::LeftOut(LeftOut::Passes));
        }

        let repo = self.project.facts().name.clone();
        let digits = mutant.key.get(..KEY_DIGITS).unwrap_or(&mutant.key);
        Ok(Tried::Fails(Box::new(Task {
            instance_id: format!("{repo}.{}__{digits}", mutant.family),
            repo,
            patch: mutant.patch,
            fail_to_pass,
            pass_to_pass: with_outcome(&self.passing, &report, TestOutcome::Passed),
            task_id: mutant.task_id,
            key: mutant.key,
        })))
    }
}

/// Those of the `tests` that were run, and had this `outcome` by no doing of the sandbox.
fn with_outcome(tests: &[String], report: &PytestReport, outcome: TestOutcome) -> Vec<String> {
    let results = report.results.iter();
    let matching: HashSet<&String> = results
        .filter(|result| result.outcome == outcome && !result.is_refused)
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
