//! Runs a project's tests before any mutant is made.
//!
//! The suite is run twice, in two copies and with two seeds. Then each test that passed both times
//! is run alone, to see which functions it reaches. Only alone does a test call what a shared
//! fixture or a cache would otherwise have called on behalf of an earlier one.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use bugsmith_judge::{Outcome, Runner, Sandbox};
use bugsmith_messages::{Progress, counted};
use bugsmith_python::{Call, Observe, PytestOrder, PytestReport, TestOutcome, TestResult};
use bugsmith_records::{Project, SetAside, SuiteTest};
use tracing::debug_span;

use crate::chance::ChanceTests;
use crate::{Error, Layout};

/// Each test that hangs or ends pytest takes another run of the suite, and perhaps a minute.
const MAX_UNFINISHED: usize = 20;
/// A test that passes half the time gets through so many more runs once in 65,536 times.
const CHANCE_RUNS: usize = 16;

/// What is known of a project's tests.
#[derive(Debug)]
pub struct Survey {
    /// Each test, used or set aside.
    pub suite: Vec<SuiteTest>,
    /// What happens while the tests are collected.
    pub(crate) at_import: Reach,
    /// Each test that is used, in the suite's order.
    pub(crate) by_test: Vec<(String, Reach)>,
}

#[derive(Debug)]
pub(crate) struct Reach {
    pub(crate) calls: Vec<Call>,
    pub(crate) starts_processes: bool,
}

/// A run of the whole suite that came to its end.
struct SuiteRun {
    report: PytestReport,
    /// The tests that had to be left out for that.
    unfinished: Vec<String>,
}

impl Survey {
    /// `folder` is where the user has the project, which an editable install may point to.
    pub fn take(
        project: &Project,
        layout: &Layout,
        folder: Option<&Path>,
        sandbox: &Sandbox<'_>,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let [first, second] = run_suite_twice(project, layout, sandbox, progress)?;
        check_origins(&second.report, layout, folder)?;
        let mut suite = compare(&first, &second);
        let chance_tests = ChanceTests::find(&suite, project.snapshot());

        let candidates = suite.iter().filter(|test| test.set_aside.is_none());
        progress.start("tests alone", Some(candidates.count()));
        let reaches = sandbox.map(&mut suite, |runner, test| {
            if test.set_aside.is_some() {
                return Ok(None);
            }
            let _span = debug_span!("alone", test = ?test.test).entered();
            let may_pass_by_chance = chance_tests.contains(&test.test);
            let reach = run_alone(runner, project, test, may_pass_by_chance);
            progress.advance(1);
            reach
        })?;

        let by_test: Vec<_> = reaches.into_iter().flatten().collect();
        if by_test.is_empty() {
            return Err(why_none_is_used(&suite, &first.report));
        }
        warn_of_uncollected(&first.report, progress);
        Ok(Self {
            suite,
            at_import: Reach::of(first.report),
            by_test,
        })
    }
}

impl Reach {
    fn of(report: PytestReport) -> Self {
        Self {
            calls: report.calls,
            starts_processes: report.has_started_process,
        }
    }
}

fn run_suite_twice(
    project: &Project,
    layout: &Layout,
    sandbox: &Sandbox<'_>,
    progress: &dyn Progress,
) -> Result<[SuiteRun; 2], Error> {
    progress.start("whole suite", Some(2));
    let modules: Vec<String> = layout.modules.keys().cloned().collect();
    let mut runs = Vec::new();
    sandbox.stream(
        [(0, Observe::CallsAtImport), (1, Observe::Origins)],
        |runner, (seed, observe)| {
            let mut order = PytestOrder::all_but(&[]);
            order.seed = seed;
            order.observe = observe;
            order.modules = &modules;
            run_suite(runner, project, &order, sandbox)
        },
        |run| {
            progress.advance(1);
            runs.push(run);
            Ok(())
        },
    )?;
    runs.try_into().map_err(|_| Error::NoTests)
}

/// Runs the suite again without each test that keeps it from its end.
fn run_suite(
    runner: &mut Runner,
    project: &Project,
    order: &PytestOrder<'_>,
    sandbox: &Sandbox<'_>,
) -> Result<SuiteRun, Error> {
    let _span = debug_span!("suite", seed = order.seed).entered();
    let mut unfinished = Vec::new();
    loop {
        let mut order = order.clone();
        order.tests = &unfinished;
        let report = runner.run_pytest(project, &order)?;
        if Outcome::of_pytest(&report).passed() {
            return Ok(SuiteRun { report, unfinished });
        }
        match &report.unfinished_test {
            Some(test) if unfinished.len() < MAX_UNFINISHED => unfinished.push(test.clone()),
            _ => return Err(why_unfinished(&report, sandbox)),
        }
    }
}

pub(crate) fn why_unfinished(report: &PytestReport, sandbox: &Sandbox<'_>) -> Error {
    let ending = Outcome::of_pytest(report);
    if ending.missing_module() == Some("pytest") {
        let python = sandbox.python().command().display().to_string();
        return Error::NoPytest { python };
    }
    let message = ending.failure.message.unwrap_or_default();
    Error::Broken(match &report.unfinished_test {
        Some(test) => format!("{test}: {message}"),
        None => message,
    })
}

fn check_origins(
    report: &PytestReport,
    layout: &Layout,
    folder: Option<&Path>,
) -> Result<(), Error> {
    for imported in &report.imported {
        let path = Path::new(&imported.path);
        // A module may stand in for another, and then has that one's file.
        let name = &imported.module;
        if !path.ends_with(format!("{name}.py")) && !path.ends_with(format!("{name}/__init__.py")) {
            continue;
        }

        let own = layout.modules.get(&imported.module).map_or("", |it| it);
        let is_own = match folder {
            _ if path.is_relative() => path.starts_with(own),
            Some(folder) => path.starts_with(folder.join(own)),
            // Nothing says where a snapshot was taken, and its own files come first in all runs.
            None => true,
        };
        if !is_own {
            return Err(Error::OtherCopy {
                module: imported.module.clone(),
                path: imported.path.clone(),
            });
        }
    }
    Ok(())
}

/// Sets aside each test that did not pass in the same way in both runs.
fn compare(first: &SuiteRun, second: &SuiteRun) -> Vec<SuiteTest> {
    let mut again = HashMap::new();
    for result in &second.report.results {
        again.insert(&result.test, result);
    }

    let mut suite = Vec::new();
    let mut seen = HashSet::new();
    for result in &first.report.results {
        if seen.insert(&result.test) {
            let cause = why_set_aside(result, again.get(&result.test).copied());
            suite.push(SuiteTest::new(result.test.clone(), cause));
        }
    }
    for test in &first.unfinished {
        suite.push(SuiteTest::new(test.clone(), Some(SetAside::Unfinished)));
    }
    for module in &first.report.uncollected {
        let name = module.name.clone();
        suite.push(SuiteTest::new(name, Some(SetAside::Uncollected)));
    }
    suite
}

fn why_set_aside(first: &TestResult, second: Option<&TestResult>) -> Option<SetAside> {
    let Some(second) = second.filter(|second| second.outcome == first.outcome) else {
        return Some(SetAside::Varies);
    };
    match first.outcome {
        TestOutcome::Skipped => Some(SetAside::Skipped),
        TestOutcome::Failed if first.is_refused => Some(SetAside::Refused),
        TestOutcome::Failed => Some(SetAside::Fails),
        // A test that seeds `random` itself leaves it in one state, whatever our seed was.
        TestOutcome::Passed if first.random_state != second.random_state => Some(SetAside::Varies),
        TestOutcome::Passed => None,
    }
}

/// Returns the test's id and what it reaches, or sets it aside.
fn run_alone(
    runner: &mut Runner,
    project: &Project,
    test: &mut SuiteTest,
    may_pass_by_chance: bool,
) -> Result<Option<(String, Reach)>, bugsmith_judge::Error> {
    let mut order = PytestOrder::only(std::slice::from_ref(&test.test));
    if may_pass_by_chance {
        for _ in 0..CHANCE_RUNS {
            if !has_passed(&runner.run_pytest(project, &order)?) {
                test.set_aside = Some(SetAside::Varies);
                return Ok(None);
            }
        }
    }

    order.observe = Observe::Calls;
    let report = runner.run_pytest(project, &order)?;
    if !has_passed(&report) {
        test.set_aside = Some(SetAside::NeedsOthers);
        return Ok(None);
    }
    Ok(Some((test.test.clone(), Reach::of(report))))
}

fn has_passed(report: &PytestReport) -> bool {
    let mut outcomes = report.results.iter().map(|result| result.outcome);
    let has_run = Outcome::of_pytest(report).passed() && !report.results.is_empty();
    has_run && outcomes.all(|outcome| outcome == TestOutcome::Passed)
}

fn why_none_is_used(suite: &[SuiteTest], report: &PytestReport) -> Error {
    let Some(first) = suite.first() else {
        return Error::NoTests;
    };
    let mut examples = Vec::new();
    for module in &report.uncollected {
        examples.push(format!("{}: {}", module.name, module.message));
    }
    for result in &report.results {
        if let Some(message) = &result.message {
            examples.push(format!("{}: {message}", result.test));
        }
    }
    let cause = first.set_aside.map_or("", SetAside::explain);
    examples.push(format!("{}: {cause}", first.test));
    Error::NoPassingTest(examples.swap_remove(0))
}

fn warn_of_uncollected(report: &PytestReport, progress: &dyn Progress) {
    if let Some(first) = report.uncollected.first() {
        progress.warn(&format!(
            "pytest cannot collect {}, so plain pytest would run no test; the first is {}: {}",
            counted(report.uncollected.len(), "module", "modules"),
            first.name,
            first.message
        ));
    }
}
