//! What one run of pytest is to do. `python/bugsmith_pytest_server.py` reads it as JSON.

use std::ops::Range;
use std::time::Duration;

use bugsmith_jail::Limits;
use serde::Serialize;
use serde_json::json;

/// pytest keeps what tests print in a file, and our report on a large suite is a file too.
pub(super) const MAX_FILE_BYTES: u64 = 64 << 20;

/// What one run of pytest is to do.
#[derive(Debug, Clone, Serialize)]
pub struct PytestOrder<'a> {
    /// The ids of the tests to run, in this order.
    pub tests: &'a [String],
    /// Whether to run all tests but those, in their place.
    pub runs_all_others: bool,
    /// Whether to import the project anew, and not to fork a process that has collected the tests.
    #[serde(skip)]
    pub starts_afresh: bool,
    pub may_start_processes: bool,
    /// Python's hashes follow from it, and so does what is drawn at import.
    pub hash_seed: u32,
    /// What each test draws follows from it.
    pub seed: u32,
    pub haste: Haste<'a>,
    pub observe: Observe,
    /// The top-level modules for [`Observe::Origins`].
    pub modules: &'a [String],
    #[serde(skip)]
    pub limits: Limits,
    pub(super) patch: Option<Patch<'a>>,
    /// The ids of all tests of the unchanged project, if the patch could change some.
    pub(super) suite: &'a [String],
}

/// The ways in which a run can save time.
#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Haste<'a> {
    /// The limit for collecting the tests, and then that for each. The rest get the usual one.
    pub limits: &'a [Duration],
    /// A failure that the sandbox has caused does not count for this.
    pub stops_at_failure: bool,
    pub skips_last_teardown: bool,
    /// A fresh start finds the packages imported already, and collects only the files of its tests.
    pub imports_hastily: bool,
}

/// What a run finds out, besides which tests pass.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Observe {
    Nothing,
    /// Which of the project's functions and lines run, and whether a process is started.
    Calls,
    /// The same until the tests have been collected, and which files hold them.
    CallsAtImport,
    /// From where plain pytest would import the project's modules, and which others are loaded.
    Origins,
    /// The types of the patched function's variables.
    Types,
    /// A test that comes to a probe of `probes.rs` counts as passed.
    Probes,
}

/// A new text for one of the project's files.
#[derive(Debug, Clone, Serialize)]
pub(super) struct Patch<'a> {
    pub(super) path: &'a str,
    #[serde(skip)]
    pub(super) text: &'a str,
    /// It is there if nothing but one function's body differs, so that its code can be swapped.
    pub(super) function: Option<ChangedFunction<'a>>,
    /// The lines that `python/bugsmith_guarded_code.py` is to guard.
    pub(super) guarded_lines: Option<Range<usize>>,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct ChangedFunction<'a> {
    /// The line on which its text starts.
    pub(super) line: usize,
    pub(super) name: &'a str,
    pub(super) class_name: Option<&'a str>,
    pub(super) text: &'a str,
}

impl<'a> PytestOrder<'a> {
    /// Runs these tests on the unchanged project, with generous limits.
    pub fn only(tests: &'a [String]) -> Self {
        let mut limits = Limits::of_reference().with_memory(Limits::LARGE_MEMORY);
        limits.output = MAX_FILE_BYTES;
        // Each test has a limit of its own, and a suite may have any number of them.
        limits.cpu = Duration::from_secs(24 * 60 * 60);
        Self {
            tests,
            runs_all_others: false,
            starts_afresh: false,
            may_start_processes: true,
            hash_seed: 0,
            seed: 0,
            haste: Haste::default(),
            suite: &[],
            observe: Observe::Nothing,
            modules: &[],
            limits,
            patch: None,
        }
    }

    /// Runs the whole suite from the start, as plain pytest does, but for these tests.
    pub fn all_but(tests: &'a [String]) -> Self {
        Self {
            runs_all_others: true,
            starts_afresh: true,
            ..Self::only(tests)
        }
    }

    /// Gives the file at `path` this `text`, before the project is imported.
    pub fn with_file(mut self, path: &'a str, text: &'a str) -> Self {
        self.patch = Some(Patch {
            path,
            text,
            function: None,
            guarded_lines: None,
        });
        self.starts_afresh = true;
        self
    }

    /// Stands for an order that has no patch.
    pub fn key(&self) -> String {
        json!([self, self.starts_afresh, self.limits]).to_string()
    }

    pub(super) fn to_json(&self) -> String {
        json!(self).to_string()
    }
}
