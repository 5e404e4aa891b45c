//! Finds the files that a project's build has made, which git ignores and its code cannot do without.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::{hidden, walk};

/// Tools such as setuptools-scm write this file, and its package imports it.
pub(super) const VERSION_FILE: &str = "_version.py";
/// Other Python files are left out, since people ignore those that hold their settings.
const GENERATED_PYTHON: [&str; 5] = [
    VERSION_FILE,
    "__version__.py",
    "version.py",
    "_pb2.py",
    "_pb2_grpc.py",
];
const TRANSLATIONS: [&str; 2] = [".mo", ".qm"];
/// A locale's translations lie so far below the last folder that git knows: `locale/de/LC_MESSAGES`.
const MAX_UNKNOWN_DEPTH: usize = 3;

/// Those that are not among the `paths` yet, but lie in or below their folders.
pub(super) fn list(root: &Path, paths: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let mut folders = BTreeSet::from([Path::new("")]);
    folders.extend(paths.iter().filter_map(|path| path.parent()));

    let mut found = BTreeSet::new();
    for &folder in &folders {
        let is_in_package = folder
            .ancestors()
            .any(|it| paths.contains(&it.join("__init__.py")));
        // An ignored folder elsewhere may be anything, and very large.
        let depth = if is_in_package { MAX_UNKNOWN_DEPTH } else { 0 };
        for file in files_in(root, folder, depth, &folders) {
            if !paths.contains(&file) && is_built(&file, is_in_package, paths) {
                found.insert(file);
            }
        }
    }
    found
}

/// The files in a `folder`, and those of its folders that are not `known`, down to this `depth`.
fn files_in(root: &Path, folder: &Path, depth: usize, known: &BTreeSet<&Path>) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(root.join(folder))
        .into_iter()
        .flatten()
        .flatten()
    {
        let path = folder.join(entry.file_name());
        if hidden::is_hidden(&path) {
            continue;
        }
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            files.push(path);
        } else if depth > 0 && !known.contains(path.as_path()) && !walk::is_left_out(&entry.path())
        {
            files.extend(files_in(root, &path, depth - 1, known));
        }
    }
    files
}

fn is_built(file: &Path, is_in_package: bool, paths: &BTreeSet<PathBuf>) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    if name.ends_with(".so") || name.contains(".so.") {
        // One that was compiled from a Python file would be imported in the place of its mutants.
        let module = name.split('.').next().unwrap_or_default();
        return !paths.contains(&file.with_file_name(format!("{module}.py")));
    }
    let is_generated =
        |known: &&str| name == *known || (known.starts_with("_pb2") && name.ends_with(known));
    TRANSLATIONS.iter().any(|ending| name.ends_with(ending))
        || (is_in_package && GENERATED_PYTHON.iter().any(is_generated))
}
