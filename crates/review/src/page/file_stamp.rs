//! Tells that a file has changed, without reading it.

use std::os::unix::fs::MetadataExt;
use std::path::Path;

/// A missing file has the default stamp.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct FileStamp {
    inode: u64,
    length: u64,
    modified_seconds: i64,
    modified_nanoseconds: i64,
}

impl FileStamp {
    pub(super) fn of(path: &Path) -> Self {
        let Ok(metadata) = path.metadata() else {
            return Self::default();
        };
        Self {
            inode: metadata.ino(),
            length: metadata.len(),
            modified_seconds: metadata.mtime(),
            modified_nanoseconds: metadata.mtime_nsec(),
        }
    }

    /// Whether it is the same file as `earlier`, and longer by exactly so many `bytes`.
    pub(super) fn has_grown_by(self, bytes: u64, earlier: Self) -> bool {
        self.inode == earlier.inode && self.length == earlier.length + bytes
    }
}
