//! Chooses the files of a project's folder that go into its snapshot.
//!
//! A snapshot is published, so it holds the project and what its tests need, and nothing else. In a
//! checkout `tracked` says what the project is, and elsewhere `hidden` does. `built` adds to that,
//! and `credentials` and `copies` take out what must not be there in either case.

mod archive;
mod built;
mod copies;
mod credentials;
mod hidden;
mod tracked;
mod walk;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bugsmith_files::Error;
use bugsmith_messages::{Progress, thousands};
use bugsmith_records::Snapshot;

use crate::layout::is_in_tests;

const MAX_NAMED_PATHS: usize = 10;

/// Copies the project in `folder`, and the `included` paths in it.
pub fn take_snapshot(
    folder: &Path,
    included: &[String],
    progress: &dyn Progress,
) -> Result<Snapshot, Error> {
    let root = real_root(folder)?;
    let mut paths = match tracked::list(&root)? {
        Some(tracked) => {
            note_untracked_code(&root, &tracked, included, progress);
            tracked
        }
        None => hidden::list_without_unneeded(&root)?,
    };
    paths.retain(|path| !copies::is_copy_of_sources(&root, path));
    let mut built = built::list(&root, &paths);
    built.retain(|path| !copies::is_copy_of_sources(&root, path));
    if !built.is_empty() {
        progress.note(&format!(
            "added to the snapshot as built files: {}",
            some_names(&built)
        ));
    }
    paths.extend(built);

    let mut named_credentials = BTreeSet::new();
    for name in included {
        let below = walk::below(&root, name)?;
        // A folder brings the credentials in it only if that is what it is for.
        let named = Path::new(name);
        if credentials::is_credential(&root, named) || is_in_tests(named) {
            named_credentials.extend(below.iter().cloned());
        }
        paths.extend(below);
    }

    let mut left_out = Vec::new();
    paths.retain(|path| {
        let stays = named_credentials.contains(path) || !credentials::is_credential(&root, path);
        if !stays && !root.join(path).is_dir() {
            left_out.push(path.clone());
        }
        stays
    });
    note_left_out("as credentials", &left_out, progress);
    archive::read(&root, &paths, progress)
}

/// The snapshot of format 1, which has all that git would not ignore. It is for finding the input
/// of such a build again, by its hash.
pub fn take_format_1_snapshot(folder: &Path, included: &[String]) -> Result<Snapshot, Error> {
    let root = real_root(folder)?;
    let mut paths = BTreeSet::from_iter(walk::not_ignored(&root, |_| true)?);
    for name in included {
        paths.extend(walk::below(&root, name)?);
    }
    add_version_files(&root, &mut paths);
    archive::read(&root, &paths, &())
}

/// A `path` that the user named, as a path from the project's root. It may be one already, or it
/// may lead into the project's `folder` from where the user stands.
fn relative_path(folder: &Path, path: &Path) -> Result<String, Error> {
    let root = folder.canonicalize().map_err(Error::reading(folder))?;
    for candidate in [root.join(path), path.to_owned()] {
        if let Ok(real) = candidate.canonicalize()
            && let Ok(relative) = real.strip_prefix(&root)
        {
            return Ok(relative.to_string_lossy().into_owned());
        }
    }
    let cause = format!("is not in the project {}", folder.display());
    Err(Error::input(path, cause))
}

fn real_root(folder: &Path) -> Result<PathBuf, Error> {
    let root = folder.canonicalize().map_err(Error::reading(folder))?;
    if !root.is_dir() {
        return Err(Error::input(folder, "is no folder"));
    }
    Ok(root)
}

fn add_version_files(root: &Path, paths: &mut BTreeSet<PathBuf>) {
    let mut version_files = Vec::new();
    for path in paths.iter().filter(|path| path.ends_with("__init__.py")) {
        let version_file = path.with_file_name(built::VERSION_FILE);
        if root.join(&version_file).is_file() {
            version_files.push(version_file);
        }
    }
    paths.extend(version_files);
}

/// A module or a test that is not yet added to git is easily taken for a part of the project.
fn note_untracked_code(
    root: &Path,
    tracked: &BTreeSet<PathBuf>,
    included: &[String],
    progress: &dyn Progress,
) {
    let mut untracked =
        walk::not_ignored(root, |path| !hidden::is_hidden(path)).unwrap_or_default();
    untracked.retain(|path| {
        path.extension().is_some_and(|ending| ending == "py")
            && !tracked.contains(path)
            && !copies::is_copy_of_sources(root, path)
            && !included.iter().any(|name| path.starts_with(name))
    });
    untracked.sort();
    note_left_out("since git does not track them", &untracked, progress);
}

/// It is a note and no warning, since a manifest would publish a warning with these names.
fn note_left_out(why: &str, paths: &[PathBuf], progress: &dyn Progress) {
    if paths.is_empty() {
        return;
    }
    progress.note(&format!(
        "left out of the snapshot {why}: {}; --include adds one that the tests need",
        some_names(paths)
    ));
}

fn some_names<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> String {
    let mut names: Vec<String> = paths
        .into_iter()
        .map(|it| it.display().to_string())
        .collect();
    if names.len() > MAX_NAMED_PATHS {
        let more = thousands(names.len() - MAX_NAMED_PATHS);
        names.truncate(MAX_NAMED_PATHS);
        names.push(format!("and {more} more"));
    }
    names.join(", ")
}

/// The `paths` that a user has named, from the project's `root`.
pub fn relative_paths(root: &Path, paths: &[PathBuf]) -> Result<Vec<String>, Error> {
    paths.iter().map(|path| relative_path(root, path)).collect()
}
