//! What a run of pytest has recorded, by `python/bugsmith_pytest_report.py`.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Deserialize;

use crate::variable_types::VariableTypes;

/// It stands in a test's id for the project's folder, which is another in each run.
pub const ROOT_IN_ID: &str = "<project>";

/// What a run of pytest has recorded.
#[derive(Debug, Default)]
pub struct PytestReport {
    pub results: Vec<TestResult>,
    /// The test in which the run ended, if it ended in one.
    pub unfinished_test: Option<String>,
    pub uncollected: Vec<Uncollected>,
    /// The rest is there only if it was to be [observed](super::Observe).
    pub reach: Reach,
    /// The CPU time that it took to import the project and to collect its tests.
    pub collection_time: Duration,
    /// The files that pytest takes for tests.
    pub test_files: BTreeSet<String>,
    pub imported: Vec<ImportedModule>,
    /// The top-level modules that were loaded from outside the project.
    pub loaded: BTreeSet<String>,
    /// Those of pytest's plugins.
    pub plugins: BTreeSet<String>,
    pub types: VariableTypes,
}

#[derive(Debug, Clone, Deserialize)]
pub struct TestResult {
    /// Its id, as pytest takes it.
    pub test: String,
    pub outcome: TestOutcome,
    /// The exception with its values, or the reason for a skip.
    pub message: Option<String>,
    /// The exception and the test's line, without the values of an assertion.
    pub summary: Option<String>,
    /// It is there if the test failed in the way in which the sandbox says no.
    pub refused_call: Option<String>,
    /// Whether Hypothesis runs it, on many examples.
    pub draws_examples: bool,
    /// By the wall clock.
    pub seconds: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestOutcome {
    Passed,
    /// An error in a fixture counts too.
    Failed,
    /// Or expected to fail.
    Skipped,
}

/// A module or a class in which pytest has collected no tests.
#[derive(Debug, Clone, Deserialize)]
pub struct Uncollected {
    /// How the ids of its tests start.
    pub name: String,
    pub message: String,
    /// Otherwise it has raised an error.
    pub is_skipped: bool,
}

/// What has run of a project.
#[derive(Debug, Default)]
pub struct Reach {
    pub files: Vec<ReachedFile>,
    pub starts_processes: bool,
    /// Whether one function has run very many lines.
    pub is_heavy: bool,
    /// The names under which a later test could find something that this run has changed.
    pub left_state: Vec<String>,
}

#[derive(Debug, Deserialize)]
pub struct ReachedFile {
    pub path: String,
    /// The project's file whose import has run this, or nothing.
    pub importer: String,
    /// The first line of each function, lambda or body of a class that has run.
    pub calls: Vec<u32>,
    /// The lines in those that have run, in order.
    pub lines: Vec<u32>,
}

impl ReachedFile {
    /// Those of these `lines` that have run.
    pub fn lines_among(&self, lines: &RangeInclusive<usize>) -> &[u32] {
        let start = self
            .lines
            .partition_point(|&line| (line as usize) < *lines.start());
        let end = self
            .lines
            .partition_point(|&line| line as usize <= *lines.end());
        self.lines.get(start..end).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Deserialize)]
pub struct ImportedModule {
    pub module: String,
    /// It is absolute if the file is outside the project.
    pub path: String,
}

/// A line of the child's recording.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Event {
    Began(String),
    Ended(TestResult),
    Uncollected(Uncollected),
    Reached(ReachedFile),
    StartedProcess(()),
    Heavy(()),
    LeftState(Vec<String>),
    CollectionSeconds(f64),
    TestFile(String),
    Imported(ImportedModule),
    Loaded(String),
    Plugin(String),
    Types {
        line: usize,
        variables: HashMap<String, BTreeSet<String>>,
    },
}

impl PytestReport {
    pub fn of(recording: &[u8]) -> Self {
        let mut report = Self::default();
        // The last line is torn if the child was killed.
        let events = serde_json::Deserializer::from_slice(recording).into_iter();
        for event in events.map_while(Result::ok) {
            report.add(event);
        }
        report
    }

    fn add(&mut self, event: Event) {
        match event {
            Event::Began(test) => self.unfinished_test = Some(test),
            Event::Ended(result) => {
                self.unfinished_test = None;
                self.results.push(result);
            }
            Event::Uncollected(uncollected) => self.uncollected.push(uncollected),
            Event::Reached(file) => self.reach.files.push(file),
            Event::StartedProcess(()) => self.reach.starts_processes = true,
            Event::Heavy(()) => self.reach.is_heavy = true,
            Event::LeftState(names) => self.reach.left_state = names,
            Event::CollectionSeconds(seconds) => {
                self.collection_time = Duration::try_from_secs_f64(seconds).unwrap_or_default();
            }
            Event::TestFile(path) => self.test_files.extend([path]),
            Event::Imported(module) => self.imported.push(module),
            Event::Loaded(module) => self.loaded.extend([module]),
            Event::Plugin(module) => self.plugins.extend([module]),
            Event::Types { line, variables } => self.types.insert(line, variables),
        }
    }

    /// The modules and classes that have raised an error when they were collected.
    pub fn broken_modules(&self) -> impl Iterator<Item = &Uncollected> {
        self.uncollected.iter().filter(|module| !module.is_skipped)
    }

    /// The error that kept pytest from collecting this test, if one did.
    pub fn why_uncollected(&self, test: &str) -> Option<&str> {
        for Uncollected { name, message, .. } in self.broken_modules() {
            let rest = test.strip_prefix(name.as_str()).unwrap_or_default();
            if rest.starts_with([':', '/']) || matches!(name.as_str(), "" | ".") {
                return Some(message);
            }
        }
        None
    }
}
