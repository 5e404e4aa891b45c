//! Writes an output folder so that a failure at any point leaves the previous one whole.
//!
//! Files go to a staging folder beside the target, and one system call exchanges the two. Where that cannot be done
//! (a mount point, NFS, a folder with the user's own folders in it), the finished files are renamed into place one by
//! one, the manifest last.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, RenameFlags, StatxAttributes, StatxFlags};
use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::{Error, Manifest, files, to_python_json};

/// Every working file has this in its name.
const MARK: &str = ".bugsmith-";
/// Stands in for the manifest while files are renamed one by one, so that the folder is still known as ours.
const UNFINISHED: &str = ".bugsmith-unfinished";

/// A folder being written. Dropping it without [`commit`](Self::commit) changes nothing.
pub struct OutputFolder {
    target: PathBuf,
    /// The target as the user wrote it, for messages.
    shown: PathBuf,
    kind: String,
    staging: PathBuf,
    outputs: BTreeMap<String, String>,
    _lock: Lock,
}

impl OutputFolder {
    /// Claims `path` for an output of the given kind. It must be new, empty, or an earlier output of that kind.
    pub fn begin(path: &Path, kind: &str) -> Result<Self, Error> {
        check_ours(path, kind)?;
        let unusable = |cause: io::Error| match cause.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                Error::writing(path)(cause)
            }
            _ => Error::input(
                path,
                format!("cannot be used as the output folder: {cause}"),
            ),
        };
        let target = resolve(path).map_err(unusable)?;
        let home = working_folder(&target);
        let name = target.file_name().unwrap_or_default().to_string_lossy();
        let lock = Lock::take(home.join(format!(".{name}{MARK}lock"))).map_err(unusable)?;
        let lock = lock
            .ok_or_else(|| Error::input(path, "another run of bugsmith is writing this folder"))?;
        let staging = home.join(format!(".{name}{MARK}staging"));
        // One that is there was left by a killed run.
        let _ = fs::remove_dir_all(&staging);
        fs::create_dir(&staging).map_err(unusable)?;
        let (shown, kind) = (path.to_owned(), kind.to_owned());
        Ok(Self {
            target,
            shown,
            kind,
            staging,
            outputs: BTreeMap::new(),
            _lock: lock,
        })
    }

    pub fn create(&self, name: &str) -> Result<OutputFile, Error> {
        let shown = self.shown.join(name);
        let file = File::create(self.staging.join(name)).map_err(Error::writing(&shown))?;
        Ok(OutputFile {
            name: name.to_owned(),
            shown,
            file,
            buffer: Vec::new(),
            hasher: Sha256::new(),
        })
    }

    /// Completes `file`, lists it for the manifest and returns its SHA-256.
    pub fn finish(&mut self, mut file: OutputFile) -> Result<String, Error> {
        file.flush()?;
        file.file.sync_all().map_err(Error::writing(&file.shown))?;
        let digest = hex::encode(file.hasher.finalize());
        self.outputs.insert(file.name, digest.clone());
        Ok(digest)
    }

    pub fn write(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let mut file = self.create(name)?;
        file.write(bytes)?;
        self.finish(file).map(drop)
    }

    /// Writes the manifest, with the hashes of the files, and puts the folder in place.
    pub fn commit(mut self, mut manifest: Manifest) -> Result<(), Error> {
        manifest.outputs = self.outputs.clone();
        let json = serde_json::to_string_pretty(&manifest)
            .map_err(|cause| Error::writing(&self.shown)(cause.into()))?;
        self.write(files::MANIFEST, (json + "\n").as_bytes())?;
        // Someone may have filled the folder while we worked.
        let previous = check_ours(&self.shown, &self.kind)?;
        let stale = |name: &OsString| {
            let name = name.to_string_lossy();
            name == UNFINISHED
                || previous
                    .as_ref()
                    .is_some_and(|manifest| manifest.outputs.contains_key(&*name))
        };
        let ours =
            |name: &OsString| stale(name) || self.outputs.contains_key(&*name.to_string_lossy());
        let placed = self.exchange(ours).or_else(|_| self.rename_each(stale));
        placed.map_err(Error::writing(&self.shown))
    }

    fn exchange(&self, ours: impl Fn(&OsString) -> bool) -> io::Result<()> {
        // A shell that stands in the folder would be left in a deleted one.
        if self.staging.starts_with(&self.target)
            || std::env::current_dir().is_ok_and(|cwd| cwd == self.target)
        {
            return Err(io::ErrorKind::Unsupported.into());
        }
        if let Ok(metadata) = self.target.metadata() {
            // Links, not copies: a reviewer's page may be appending to decisions.jsonl right now.
            for name in names(&self.target)?.iter().filter(|name| !ours(name)) {
                fs::hard_link(self.target.join(name), self.staging.join(name))?;
            }
            std::os::unix::fs::chown(&self.staging, Some(metadata.uid()), Some(metadata.gid()))?;
            fs::set_permissions(&self.staging, metadata.permissions())?;
            File::open(&self.staging)?.sync_all()?;
            rustix::fs::renameat_with(
                CWD,
                &self.staging,
                CWD,
                &self.target,
                RenameFlags::EXCHANGE,
            )?;
            // Whatever was created since the listing above is now in the staging folder.
            for name in names(&self.staging)
                .unwrap_or_default()
                .iter()
                .filter(|name| !ours(name))
            {
                let _ = fs::hard_link(self.staging.join(name), self.target.join(name));
            }
        } else {
            File::open(&self.staging)?.sync_all()?;
            fs::rename(&self.staging, &self.target)?;
        }
        let _ = self
            .target
            .parent()
            .map(|parent| File::open(parent)?.sync_all());
        Ok(())
    }

    fn rename_each(&self, stale: impl Fn(&OsString) -> bool) -> io::Result<()> {
        fs::create_dir_all(&self.target)?;
        File::create(self.target.join(UNFINISHED))?;
        let _ = fs::remove_file(self.target.join(files::MANIFEST));
        for name in self
            .outputs
            .keys()
            .map(String::as_str)
            .filter(|&name| name != files::MANIFEST)
            .chain([files::MANIFEST])
        {
            fs::rename(self.staging.join(name), self.target.join(name))?;
        }
        for name in names(&self.target)? {
            if stale(&name) && !self.outputs.contains_key(&*name.to_string_lossy()) {
                fs::remove_file(self.target.join(name))?;
            }
        }
        File::open(&self.target)?.sync_all()
    }
}

impl Drop for OutputFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.staging);
    }
}

/// A file of an [`OutputFolder`], hashed as it is written.
pub struct OutputFile {
    name: String,
    shown: PathBuf,
    file: File,
    buffer: Vec<u8>,
    hasher: Sha256,
}

impl OutputFile {
    /// Appends `row` as a line of JSON.
    pub fn write_row<T: Serialize>(&mut self, row: &T) -> Result<(), Error> {
        to_python_json(&mut self.buffer, row).map_err(Error::writing(&self.shown))?;
        self.write(b"\n")
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= 1 << 18 {
            self.flush()
        } else {
            Ok(())
        }
    }

    fn flush(&mut self) -> Result<(), Error> {
        self.hasher.update(&self.buffer);
        self.file
            .write_all(&self.buffer)
            .map_err(Error::writing(&self.shown))?;
        self.buffer.clear();
        Ok(())
    }
}

/// Refuses a path that holds anything but our own earlier output, whose manifest it returns.
fn check_ours(path: &Path, kind: &str) -> Result<Option<Manifest>, Error> {
    if !path.exists() {
        return Ok(None);
    }
    let names = names(path).map_err(|cause| {
        Error::input(
            path,
            format!("cannot be used as the output folder: {cause}"),
        )
    })?;
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    let refuse = |why: String| {
        Err(Error::input(
            path,
            format!("{why}, so it is left as it is; choose another --out"),
        ))
    };
    if has(files::MANIFEST) {
        return match Manifest::read(path) {
            Ok(manifest) if manifest.kind == kind => Ok(Some(manifest)),
            Ok(manifest) => refuse(format!("holds another kind of output ({})", manifest.kind)),
            Err(error) => refuse(format!("cannot be recognised as bugsmith's own ({error})")),
        };
    }
    match names.iter().find(|name| {
        *name != files::DECISIONS && *name != "lost+found" && !name.to_string_lossy().contains(MARK)
    }) {
        Some(name) if !has(UNFINISHED) => refuse(format!(
            "holds files that bugsmith did not write, such as {name:?}"
        )),
        _ => Ok(None),
    }
}

fn names(folder: &Path) -> io::Result<Vec<OsString>> {
    fs::read_dir(folder)?
        .map(|entry| Ok(entry?.file_name()))
        .collect()
}

/// The real path of the target, whose parents are created. A link is followed, not replaced.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    if path.exists() || path.is_symlink() {
        return path.canonicalize();
    }
    let path = std::path::absolute(path)?;
    let (parent, name) = path
        .parent()
        .zip(path.file_name())
        .ok_or(io::ErrorKind::InvalidInput)?;
    fs::create_dir_all(parent)?;
    Ok(parent.canonicalize()?.join(name))
}

/// The target's parent, unless files could not be renamed from there into the target.
fn working_folder(target: &Path) -> &Path {
    let mounted = rustix::fs::statx(CWD, target, AtFlags::empty(), StatxFlags::empty())
        .is_ok_and(|status| status.stx_attributes.contains(StatxAttributes::MOUNT_ROOT));
    let usable = |parent: &Path| match target.metadata() {
        Ok(metadata) => {
            parent
                .metadata()
                .is_ok_and(|parent| parent.dev() == metadata.dev())
                && rustix::fs::access(parent, rustix::fs::Access::WRITE_OK).is_ok()
        }
        Err(_) => true,
    };
    target
        .parent()
        .filter(|parent| !mounted && usable(parent))
        .unwrap_or(target)
}

/// An advisory lock, which the kernel releases if we are killed.
struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    /// `None` if another process holds it.
    fn take(path: PathBuf) -> io::Result<Option<Self>> {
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
