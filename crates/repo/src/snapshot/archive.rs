//! Reads the chosen files into a snapshot.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use bugsmith_files::Error;
use bugsmith_messages::{Progress, thousands};
use bugsmith_records::{Snapshot, SnapshotEntry};

pub(super) const MAX_ENTRIES: usize = 100_000;

/// The `paths` are from the `root`, which is not among the entries itself.
pub(super) fn read(
    root: &Path,
    paths: &BTreeSet<PathBuf>,
    progress: &dyn Progress,
) -> Result<Snapshot, Error> {
    let mut entries = BTreeMap::new();
    let mut bytes = 0;
    for relative in paths.iter().filter(|path| !path.as_os_str().is_empty()) {
        let path = root.join(relative);
        let metadata = path.symlink_metadata().map_err(Error::reading(&path))?;
        let entry = if metadata.is_dir() {
            SnapshotEntry::Folder
        } else if metadata.is_symlink() {
            let target = fs::read_link(&path).map_err(Error::reading(&path))?;
            if !stays_inside(relative, &target) {
                let link = relative.display();
                progress.warn(&format!(
                    "the link {link} leads out of the project, and is left out"
                ));
                continue;
            }
            SnapshotEntry::Link { target }
        } else if metadata.is_file() {
            bytes += metadata.len();
            if bytes > Snapshot::MAX_BYTES || entries.len() >= MAX_ENTRIES {
                return Err(too_large(root, relative));
            }
            SnapshotEntry::File {
                bytes: fs::read(&path).map_err(Error::reading(&path))?,
                is_executable: metadata.permissions().mode() & 0o100 != 0,
            }
        } else {
            continue;
        };
        entries.insert(relative.clone(), entry);
    }
    Snapshot::of(entries).map_err(Error::reading(root))
}

pub(super) fn too_large(root: &Path, latest: &Path) -> Error {
    let cause = format!(
        "is past the limit of {} MB or {} files, as of {}; list what the tests do not need in \
         .gitignore, and in a checkout untrack it too",
        Snapshot::MAX_BYTES / 1_000_000,
        thousands(MAX_ENTRIES),
        latest.display()
    );
    Error::input(root, cause)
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
