//! The one folder in which a program may write.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// A private temporary folder, removed when dropped.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let folder = tempfile::Builder::new()
            .prefix("bugsmith-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()?;
        Ok(Self(folder.keep().canonicalize()?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Removes what the last program left.
    pub fn empty(&self) -> io::Result<()> {
        let mut moved = 0u64;
        loop {
            let entries: Vec<_> = fs::read_dir(&self.0)?.collect::<Result<_, _>>()?;
            if entries.is_empty() {
                return Ok(());
            }
            for entry in entries {
                if !entry.file_type()?.is_dir() {
                    fs::remove_file(entry.path())?;
                    continue;
                }
                // Inner folders are moved up, not entered, so that no depth or permission can defeat this.
                fs::set_permissions(entry.path(), Permissions::from_mode(0o700))?;
                for inner in fs::read_dir(entry.path())?.collect::<Result<Vec<_>, _>>()? {
                    if inner.file_type()?.is_dir() {
                        fs::set_permissions(inner.path(), Permissions::from_mode(0o700))?;
                        let name = self.0.file_name().unwrap_or_default().to_string_lossy();
                        moved += 1;
                        fs::rename(inner.path(), self.0.join(format!("{name}-{moved}")))?;
                    } else {
                        fs::remove_file(inner.path())?;
                    }
                }
                fs::remove_dir(entry.path())?;
            }
        }
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = self.empty().and_then(|()| fs::remove_dir(&self.0));
    }
}
