//! Tells `--verbose` of each compilation and each test run.

use std::time::{Duration, Instant};

use tracing::debug;

use crate::inject::Injection;
use crate::project::Version;
use crate::verdict::Verdict;

/// What a compilation is of.
#[derive(Clone, Copy)]
pub(crate) enum Subject<'a> {
    /// Our own program that runs tests.
    Runner,
    MainSources(Version),
    /// A test class as the project has it, by its name.
    Host(&'a str, Version),
    /// A test class with a candidate in it.
    Test(&'a Injection<'a>, Version),
}

/// Tells of a compilation that has just ended.
pub(crate) fn compiled(subject: Subject<'_>, limit: Duration, succeeded: bool, started: Instant) {
    match subject {
        Subject::Runner => debug!(
            ?limit,
            succeeded,
            wall = %time_since(started),
            "compiled the test runner"
        ),
        Subject::MainSources(version) => debug!(
            ?version,
            ?limit,
            succeeded,
            wall = %time_since(started),
            "compiled the main sources"
        ),
        Subject::Host(class, version) => debug!(
            ?class,
            ?version,
            ?limit,
            succeeded,
            wall = %time_since(started),
            "compiled a host"
        ),
        Subject::Test(injection, version) => debug!(
            class = ?injection.host.class,
            method = ?injection.method,
            ?version,
            ?limit,
            succeeded,
            wall = %time_since(started),
            "compiled a test"
        ),
    }
}

/// Tells of a test run that has just ended.
pub(crate) fn ran(
    injection: &Injection<'_>,
    version: Version,
    limit: Duration,
    verdict: &Verdict,
    started: Instant,
) {
    debug!(
        class = ?injection.host.class,
        method = ?injection.method,
        ?version,
        ?limit,
        outcome = ?verdict.outcome(),
        wall = %time_since(started),
        "ran a test"
    );
}

/// Gives a text such as `1.5ms` or `2.0s`.
fn time_since(started: Instant) -> String {
    format!("{:.1?}", started.elapsed())
}
