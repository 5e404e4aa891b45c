//! Writes a single file so that it appears whole or not at all, and a kill leaves no litter.
//!
//! The file has no name while it is written. Where that cannot be (NFS), it has a hidden one, and
//! the next write to the same path removes what a killed one left.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use bugsmith_records::{Error, sha256};
use rustix::fs::{AtFlags, CWD, Mode, OFlags};
use tempfile::TempPath;

/// What a new file usually gets before the umask applies. A temporary one would be private.
const USUAL_MODE: u32 = 0o666;
const NAME_HASH_DIGITS: usize = 8;

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    write_with(path, |mut file| {
        file.write_all(bytes).map_err(Error::writing(path))
    })
}

/// Has `fill` write a temporary file, which then takes the place of `path`.
pub(crate) fn write_with<T, E: From<Error>>(
    path: &Path,
    fill: impl FnOnce(&File) -> Result<T, E>,
) -> Result<T, E> {
    let unwritable = Error::writing(path);
    let target = Target::new(path).map_err(&unwritable)?;
    target.remove_abandoned_drafts();

    let draft = target.start_draft().map_err(&unwritable)?;
    let result = fill(&draft.file)?;
    target.replace_with(draft).map_err(&unwritable)?;
    Ok(result)
}

/// The place of the finished file.
struct Target {
    path: PathBuf,
    folder: PathBuf,
    /// How the names of its drafts start.
    draft_prefix: String,
}

/// A file being written. It is locked, which tells it from one that a killed run left.
struct Draft {
    file: File,
    name: Option<TempPath>,
}

impl Target {
    fn new(path: &Path) -> io::Result<Self> {
        // A link is followed, not replaced.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path).to_owned();
        fs::create_dir_all(&folder)?;

        // The name itself may be too long to add anything to.
        let hash = sha256(path.file_name().unwrap_or_default().as_encoded_bytes());
        Ok(Self {
            draft_prefix: format!(".bugsmith-{}-", &hash[..NAME_HASH_DIGITS]),
            path,
            folder,
        })
    }

    /// A failure here only leaves the litter where it is.
    fn remove_abandoned_drafts(&self) {
        let Ok(entries) = fs::read_dir(&self.folder) else {
            return;
        };
        for entry in entries.flatten() {
            let name = entry.file_name();
            // NFS locks only a file that is open for writing.
            if name.to_string_lossy().starts_with(&self.draft_prefix)
                && let Ok(file) = File::options().read(true).write(true).open(entry.path())
                && file.try_lock().is_ok()
            {
                let _ = fs::remove_file(entry.path());
            }
        }
    }

    fn start_draft(&self) -> io::Result<Draft> {
        self.nameless_draft().or_else(|_| self.named_draft())
    }

    fn nameless_draft(&self) -> io::Result<Draft> {
        let flags = OFlags::TMPFILE | OFlags::RDWR | OFlags::CLOEXEC;
        let file = File::from(rustix::fs::open(
            &self.folder,
            flags,
            Mode::from(USUAL_MODE),
        )?);
        // Without this path, the file could never be given a name.
        path_in_proc(&file).metadata()?;
        file.lock()?;
        Ok(Draft { file, name: None })
    }

    fn named_draft(&self) -> io::Result<Draft> {
        loop {
            let (file, name) = tempfile::Builder::new()
                .prefix(&self.draft_prefix)
                .permissions(Permissions::from_mode(USUAL_MODE))
                .tempfile_in(&self.folder)?
                .into_parts();
            // Some cluster file systems have no locks, and must still take output.
            let _ = file.lock();
            // Before it was locked, another run may have taken it for abandoned.
            if name.try_exists()? {
                let name = Some(name);
                return Ok(Draft { file, name });
            }
        }
    }

    fn replace_with(&self, draft: Draft) -> io::Result<()> {
        draft.file.sync_all()?;
        // Only a file that has a name can replace another in one step.
        let name = match draft.name {
            Some(name) => name,
            None => self.give_name(&draft.file)?,
        };
        Ok(name.persist(&self.path)?)
    }

    fn give_name(&self, file: &File) -> io::Result<TempPath> {
        let source = path_in_proc(file);
        let link = tempfile::Builder::new()
            .prefix(&self.draft_prefix)
            .make_in(&self.folder, |name| {
                Ok(rustix::fs::linkat(
                    CWD,
                    &source,
                    CWD,
                    name,
                    AtFlags::SYMLINK_FOLLOW,
                )?)
            })?;
        Ok(link.into_temp_path())
    }
}

fn path_in_proc(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_killed_runs_draft_is_removed_and_a_living_runs_is_not() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("table.csv");
        let target = Target::new(&path).unwrap();
        let mut living = target.named_draft().unwrap();
        let killed = target.named_draft().unwrap();
        killed.file.unlock().unwrap();
        killed.name.unwrap().keep().unwrap();

        write(&path, b"first").unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"first");
        living.file.write_all(b"second").unwrap();
        target.replace_with(living).unwrap();

        assert_eq!(fs::read(&path).unwrap(), b"second");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
