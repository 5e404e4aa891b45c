//! Keeps two runs from writing one folder.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

/// An advisory lock, which the kernel releases if we are killed.
pub(super) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// Returns `None` if another process holds the lock.
    pub(super) fn take(path: PathBuf) -> io::Result<Option<Self>> {
        loop {
            let file = File::options().create(true).append(true).open(&path)?;
            match file.try_lock() {
                Err(TryLockError::WouldBlock) => return Ok(None),
                // Some cluster file systems have no locks, and must still take output.
                Ok(()) | Err(TryLockError::Error(_)) => {}
            }
            // The last holder may have removed the file between our opening and our locking it.
            let opened = file.metadata()?.ino();
            if path.metadata().is_ok_and(|current| current.ino() == opened) {
                return Ok(Some(Self { path, _file: file }));
            }
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.path);
    }
}
