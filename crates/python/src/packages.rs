//! Notes the modules that programs import, and finds the packages behind them.
//!
//! Imports are read from the programs' text, so a run that the cache answers counts too.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Seek, Write};
use std::path::Path;
use std::process::Command;

use bugsmith_jail::{Error, fault, memory_file};
use bugsmith_records::Packages;
use bugsmith_syntax::imported_modules;

use crate::pytest::Editable;
use crate::{Python, Runtime};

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
        find(
            python,
            self.modules.iter().map(String::as_str).collect(),
            &[],
        )
    }
}

impl Runtime {
    /// The packages of these `modules` for a project's tests, which also find the editable ones.
    pub fn packages_for_project(&self, modules: Vec<&str>) -> Result<Packages, Error> {
        let folders = Vec::from_iter(self.editables().iter().flat_map(Editable::folders));
        find(&self.python, modules, &folders)
    }
}

fn find(python: &Python, modules: Vec<&str>, more_folders: &[&Path]) -> Result<Packages, Error> {
    if modules.is_empty() {
        return Ok(Packages::new());
    }
    ask(python, &modules.join("\n"), more_folders)
        .map_err(fault("ask Python for the versions of its packages"))
}

fn ask(python: &Python, modules: &str, more_folders: &[&Path]) -> io::Result<Packages> {
    let mut names = memory_file::create()?;
    names.write_all(modules.as_bytes())?;
    names.rewind()?;

    let output = Command::new(python.executable())
        .args(["-E", "-S", "-B", "-c", FINDER])
        .args(&python.module_path)
        .arg("--")
        .args(more_folders)
        .stdin(names)
        .output()?;
    if !output.status.success() {
        return Err(io::Error::other(String::from_utf8_lossy(&output.stderr)));
    }
    Ok(serde_json::from_slice(&output.stdout)?)
}
