//! Chooses the files of a project's folder that go into its snapshot.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use bugsmith_records::{Error, Manifest, Progress, Snapshot, SnapshotEntry, thousands};
use ignore::WalkBuilder;

const MAX_ENTRIES: usize = 100_000;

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

/// Tools such as setuptools-scm write this file. Git ignores it, and its package imports it.
const VERSION_FILE: &str = "_version.py";

/// Copies what git would not ignore in `folder`, and the `included` paths in it.
pub fn take_snapshot(
    folder: &Path,
    included: &[String],
    progress: &dyn Progress,
) -> Result<Snapshot, Error> {
    let root = folder.canonicalize().map_err(Error::reading(folder))?;
    if !root.is_dir() {
        return Err(Error::input(folder, "is no folder"));
    }
    let mut taker = Taker {
        root: &root,
        shown: folder,
        entries: BTreeMap::new(),
        bytes: 0,
        progress,
    };

    // Outside a repository, such as in a source distribution, only the project's own rules count.
    let is_in_git = root.ancestors().any(|above| above.join(".git").exists());
    let mut walk = WalkBuilder::new(&root);
    walk.hidden(false)
        .ignore(false)
        .require_git(is_in_git)
        .parents(is_in_git)
        .git_global(is_in_git);
    taker.take_all(&mut walk)?;
    for path in included {
        taker.take_all(WalkBuilder::new(root.join(path)).standard_filters(false))?;
    }
    Snapshot::of(taker.entries).map_err(Error::reading(folder))
}

/// A `path` that the user named, as a path from the project's root. It may be one already, or it
/// may lead into the project's `folder` from where the user stands.
pub fn relative_path(folder: &Path, path: &Path) -> Result<String, Error> {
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

struct Taker<'a> {
    root: &'a Path,
    /// The root as the user wrote it.
    shown: &'a Path,
    entries: BTreeMap<PathBuf, SnapshotEntry>,
    bytes: u64,
    progress: &'a dyn Progress,
}

impl Taker<'_> {
    fn take_all(&mut self, walk: &mut WalkBuilder) -> Result<(), Error> {
        walk.filter_entry(|entry| !is_left_out(entry.path()));
        for entry in walk.build() {
            let path = entry.map_err(|cause| Error::input(self.shown, cause))?;
            let path = path.path();
            self.take(path)?;

            let version_file = path.with_file_name(VERSION_FILE);
            if path.ends_with("__init__.py") && version_file.is_file() {
                self.take(&version_file)?;
            }
        }
        Ok(())
    }

    fn take(&mut self, path: &Path) -> Result<(), Error> {
        let relative = path.strip_prefix(self.root).unwrap_or(path);
        if relative.as_os_str().is_empty() || self.entries.contains_key(relative) {
            return Ok(());
        }
        let metadata = path.symlink_metadata().map_err(Error::reading(path))?;

        let entry = if metadata.is_dir() {
            // A build makes the folder above its output, and that must not change the next one.
            if holds_only_left_out(path) {
                return Ok(());
            }
            SnapshotEntry::Folder
        } else if metadata.is_symlink() {
            let target = fs::read_link(path).map_err(Error::reading(path))?;
            if !stays_inside(relative, &target) {
                let link = relative.display();
                let warning = format!("the link {link} leads out of the project, and is left out");
                self.progress.warn(&warning);
                return Ok(());
            }
            SnapshotEntry::Link { target }
        } else if metadata.is_file() {
            self.bytes += metadata.len();
            self.check_size(relative)?;
            SnapshotEntry::File {
                bytes: fs::read(path).map_err(Error::reading(path))?,
                is_executable: metadata.permissions().mode() & 0o100 != 0,
            }
        } else {
            return Ok(());
        };
        self.entries.insert(relative.to_owned(), entry);
        Ok(())
    }

    fn check_size(&self, latest: &Path) -> Result<(), Error> {
        if self.bytes <= Snapshot::MAX_BYTES && self.entries.len() < MAX_ENTRIES {
            return Ok(());
        }
        let cause = format!(
            "is past the limit of {} MB or {} files, as of {}; list what the tests do not need in \
             .gitignore",
            Snapshot::MAX_BYTES / 1_000_000,
            thousands(MAX_ENTRIES),
            latest.display()
        );
        Err(Error::input(self.shown, cause))
    }
}

/// Whether it is a tool's own folder, a Python environment, or an output of ours.
fn is_left_out(path: &Path) -> bool {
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

/// Whether a `link`, which is a path from the root, would lead to the same file in any copy.
fn stays_inside(link: &Path, target: &Path) -> bool {
    let mut depth = link.components().count() - 1;
    for component in target.components() {
        match component {
            Component::Normal(_) => depth += 1,
            Component::CurDir => {}
            Component::ParentDir if depth > 0 => depth -= 1,
            Component::ParentDir | Component::RootDir | Component::Prefix(_) => return false,
        }
    }
    true
}
