//! Temporary folders, such as the one in which a program may write.
//!
//! A run holds a lock on each of its own. The kernel releases that however the run ends, so the
//! next run can tell which folders a kill has left.

use std::fs::{self, DirEntry, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Once;

use crate::hash::content_key;

/// The mode of a folder that its owner alone may use.
const OWNER_ONLY: u32 = 0o700;

/// A private temporary folder, which is removed when this is dropped.
pub struct Scratch {
    path: PathBuf,
    /// The open folder, which holds the lock.
    _lock: File,
}

impl Scratch {
    /// Makes an empty one in the system's temporary folder. The first call also removes those of
    /// runs that have ended.
    pub fn new() -> io::Result<Self> {
        static CLEARED: Once = Once::new();
        CLEARED.call_once(clear_abandoned);

        loop {
            let folder = tempfile::Builder::new()
                .prefix(&prefix())
                .permissions(Permissions::from_mode(OWNER_ONLY))
                .tempdir()?
                .keep();
            // Until it is locked, another run may take it for abandoned.
            let lock = match File::open(&folder) {
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => continue,
                opened => opened?,
            };
            let is_taken = matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
            if !is_taken && folder.exists() {
                let path = folder.canonicalize()?;
                return Ok(Self { path, _lock: lock });
            }
        }
    }

    /// The folder's absolute path, without links.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Removes what the last program left.
    ///
    /// Inner folders are moved up and not entered, one level in each round, so that no depth of
    /// nesting can defeat this.
    pub fn empty(&self) -> io::Result<()> {
        let mut moved_folders = 0;
        loop {
            let entries = list(&self.path)?;
            if entries.is_empty() {
                return Ok(());
            }
            for entry in entries {
                if entry.file_type()?.is_dir() {
                    self.dissolve(&entry.path(), &mut moved_folders)?;
                } else {
                    fs::remove_file(entry.path())?;
                }
            }
        }
    }

    /// Removes `folder` and its files. Its own folders move to the top, where the count of
    /// `moved_folders` gives each a new name.
    fn dissolve(&self, folder: &Path, moved_folders: &mut u64) -> io::Result<()> {
        unlock(folder)?;
        for entry in list(folder)? {
            if entry.file_type()?.is_dir() {
                unlock(&entry.path())?;
                *moved_folders += 1;
                let stem = self.path.file_name().unwrap_or_default().to_string_lossy();
                let top = self.path.join(format!("{stem}-{moved_folders}"));
                match fs::rename(entry.path(), top) {
                    // We may run under a Landlock of our own, which refuses such a move.
                    Err(cause) if cause.kind() == io::ErrorKind::CrossesDevices => {
                        self.dissolve(&entry.path(), moved_folders)?;
                    }
                    moved => moved?,
                }
            } else {
                fs::remove_file(entry.path())?;
            }
        }
        fs::remove_dir(folder)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if self.empty().is_ok() {
            let _ = fs::remove_dir(&self.path);
        }
    }
}

/// The start of a folder's name. Machines that share a temporary folder may not see each other's
/// locks, so each has its own.
fn prefix() -> String {
    let machine = content_key(&[rustix::system::uname().nodename().to_bytes()]);
    // Programs take paths apart, and expect no more punctuation than `tempfile` gives them.
    format!("bugsmith_{machine:.8}")
}

/// Removes this user's folders on which no run holds a lock. What cannot be removed stays.
fn clear_abandoned() {
    let prefix = prefix();
    let user = rustix::process::geteuid().as_raw();
    for entry in fs::read_dir(std::env::temp_dir())
        .into_iter()
        .flatten()
        .flatten()
    {
        let path = entry.path();
        if entry.file_name().to_string_lossy().starts_with(&prefix)
            && entry
                .metadata()
                .is_ok_and(|it| it.is_dir() && it.uid() == user)
            && let Ok(lock) = File::open(&path)
            && lock.try_lock().is_ok()
        {
            drop(Scratch { path, _lock: lock });
        }
    }
}

/// Lists a whole folder, so that it can be changed afterwards.
fn list(folder: &Path) -> io::Result<Vec<DirEntry>> {
    fs::read_dir(folder)?.collect()
}

/// A program can make a folder that even its owner may not read or move.
fn unlock(folder: &Path) -> io::Result<()> {
    fs::set_permissions(folder, Permissions::from_mode(OWNER_ONLY))
}
