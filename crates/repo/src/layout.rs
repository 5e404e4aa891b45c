//! Finds a project's sources, and the folders from which they are imported.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bugsmith_records::Snapshot;

use crate::Error;

const TEST_FOLDERS: [&str; 2] = ["test", "tests"];
const TEST_FILES: [&str; 3] = ["conftest.py", "test.py", "tests.py"];
/// What a flat layout has in its root besides its own code.
const NOT_SOURCES: [&str; 14] = [
    "bench",
    "benchmarks",
    "build",
    "doc",
    "docs",
    "examples",
    "fabfile.py",
    "manage.py",
    "noxfile.py",
    "scripts",
    "setup.py",
    "testing",
    "tools",
    "versioneer.py",
];

/// A project's sources, and how they are imported. All paths are from the project's root.
#[derive(Debug)]
pub struct Layout {
    /// The files whose functions are mutated, in order.
    pub sources: Vec<String>,
    /// The folders that hold their top-level packages, besides the root.
    pub import_roots: Vec<String>,
    /// The package's folder or the module's file, for each top-level name.
    pub(crate) modules: BTreeMap<String, String>,
}

impl Layout {
    /// The sources are the Python files at the `named` paths. If there are none, they are those in
    /// `src`, or else the packages and modules in the root. Tests are left out of a folder.
    pub fn find(snapshot: &Snapshot, named: &[String]) -> Result<Self, Error> {
        let is_python = |path: &&str| path.ends_with(".py");
        let files: Vec<&str> = snapshot.paths().filter(is_python).collect();
        let mut sources = BTreeSet::new();
        for name in named {
            let there = sources_at(name, &files);
            if there.is_empty() {
                return Err(Error::EmptySource(name.clone()));
            }
            sources.extend(there);
        }
        if named.is_empty() {
            sources.extend(usual_sources(snapshot, &files));
        }
        if sources.is_empty() {
            return Err(Error::NoSources);
        }

        let mut import_roots = BTreeSet::new();
        let mut modules = BTreeMap::new();
        for source in &sources {
            if let Some(top) = top_level_of(Path::new(source), snapshot) {
                let name = top.file_stem().unwrap_or_default().to_string_lossy();
                modules.insert(name.into_owned(), top.to_string_lossy().into_owned());
                import_roots.extend(top.parent().and_then(Path::to_str));
            }
        }
        import_roots.remove("");
        Ok(Self {
            import_roots: import_roots.into_iter().map(str::to_owned).collect(),
            sources: sources.into_iter().map(str::to_owned).collect(),
            modules,
        })
    }
}

/// The file of this `name`, or the files in that folder which are not tests.
fn sources_at<'a>(name: &str, files: &[&'a str]) -> Vec<&'a str> {
    let mut sources = Vec::new();
    for &file in files {
        if let Ok(below) = Path::new(file).strip_prefix(name)
            && !is_test(below)
        {
            sources.push(file);
        }
    }
    sources
}

fn usual_sources<'a>(snapshot: &Snapshot, files: &[&'a str]) -> Vec<&'a str> {
    let in_src = sources_at("src", files);
    if !in_src.is_empty() {
        return in_src;
    }

    let mut sources = sources_at("", files);
    sources.retain(|file| {
        let (top, below) = file.split_once('/').unwrap_or((file, ""));
        let is_importable = below.is_empty() || is_package(Path::new(top), snapshot);
        is_importable && !NOT_SOURCES.contains(&top) && !top.starts_with('.')
    });
    sources
}

/// Whether `path` is a folder of tests, or lies in one.
pub(crate) fn is_in_tests(path: &Path) -> bool {
    path.iter()
        .any(|folder| TEST_FOLDERS.iter().any(|known| folder == *known))
}

pub(crate) fn is_test(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();

    name.starts_with("test_")
        || name.ends_with("_test.py")
        || TEST_FILES.contains(&name.as_ref())
        || path.parent().is_some_and(is_in_tests)
}

fn is_package(folder: &Path, snapshot: &Snapshot) -> bool {
    let marker = folder.join("__init__.py");
    snapshot.file(&marker.to_string_lossy()).is_some()
}

/// The outermost package of a `source`, or the source itself if it is a module in the root or in
/// `src`. A loose script elsewhere has neither, and the tests must find it by themselves.
fn top_level_of<'a>(source: &'a Path, snapshot: &Snapshot) -> Option<&'a Path> {
    // A package in `src` needs no `__init__.py`.
    let src = Path::new("src");
    if source.starts_with(src) && !is_package(src, snapshot) {
        return source.ancestors().find(|path| path.parent() == Some(src));
    }

    let root = Path::new("");
    let folders = source.ancestors().skip(1);
    let packages = folders.filter(|&folder| folder != root && is_package(folder, snapshot));
    packages
        .last()
        .or((source.parent() == Some(root)).then_some(source))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::snapshot_of;

    fn layout(paths: &str, named: &[&str]) -> Layout {
        let files: Vec<_> = paths.split(' ').map(|path| (path, "")).collect();
        let named: Vec<_> = named.iter().map(|&name| name.to_owned()).collect();
        Layout::find(&snapshot_of(&files), &named).unwrap()
    }

    #[test]
    fn a_flat_layout_has_its_packages_and_modules_and_not_its_tests_or_tools() {
        let flat = layout(
            "a/__init__.py a/tests/helper.py a/b/c.py one.py setup.py test_one.py loose/x.py \
             docs/__init__.py",
            &[],
        );
        assert_eq!(flat.sources, ["a/__init__.py", "a/b/c.py", "one.py"]);
        assert!(flat.import_roots.is_empty());
    }

    #[test]
    fn src_wins_over_the_root_and_needs_no_package() {
        let src = layout("src/space/a/__init__.py tasks.py", &[]);
        assert_eq!(src.sources, ["src/space/a/__init__.py"]);
        assert_eq!(src.import_roots, ["src"]);
        assert_eq!(src.modules["space"], "src/space");
    }

    #[test]
    fn a_named_file_is_taken_whatever_its_name_and_imported_from_above_its_package() {
        let named = layout(
            "lib/a/__init__.py lib/a/test_tools.py lib/ab.py",
            &["lib/a/test_tools.py"],
        );
        assert_eq!(named.sources, ["lib/a/test_tools.py"]);
        assert_eq!(named.import_roots, ["lib"]);
    }
}
