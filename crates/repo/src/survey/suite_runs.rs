//! Runs a project's whole suite, as plain pytest does.

use bugsmith_judge::{Outcome, PytestRun, Runner, Sandbox};
use bugsmith_messages::Progress;
use bugsmith_python::{Observe, PytestOrder, PytestReport};
use bugsmith_records::{Project, SetAside, SuiteTest};
use tracing::debug_span;

use crate::{Error, Layout};

/// Each test that hangs or ends pytest takes another run of the suite, and perhaps a minute.
const MAX_UNFINISHED: usize = 20;

/// A run of the whole suite that came to its end.
pub(super) struct SuiteRun {
    pub(super) ending: Outcome,
    pub(super) report: PytestReport,
    /// The tests that had to be left out for that.
    pub(super) unfinished: Vec<SuiteTest>,
}

pub(super) fn run_twice(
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
            order.hash_seed = seed;
            order.seed = seed;
            order.observe = observe;
            order.modules = &modules;
            run(runner, project, &order, sandbox)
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
fn run(
    runner: &mut Runner,
    project: &Project,
    order: &PytestOrder<'_>,
    sandbox: &Sandbox<'_>,
) -> Result<SuiteRun, Error> {
    let _span = debug_span!("suite", seed = order.seed).entered();
    let mut unfinished: Vec<SuiteTest> = Vec::new();
    loop {
        let left_out: Vec<String> = unfinished.iter().map(|it| it.test.clone()).collect();
        let mut order = order.clone();
        order.tests = &left_out;
        let run = runner.recall_pytest(project, &order)?;
        if run.ending.passed() {
            let PytestRun { ending, report } = run;
            return Ok(SuiteRun {
                ending,
                report,
                unfinished,
            });
        }
        match &run.report.unfinished_test {
            Some(test) if unfinished.len() < MAX_UNFINISHED => {
                let cause = run.ending.failure.message.unwrap_or_default();
                unfinished.push(SuiteTest::set_aside(test, SetAside::Unfinished, cause));
            }
            _ => return Err(why_unfinished(&run, sandbox)),
        }
    }
}

pub(crate) fn why_unfinished(run: &PytestRun, sandbox: &Sandbox<'_>) -> Error {
    if run.ending.missing_module() == Some("pytest") {
        let python = sandbox.python().command().display().to_string();
        return Error::NoPytest { python };
    }
    let message = run.ending.failure.message.clone().unwrap_or_default();
    Error::Broken(match &run.report.unfinished_test {
        Some(test) => format!("{test}: {message}"),
        None => message,
    })
}
