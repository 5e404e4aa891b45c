//! Lists the files of a folder, without those of tools and of bugsmith itself.

use std::fs;
use std::path::{Path, PathBuf};

use bugsmith_files::Error;
use bugsmith_records::Manifest;
use ignore::WalkBuilder;

use super::archive::{MAX_ENTRIES, too_large};

/// These are never taken, whatever `.gitignore` says. `.env` usually holds secrets.
const LEFT_OUT: [&str; 13] = [
    ".env",
    ".git",
    ".hg",
    ".hypothesis",
    ".mypy_cache",
    ".nox",
    ".pytest_cache",
    ".ruff_cache",
    ".svn",
    ".tox",
    "__pycache__",
    "data-out",
    "node_modules",
];

/// What git would not ignore in `root`, and `is_wanted` lets through. All paths are from the root.
pub(super) fn not_ignored(
    root: &Path,
    is_wanted: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> Result<Vec<PathBuf>, Error> {
    // Outside a repository, such as in a source distribution, only the project's own rules count.
    let is_in_git = root.ancestors().any(|above| above.join(".git").exists());
    let mut walk = WalkBuilder::new(root);
    walk.hidden(false)
        .ignore(false)
        .require_git(is_in_git)
        .parents(is_in_git)
        .git_global(is_in_git);
    list(root, &mut walk, is_wanted)
}

/// The path `named`, and all that is below it.
pub(super) fn below(root: &Path, named: &str) -> Result<Vec<PathBuf>, Error> {
    list(
        root,
        WalkBuilder::new(root.join(named)).standard_filters(false),
        |_| true,
    )
}

fn list(
    root: &Path,
    walk: &mut WalkBuilder,
    is_wanted: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> Result<Vec<PathBuf>, Error> {
    let own_root = root.to_owned();
    walk.filter_entry(move |entry| {
        let path = entry.path();
        !is_left_out(path) && is_wanted(path.strip_prefix(&own_root).unwrap_or(path))
    });

    let mut paths = Vec::new();
    for entry in walk.build() {
        let entry = entry.map_err(|cause| Error::input(root, cause))?;
        let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
        if paths.len() > MAX_ENTRIES {
            return Err(too_large(root, path));
        }
        // A build makes the folder above its output, and that must not change the next one.
        let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
        if !(is_folder && holds_only_left_out(entry.path())) {
            paths.push(path.to_owned());
        }
    }
    Ok(paths)
}

/// Whether it is a tool's own folder, a Python environment, or an output of ours.
pub(super) fn is_left_out(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    if LEFT_OUT.contains(&name.as_ref()) || name.contains(".bugsmith-") {
        return true;
    }
    path.is_dir()
        && (path.join("pyvenv.cfg").is_file()
            || path.join("conda-meta").is_dir()
            || is_output(path))
}

/// `slurm` keeps its scripts and shards in a folder beside the output.
fn is_output(folder: &Path) -> bool {
    folder.extension().is_some_and(|ending| ending == "shards") || Manifest::read(folder).is_ok()
}

fn holds_only_left_out(folder: &Path) -> bool {
    let mut entries = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .peekable();
    entries.peek().is_some() && entries.all(|entry| is_left_out(&entry.path()))
}
