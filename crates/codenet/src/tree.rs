//! Walks the files of a folder, or of a tar, tar.gz or zip archive.
//!
//! Nothing is unpacked to disk, so an entry with a hostile name cannot overwrite a file.

mod archive;
mod batches;
mod entry;
mod folder;
mod rationed;

use std::path::Path;
use std::thread;

use bugsmith_files::{Error, FileDigest};

use self::batches::BatchSender;

pub(crate) use self::entry::{Content, Entry, Selection};
pub(crate) use self::folder::folder_name;

/// Whether `path` is a folder or an archive.
pub(crate) fn is_tree(path: &Path) -> bool {
    path.is_dir() || archive::is_archive(path)
}

/// Calls `visit` on each selected file, in no promised order, and returns the tree's digest.
///
/// An archive's digest is that of its file. A folder's covers the names and contents that were
/// read.
///
/// A second thread reads ahead, so that decompressing and hashing gigabytes overlaps with the
/// parsing that `visit` does on this thread. It is not a pool of workers: an archive is one stream,
/// which only one thread can read.
pub(crate) fn walk(
    path: &Path,
    selection: &dyn Selection,
    mut visit: impl FnMut(Entry) -> Result<(), Error>,
) -> Result<FileDigest, Error> {
    let (sender, receiver) = batches::channel();

    thread::scope(|scope| {
        let reader = thread::Builder::new()
            .spawn_scoped(scope, move || read_ahead(path, selection, sender))
            .map_err(|cause| Error::input(path, cause))?;

        // Returning early drops the receiver. The reader's next send then fails, which stops it.
        for batch in receiver {
            for entry in batch {
                visit(entry)?;
            }
        }

        match reader.join() {
            Ok(digest) => digest,
            Err(panic) => std::panic::resume_unwind(panic),
        }
    })
}

/// The work of the reader thread.
fn read_ahead(
    path: &Path,
    selection: &dyn Selection,
    mut sender: BatchSender,
) -> Result<FileDigest, Error> {
    let digest = if path.is_dir() {
        folder::read(path, selection, &mut sender)?
    } else {
        archive::read(path, selection, &mut sender)?
    };
    sender.finish();
    Ok(digest)
}
