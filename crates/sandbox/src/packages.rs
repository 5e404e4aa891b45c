//! Notes the modules that programs import, and finds the packages behind them.
//!
//! Imports are read from the programs' text, so a run that the cache answers counts too.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Seek, Write};
use std::process::Command;

use bugsmith_records::Packages;
use bugsmith_syntax::imported_modules;

use crate::error::fault;
use crate::job::TestKind;
use crate::{Error, Job, Python, memory_file};

const FINDER: &str = include_str!("../python/bugsmith_packages.py");

/// The top-level modules of the jobs so far.
#[derive(Default)]
pub(crate) struct ImportLog {
    modules: BTreeSet<String>,
    /// The keys of the tests that have been read. They can be long, and many jobs share them.
    known_tests: HashSet<String>,
}

impl ImportLog {
    pub(crate) fn add(&mut self, job: Job<'_>) {
        match &job.tests.kind {
            TestKind::Compile => return,
            TestKind::Function(tests) => {
                if self.known_tests.insert(tests.code_key.clone()) {
                    self.add_code(&tests.code);
                }
            }
            TestKind::Project(function) => {
                if self.known_tests.insert(job.tests.key.clone()) {
                    let mut modules = imported_modules(job.program);
                    modules.insert("pytest");
                    modules.retain(|module| !function.project.has_module(module));
                    self.modules.extend(modules.into_iter().map(str::to_owned));
                }
                return;
            }
            TestKind::Stdio(..) | TestKind::Unanswered(_) => {}
        }
        self.add_code(job.program);
    }

    fn add_code(&mut self, code: &str) {
        for module in imported_modules(code) {
            self.modules.insert(module.to_owned());
        }
    }

    /// The packages of those modules that are not in the standard library of this `python`.
    pub(crate) fn packages(&self, python: &Python) -> Result<Packages, Error> {
        if self.modules.is_empty() {
            return Ok(Packages::new());
        }
        self.ask(python)
            .map_err(fault("ask Python for the versions of its packages"))
    }

    fn ask(&self, python: &Python) -> io::Result<Packages> {
        let mut names = memory_file::create()?;
        for module in &self.modules {
            writeln!(names, "{module}")?;
        }
        names.rewind()?;

        let output = Command::new(python.executable())
            .args(["-E", "-S", "-B", "-c", FINDER])
            .args(&python.module_path)
            .stdin(names)
            .output()?;
        if !output.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
        }
        Ok(serde_json::from_slice(&output.stdout)?)
    }
}
