//! Sets aside each test that did not pass in both runs of the suite, and says why.

use std::collections::{HashMap, HashSet};

use bugsmith_judge::as_evidence;
use bugsmith_python::{TestOutcome, TestResult, exceptions};
use bugsmith_records::{SetAside, SuiteTest};

use super::suite_runs::SuiteRun;

pub(super) fn compare(first: &SuiteRun, second: &SuiteRun) -> Vec<SuiteTest> {
    let mut again = HashMap::new();
    for result in &second.report.results {
        again.insert(&result.test, result);
    }

    let mut suite = Vec::new();
    let mut seen = HashSet::new();
    for result in &first.report.results {
        if seen.insert(&result.test) {
            suite.push(by_both(result, again.get(&result.test).copied()));
        }
    }
    suite.extend_from_slice(&first.unfinished);
    for module in &first.report.uncollected {
        let kind = if module.is_skipped {
            SetAside::Skipped
        } else {
            SetAside::Uncollected
        };
        suite.push(SuiteTest::set_aside(
            &module.name,
            kind,
            as_evidence(&module.message),
        ));
    }
    suite
}

fn by_both(first: &TestResult, second: Option<&TestResult>) -> SuiteTest {
    let test = &first.test;
    let Some(second) = second else {
        let cause = "it has another id in another run, or does not end there";
        return SuiteTest::set_aside(test, SetAside::Varies, cause);
    };
    if second.outcome != first.outcome {
        let odd = if first.outcome == TestOutcome::Passed {
            second
        } else {
            first
        };
        return SuiteTest::set_aside(test, SetAside::Varies, format!("in some runs, {}", of(odd)));
    }

    let kind = match first.outcome {
        TestOutcome::Passed => return SuiteTest::used(test),
        TestOutcome::Skipped => SetAside::Skipped,
        TestOutcome::Failed if first.refused_call.is_some() => SetAside::Refused,
        TestOutcome::Failed => SetAside::Fails,
    };
    // An exception's own text says the most, unless it has values that differ between runs.
    let message = first.message.as_deref().unwrap_or_default();
    let is_steady = first.message == second.message && !exceptions::is_failed_check(message);
    if kind == SetAside::Fails && is_steady && !message.is_empty() {
        return SuiteTest::set_aside(test, kind, as_evidence(message));
    }
    SuiteTest::set_aside(test, kind, of(first))
}

/// Why a test did not pass, in words that are the same in every run.
pub(super) fn of(result: &TestResult) -> String {
    let causes = [&result.refused_call, &result.summary, &result.message];
    // A test that is strictly expected to fail raises nothing when it passes.
    causes.into_iter().flatten().next().map_or_else(
        || "pytest reports a failure".to_owned(),
        |cause| as_evidence(cause),
    )
}
