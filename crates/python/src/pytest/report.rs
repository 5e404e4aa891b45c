//! What came of one run of pytest, as `python/bugsmith_pytest_session.py` tells it.

use std::collections::{BTreeSet, HashMap};

use bugsmith_jail::Exit;
use serde::Deserialize;

use crate::variable_types::VariableTypes;

/// What came of one run of pytest.
#[derive(Debug)]
pub struct PytestReport {
    /// Its account is a pass if pytest got through all tests, whether or not they passed.
    pub exit: Exit,
    pub results: Vec<TestResult>,
    /// The test in which the run ended, if it ended in one.
    pub unfinished_test: Option<String>,
    pub uncollected: Vec<Uncollected>,
    /// The rest is there only if it was to be [observed](super::Observe).
    pub calls: Vec<Call>,
    pub has_started_process: bool,
    pub imported: Vec<ImportedModule>,
    pub types: VariableTypes,
}

#[derive(Debug, Clone, Deserialize)]
pub struct TestResult {
    /// Its id, as pytest takes it.
    pub test: String,
    pub outcome: TestOutcome,
    /// A hash of the state in which it left `random`, if it has used that.
    pub random_state: Option<i64>,
    /// The exception, with its values.
    pub message: Option<String>,
    /// The exception and the test's line, without the values of an assertion.
    pub summary: Option<String>,
    /// Whether it failed in the way in which the sandbox says no.
    #[serde(default)]
    pub is_refused: bool,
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

/// A module or a class in which pytest could not collect the tests.
#[derive(Debug, Clone, Deserialize)]
pub struct Uncollected {
    /// How the ids of its tests start.
    pub name: String,
    pub message: String,
}

/// Some code of the project that has run: a function, a lambda or the body of a class.
#[derive(Debug, Clone, Deserialize)]
pub struct Call {
    pub path: String,
    /// The line on which that code starts.
    pub line: usize,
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
    Called(Call),
    StartedProcess(()),
    Imported(ImportedModule),
    Types {
        line: usize,
        variables: HashMap<String, BTreeSet<String>>,
    },
}

impl PytestReport {
    pub(crate) fn of(mut exit: Exit) -> Self {
        let recording = std::mem::take(&mut exit.output);
        let mut report = Self {
            exit,
            results: Vec::new(),
            unfinished_test: None,
            uncollected: Vec::new(),
            calls: Vec::new(),
            has_started_process: false,
            imported: Vec::new(),
            types: VariableTypes::default(),
        };

        // The last line is torn if the child was killed.
        let events = serde_json::Deserializer::from_slice(&recording).into_iter();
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
            Event::Called(call) => self.calls.push(call),
            Event::StartedProcess(()) => self.has_started_process = true,
            Event::Imported(module) => self.imported.push(module),
            Event::Types { line, variables } => self.types.insert(line, variables),
        }
    }

    /// The error that kept pytest from collecting this test, if one did.
    pub fn why_uncollected(&self, test: &str) -> Option<&str> {
        for Uncollected { name, message } in &self.uncollected {
            let rest = test.strip_prefix(name.as_str()).unwrap_or_default();
            if rest.starts_with([':', '/']) || matches!(name.as_str(), "" | ".") {
                return Some(message);
            }
        }
        None
    }
}
