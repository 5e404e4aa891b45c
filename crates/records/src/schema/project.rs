//! What a data set knows of the Python project from which it was built.

use std::collections::BTreeMap;
use std::fmt;

use bugsmith_messages::{plural, thousands};
use serde::{Deserialize, Serialize};
use strum::Display;

use super::Package;

/// The tests of one function of a project. The problem's `test` holds this as JSON.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProjectTests {
    /// The function's name after those of its classes, as in `Cart.total`. A row has a field for
    /// it.
    #[serde(skip)]
    pub entry_point: String,
    /// The ids of the tests that reach the function. It is the first field, and so tells the kind.
    pub pytest: Vec<String>,
    /// The function's file, from the project's root.
    pub path: String,
    /// The line of its first decorator, or else of its `def`.
    pub line: usize,
    /// Whether it runs while the tests are collected, so that any of them may depend on it.
    pub runs_at_import: bool,
    /// Whether these tests start a process. If not, no program may.
    pub starts_processes: bool,
}

impl ProjectTests {
    /// The function's name, without its classes.
    pub fn function_name(&self) -> &str {
        self.entry_point.rsplit('.').next().unwrap_or_default()
    }

    /// The class of a method.
    pub fn class_name(&self) -> Option<&str> {
        self.entry_point.rsplit('.').nth(1)
    }
}

/// The project of a data set, as its manifest has it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProjectFacts {
    pub name: String,
    /// What its metadata names, or else the name of its licence's file.
    pub license: Option<String>,
    /// The files and folders that were named to be mutated. Without any, they were found.
    pub sources: Vec<String>,
    /// What was named to be in the snapshot, by `--include`.
    pub included: Vec<String>,
    /// The folders from which its modules are imported, besides its root.
    pub import_roots: Vec<String>,
    pub pytest_arguments: Vec<String>,
    pub tests: TestTotals,
    /// The plugins that pytest has loaded.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plugins: Vec<Package>,
}

/// A line of `suite.jsonl`: one of a project's tests, or a module that pytest has not collected.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SuiteTest {
    /// Its id, as pytest takes it.
    pub test: String,
    /// It is absent for a test that is used.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub set_aside: Option<SetAside>,
    /// What happened to a test that is set aside: the exception, the refused call or the reason for
    /// the skip. The first release did not write it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

impl SuiteTest {
    pub fn used(test: &str) -> Self {
        Self {
            test: test.to_owned(),
            set_aside: None,
            cause: None,
        }
    }

    /// Those of a `suite` that do not count, each once. With doctests, pytest reports a module that
    /// it cannot collect twice, and `suite.jsonl` must keep its bytes for a rebuild.
    pub fn set_aside_of(suite: &[Self]) -> Vec<Self> {
        let mut tests = suite.to_vec();
        tests.retain(|test| test.set_aside.is_some());
        tests.dedup();
        tests
    }

    pub fn set_aside(test: &str, kind: SetAside, cause: impl Into<String>) -> Self {
        Self {
            test: test.to_owned(),
            set_aside: Some(kind),
            cause: Some(cause.into()),
        }
    }
}

/// Why a project's test proves nothing of a mutant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[strum(serialize_all = "snake_case")]
#[serde(rename_all = "snake_case")]
pub enum SetAside {
    Uncollected,
    Skipped,
    Fails,
    Refused,
    Unfinished,
    Varies,
    NeedsOthers,
}

impl SetAside {
    /// The cause in words, for tables.
    pub fn explain(self) -> &'static str {
        match self {
            Self::Uncollected => "a module that pytest cannot collect",
            Self::Skipped => "skipped, or expected to fail",
            Self::Fails => "fails on the unchanged code",
            Self::Refused => "needs what the sandbox refuses",
            Self::Unfinished => "hangs, or ends pytest",
            Self::Varies => "has another result or id in another run",
            Self::NeedsOthers => "passes in the suite, but not alone",
        }
    }
}

/// How many of a project's tests are used, and how many are set aside for each cause.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestTotals {
    pub used: usize,
    pub set_aside: BTreeMap<SetAside, usize>,
}

impl TestTotals {
    pub fn of(suite: &[SuiteTest]) -> Self {
        let mut totals = Self {
            used: suite.iter().filter(|it| it.set_aside.is_none()).count(),
            ..Self::default()
        };
        for test in SuiteTest::set_aside_of(suite) {
            if let Some(cause) = test.set_aside {
                *totals.set_aside.entry(cause).or_default() += 1;
            }
        }
        totals
    }
}

/// A table like a funnel's, with a line break after each line.
impl fmt::Display for TestTotals {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = self.used + self.set_aside.values().sum::<usize>();
        writeln!(f, "{:>9}  {}", thousands(all), plural(all, "test", "tests"))?;

        let names = self.set_aside.keys().map(|cause| cause.to_string().len());
        let width = names.max().unwrap_or(0);
        for (cause, &count) in &self.set_aside {
            let count = format!("-{}", thousands(count));
            let name = cause.to_string();
            writeln!(f, "{count:>9}  {name:width$}  {}", cause.explain())?;
        }
        writeln!(f, "{:>9}  used", thousands(self.used))
    }
}
