//! The one folder in which a program may write.

use std::fs::{self, DirEntry, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The mode of a folder that its owner alone may use.
const OWNER_ONLY: u32 = 0o700;

/// A private temporary folder, which is removed when this is dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    /// Makes an empty one in the system's temporary folder.
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new()
            // Programs take paths apart, and expect no more punctuation than `tempfile` gives them.
            .prefix("bugsmith_")
            .permissions(Permissions::from_mode(OWNER_ONLY))
            .tempdir()?;
        Ok(Self(folder.keep().canonicalize()?))
    }

    /// The folder's absolute path, without links.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Removes what the last program left.
    ///
    /// Inner folders are moved up and not entered, one level in each round, so that no depth of
    /// nesting can defeat this.
    pub fn empty(&self) -> io::Result<()> {
        let mut moved_folders = 0;
        loop {
            let entries = list(&self.0)?;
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
                let stem = self.0.file_name().unwrap_or_default().to_string_lossy();
                fs::rename(entry.path(), self.0.join(format!("{stem}-{moved_folders}")))?;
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
            let _ = fs::remove_dir(&self.0);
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
