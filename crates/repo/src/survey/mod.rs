//! Runs a project's tests before any mutant is made.
//!
//! The suite is run twice, in two copies and with two seeds. Then each test that passed both times
//! is run alone, to see which lines it reaches. Only alone does a test call what a shared fixture
//! or a cache would otherwise have called on behalf of an earlier one. The cache has all these runs.

mod alone;
mod causes;
mod chance;
mod origins;
mod suite_runs;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use bugsmith_judge::{Coverage, Sandbox};
use bugsmith_messages::{Progress, counted};
use bugsmith_python::{PytestReport, TestOutcome};
use bugsmith_records::{Package, Packages, Project, SetAside, SuiteTest};

pub(crate) use self::suite_runs::why_unfinished;
use crate::{Error, Layout};

/// It ends each cause where the machine forbids namespaces, since they might have let the test pass.
pub(crate) const WITHOUT_NAMESPACES: &str = " (without namespaces, which this machine forbids)";

/// What is known of a project's tests.
#[derive(Debug)]
pub struct Survey {
    /// Each test, used or set aside.
    pub suite: Vec<SuiteTest>,
    pub coverage: Arc<Coverage>,
    /// What the tests have loaded, beyond the project and the standard library.
    pub packages: Packages,
    pub plugins: Vec<Package>,
    /// How many tests passed in the first run of the whole suite.
    pub(crate) passed: usize,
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
        let why_no_namespaces = sandbox.why_no_namespaces();
        if let Some(cause) = why_no_namespaces {
            progress.warn(&format!(
                "this machine forbids namespaces ({cause}), so no test may open a socket, use \
                 `multiprocessing` or signal a process"
            ));
        }
        let [first, second] = suite_runs::run_twice(project, layout, sandbox, progress)?;
        origins::check(&second.report, layout, folder)?;
        sandbox.expect_runs_like(&first.ending);
        let mut suite = causes::compare(&first, &second);
        let tests = alone::run_each(project, &mut suite, &first.report, sandbox, progress)?;
        if why_no_namespaces.is_some() {
            for cause in suite.iter_mut().filter_map(|test| test.cause.as_mut()) {
                cause.push_str(WITHOUT_NAMESPACES);
            }
        }
        if tests.is_empty() {
            return Err(why_none_is_used(&suite));
        }
        warn_of_uncollected(&first.report, progress);

        let (packages, plugins) = find_packages(&second.report, sandbox)?;
        let report = first.report;
        let passes = report
            .results
            .iter()
            .filter(|it| it.outcome == TestOutcome::Passed);
        Ok(Self {
            suite,
            packages,
            plugins,
            passed: BTreeSet::from_iter(passes.map(|result| &result.test)).len(),
            coverage: Arc::new(Coverage::new(report, tests)),
        })
    }
}

/// All packages that a run has loaded, and those that are pytest's plugins.
fn find_packages(
    report: &PytestReport,
    sandbox: &Sandbox<'_>,
) -> Result<(Packages, Vec<Package>), Error> {
    let modules = report.loaded.union(&report.plugins).map(String::as_str);
    let mut packages = sandbox.packages_for_project(modules.collect())?;
    // Some modules are known under a second name, which no package has.
    packages.retain(|_, package| package.is_some());

    let mut plugins = Vec::new();
    for module in &report.plugins {
        if let Some(Some(package)) = packages.get(module)
            && !plugins.contains(package)
        {
            plugins.push(package.clone());
        }
    }
    Ok((packages, plugins))
}

fn why_none_is_used(suite: &[SuiteTest]) -> Error {
    // An error says more than a skip does.
    let example = suite.iter().min_by_key(|test| match test.set_aside {
        Some(SetAside::Uncollected) => 0,
        Some(SetAside::Skipped) => 2,
        _ => 1,
    });
    match example {
        Some(SuiteTest { test, cause, .. }) => {
            Error::NoPassingTest(format!("{test}: {}", cause.as_deref().unwrap_or_default()))
        }
        None => Error::NoTests,
    }
}

fn warn_of_uncollected(report: &PytestReport, progress: &dyn Progress) {
    if let Some(first) = report.broken_modules().next() {
        let names = BTreeSet::from_iter(report.broken_modules().map(|module| &module.name));
        progress.warn(&format!(
            "pytest cannot collect {}, so plain pytest would run no test; the first is {}: {}",
            counted(names.len(), "module", "modules"),
            first.name,
            first.message
        ));
    }
}
