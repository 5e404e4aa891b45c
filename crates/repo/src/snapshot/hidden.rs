//! Tells the hidden files that a project's tests need from those of its author's tools.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use bugsmith_files::Error;
use bugsmith_records::Snapshot;

use super::walk;
use crate::layout::{is_in_tests, is_test};

/// The settings of pytest and its plugins, and the file that says what the project is.
const SETTINGS: [&str; 4] = [".coveragerc", ".gitignore", ".pytest.ini", ".pytest.toml"];
/// Tools leave files that start so in any folder.
const LITTER: [&str; 5] = [".coverage", ".DS_Store", ".ipynb_checkpoints", "._", ".#"];

pub(super) fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// What git would not ignore in `root`. A hidden file is among it only if it is a setting, if a
/// test names it, or if it lies with the tests' data.
pub(super) fn list_without_unneeded(root: &Path) -> Result<BTreeSet<PathBuf>, Error> {
    let mut named = HashSet::new();
    for path in walk::not_ignored(root, |path| !is_hidden(path))? {
        if path.extension().is_some_and(|ending| ending == "py") && is_test(&path) {
            add_hidden_names(&root.join(path), &mut named);
        }
    }
    let paths = walk::not_ignored(root, move |path| {
        !is_hidden(path) || is_needed(path, &named)
    })?;
    Ok(BTreeSet::from_iter(paths))
}

/// Adds each part of a quoted path in the `test` file that starts with a dot.
fn add_hidden_names(test: &Path, names: &mut HashSet<String>) {
    let is_readable = |it: fs::Metadata| it.is_file() && it.len() <= Snapshot::MAX_BYTES;
    if !test.symlink_metadata().is_ok_and(is_readable) {
        return;
    }
    let bytes = fs::read(test).unwrap_or_default();
    for part in String::from_utf8_lossy(&bytes).split(['"', '\'', '/']) {
        if part.starts_with('.') {
            names.insert(part.to_owned());
        }
    }
}

fn is_needed(path: &Path, named_by_tests: &HashSet<String>) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if SETTINGS.contains(&name.as_ref()) {
        return true;
    }
    if name.ends_with(".swp") || LITTER.iter().any(|start| name.starts_with(start)) {
        return false;
    }
    // A test may list a folder of its data without naming what is in it.
    let is_with_data = path.ancestors().nth(2).is_some_and(is_in_tests);
    is_with_data || named_by_tests.contains(name.as_ref())
}
