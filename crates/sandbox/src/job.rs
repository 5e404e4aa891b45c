//! What to run, and what came of it.

use std::sync::Arc;
use std::time::Duration;

use bugsmith_records::{Failure, IoTest, Verdict, content_key};
use serde::{Deserialize, Serialize};

use crate::Limits;
use crate::imports::Imports;

/// A program to run against tests.
#[derive(Debug, Clone, Copy)]
pub struct Job<'a> {
    /// Python source.
    pub program: &'a str,
    pub tests: &'a Tests,
    pub limits: Limits,
}

/// Tests, hashed once so that many jobs can share them cheaply.
#[derive(Debug, Clone)]
pub struct Tests {
    pub(crate) kind: TestKind,
    /// Stands for the tests in the cache.
    pub(crate) key: String,
    pub(crate) imports: Imports,
}

#[derive(Debug, Clone)]
pub(crate) enum TestKind {
    Compile,
    Function(FunctionTests),
    Stdio(Arc<[IoTest]>),
}

#[derive(Debug, Clone)]
pub(crate) struct FunctionTests {
    /// Defines `check(candidate)`.
    pub(crate) code: Arc<str>,
    pub(crate) entry_point: String,
    /// Whether a failure names its statement and values.
    pub(crate) explain: bool,
}

impl Tests {
    /// Passes any program that compiles, and runs none of it.
    pub fn compile_only() -> Self {
        Self {
            kind: TestKind::Compile,
            key: "compile".to_owned(),
            imports: Imports::None,
        }
    }

    /// `code` defines `check`, which is called with the function named `entry_point`.
    pub fn function(code: &str, entry_point: &str) -> Self {
        Self {
            kind: TestKind::Function(FunctionTests {
                code: code.into(),
                entry_point: entry_point.to_owned(),
                explain: false,
            }),
            key: content_key(&["function", code, entry_point]),
            imports: Imports::of(code),
        }
    }

    /// Makes a failure of function tests name its statement and values, which takes a little
    /// longer.
    pub fn explained(mut self) -> Self {
        if let TestKind::Function(function) = &mut self.kind {
            function.explain = true;
            self.key.push_str("+explained");
        }
        self
    }

    /// Tests by standard input and output. Returns `None` if there are none, since every program
    /// would pass them.
    pub fn stdio(tests: impl Into<Arc<[IoTest]>>) -> Option<Self> {
        let tests = tests.into();
        if tests.is_empty() {
            return None;
        }

        let mut parts = Vec::new();
        for test in tests.iter() {
            parts.extend([&test.name, &test.input, &test.output]);
        }
        Some(Self {
            key: content_key(&parts) + "+stdio",
            kind: TestKind::Stdio(tests),
            imports: Imports::None,
        })
    }
}

/// What came of a [`Job`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Outcome {
    pub verdict: Verdict,
    /// It is empty for a pass.
    pub failure: Failure,
    /// The most steps that one call of the candidate took. It is zero unless steps were limited.
    pub steps: u64,
    /// CPU time, which for a contest program is that of its slowest test. This is the one field
    /// that varies between runs, so it stays out of data sets.
    pub cpu: Duration,
}

impl Outcome {
    /// The outcome of a program that was judged without being run.
    pub(crate) fn without_run(verdict: Verdict, failure: Failure) -> Self {
        Self {
            verdict,
            failure,
            steps: 0,
            cpu: Duration::ZERO,
        }
    }

    /// Whether the program passed every test.
    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }
}
