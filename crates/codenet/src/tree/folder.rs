//! Reads the selected files of a folder.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;

use bugsmith_files::{Error, FileDigest, paths};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::batches::BatchSender;
use super::entry::{Content, Entry, Selection, too_large};

/// Most programs fit in a buffer of this size, and so take a single read.
const FIRST_READ_BYTES: usize = 1024;

/// Sends each selected file under `root`, and returns a digest of their names and contents.
pub(super) fn read(
    root: &Path,
    selection: &dyn Selection,
    sender: &mut BatchSender,
) -> Result<FileDigest, Error> {
    // The walk is sorted so that the digest does not depend on the file system's order.
    let entries = WalkDir::new(root)
        .follow_links(true)
        .sort_by(|a, b| a.path().as_os_str().cmp(b.path().as_os_str()))
        .into_iter()
        .filter_entry(|entry| {
            !entry.file_type().is_dir() || selection.enters(&name_within(root, entry.path()))
        });

    let mut hasher = Sha256::new();
    for entry in entries {
        let entry = match entry {
            Ok(entry) => entry,
            // No file is missed by passing over such a link.
            Err(error) if is_broken_or_circular_link(&error) => continue,
            Err(error) => return Err(Error::input(root, error)),
        };
        let name = name_within(root, entry.path());
        let Some(max_bytes) = selection.max_bytes(&name) else {
            continue;
        };
        if !entry.file_type().is_file() {
            continue;
        }

        let content = read_file(entry.path(), max_bytes);
        let bytes = content.as_deref().unwrap_or_default();
        hasher.update(format!("{name}\0{}\0", bytes.len()));
        hasher.update(bytes);
        sender
            .send(Entry { name, content })
            .map_err(|cause| Error::input(root, cause))?;
    }

    Ok(FileDigest {
        name: folder_name(root).unwrap_or_default(),
        sha256: hex::encode(hasher.finalize()),
    })
}

/// A folder's own name, even if `path` is `.` or a link. It is `None` for anything but a folder.
pub(crate) fn folder_name(path: &Path) -> Option<String> {
    paths::real_name(path).filter(|_| path.is_dir())
}

fn name_within(root: &Path, path: &Path) -> String {
    let relative = path.strip_prefix(root).unwrap_or(path);
    relative.to_string_lossy().into_owned()
}

fn is_broken_or_circular_link(error: &walkdir::Error) -> bool {
    match error.io_error() {
        Some(cause) => cause.kind() == ErrorKind::NotFound,
        // A loop is walkdir's only error that does not come from the system.
        None => true,
    }
}

fn read_file(path: &Path, max_bytes: u64) -> Content {
    let file = File::open(path)?;

    // One byte more than the limit is enough to show that the file is over it.
    let mut bytes = Vec::with_capacity(FIRST_READ_BYTES);
    file.take(max_bytes.saturating_add(1))
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > max_bytes {
        return Err(too_large(max_bytes));
    }
    Ok(bytes)
}
