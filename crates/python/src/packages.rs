//! Notes the modules that programs import, and finds the packages behind them.
//!
//! Imports are read from the programs' text, so a run that the cache answers counts too.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Command;

use bugsmith_jail::{Error, fault, memory_file};
use bugsmith_records::{Packages, Project};
use bugsmith_syntax::imported_modules;

use crate::Python;

const FINDER: &str = include_str!("../python/bugsmith_packages.py");

/// The top-level modules of the code so far.
#[derive(Default)]
pub struct ImportLog {
    modules: BTreeSet<String>,
    /// The keys of the tests that have been read. They can be long, and many jobs share them.
    known_tests: HashSet<String>,
}

impl ImportLog {
    /// Whether no tests with this `key` have been noted yet.
    pub fn are_new(&mut self, key: &str) -> bool {
        self.known_tests.insert(key.to_owned())
    }

    /// Notes a file of a `project`, whose own modules are no packages.
    pub fn add_in_project(&mut self, code: &str, project: &Project) {
        let mut modules = imported_modules(code);
        modules.insert("pytest");
        modules.retain(|module| !has_module(project, module));
        self.modules.extend(modules.into_iter().map(str::to_owned));
    }

    pub fn add(&mut self, code: &str) {
        for module in imported_modules(code) {
            // An inspector imports modules of the fork server.
            if !module.starts_with("bugsmith_") {
                self.modules.insert(module.to_owned());
            }
        }
    }

    /// The packages of those modules that are not in the standard library of this `python`.
    pub fn packages(&self, python: &Python) -> Result<Packages, Error> {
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

/// Whether a top-level module is the project's own.
fn has_module(project: &Project, module: &str) -> bool {
    let roots = project.facts().import_roots.iter().map(Path::new);
    for root in roots.chain([Path::new("")]) {
        let stem = root.join(module);
        let file = stem.with_extension("py");
        let mut paths = project.snapshot().paths().map(Path::new);
        if paths.any(|path| path == file || path.starts_with(&stem)) {
            return true;
        }
    }
    false
}
