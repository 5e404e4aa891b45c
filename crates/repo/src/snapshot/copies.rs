//! Knows where tools leave copies of a project's sources.
//!
//! A sample could run such a copy in place of the function that it was to write.

use std::path::Path;

/// The folders that setuptools makes in `build`, up to the name of the platform.
const IN_BUILD: [&str; 4] = ["lib", "bdist", "temp", "scripts"];
/// The packages that are made in `dist`.
const IN_DIST: [&str; 4] = [".whl", ".tar.gz", ".egg", ".zip"];
/// These hold pages that quote the sources.
const PAGES: [&str; 2] = ["htmlcov", "_modules"];
/// What editors, `patch` and Python add to the name of a source.
const ADDED_ENDINGS: [&str; 6] = ["~", ".bak", ".orig", ".rej", ",cover", "c"];

/// Whether `path`, which is from the `root`, is such a copy or lies in one.
pub(super) fn is_copy_of_sources(root: &Path, path: &Path) -> bool {
    path.ancestors().any(|part| is_copy(root, part))
}

fn is_copy(root: &Path, path: &Path) -> bool {
    let (Some(name), Some(folder)) = (path.file_name(), path.parent()) else {
        return false;
    };
    let name = name.to_string_lossy();
    // A package may have any of these names, and so may the tests' own data.
    let is_package = |folder: &Path| root.join(folder).join("__init__.py").exists();
    if crate::layout::is_in_tests(folder) {
        return false;
    }

    if folder.ends_with("build") && !is_package(folder) {
        let kind = name.split(['.', '-']).next().unwrap_or_default();
        return IN_BUILD.contains(&kind) && root.join(path).is_dir();
    }
    if folder.ends_with("dist") {
        return IN_DIST.iter().any(|ending| name.ends_with(ending));
    }
    if PAGES.contains(&name.as_ref()) {
        return !is_package(path);
    }
    ADDED_ENDINGS.iter().any(|ending| {
        name.strip_suffix(ending).is_some_and(|source| {
            source.ends_with(".py") && root.join(folder).join(source).exists()
        })
    })
}
