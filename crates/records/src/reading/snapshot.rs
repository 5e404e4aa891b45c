//! A project's files as one tar archive, whose bytes depend on nothing but those files.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path, PathBuf};
use std::{fmt, fs, io};

use bugsmith_files::{Error, sha256};
use tar::{Archive, Builder, EntryType, Header};

use crate::schema::{Manifest, files};

const BYTE_ORDER_MARK: char = '\u{feff}';

/// A project's files, in memory.
pub struct Snapshot {
    archive: Vec<u8>,
    /// Where each regular file's content lies in the archive, by its path.
    files: BTreeMap<String, Range<usize>>,
    sha256: String,
}

/// What a path of a [`Snapshot`] holds.
#[derive(Debug)]
pub enum SnapshotEntry {
    File { bytes: Vec<u8>, is_executable: bool },
    Folder,
    Link { target: PathBuf },
}

impl Snapshot {
    /// The most bytes that a project's files may have together.
    pub const MAX_BYTES: u64 = 200_000_000;

    /// The keys are paths from the project's root.
    pub fn of(entries: BTreeMap<PathBuf, SnapshotEntry>) -> io::Result<Self> {
        let mut builder = Builder::new(Vec::new());
        for (path, entry) in entries {
            // A new header has no owner and no time.
            let mut header = Header::new_gnu();
            header.set_mode(0o755);
            header.set_size(0);
            match entry {
                SnapshotEntry::File {
                    bytes,
                    is_executable,
                } => {
                    header.set_mode(if is_executable { 0o755 } else { 0o644 });
                    header.set_size(bytes.len() as u64);
                    builder.append_data(&mut header, path, bytes.as_slice())?;
                }
                SnapshotEntry::Folder => {
                    header.set_entry_type(EntryType::Directory);
                    builder.append_data(&mut header, path, io::empty())?;
                }
                SnapshotEntry::Link { target } => {
                    header.set_entry_type(EntryType::Symlink);
                    builder.append_link(&mut header, path, target)?;
                }
            }
        }
        Self::from_archive(builder.into_inner()?)
    }

    /// Reads the snapshot of the data set in `folder`. With any other files than the `manifest`
    /// has hashed, no verdict would be that data set's.
    pub(crate) fn of_folder(folder: &Path, manifest: &Manifest) -> Result<Self, Error> {
        let path = folder.join(files::SNAPSHOT);
        let snapshot = Self::read(&path)?;
        if manifest.outputs.get(files::SNAPSHOT) != Some(&snapshot.sha256) {
            let cause = "is damaged: its SHA-256 is not the manifest's; copy it again, or rebuild";
            return Err(Error::input(&path, cause));
        }
        Ok(snapshot)
    }

    /// Reads a `snapshot.tar`.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let metadata = path.metadata().map_err(Error::reading(path))?;
        if !metadata.is_file() {
            return Err(Error::input(path, "is no regular file"));
        }
        // The archive's headers take room too.
        if metadata.len() > 2 * Self::MAX_BYTES {
            return Err(Error::input(path, "is too large for a project's snapshot"));
        }
        let archive = fs::read(path).map_err(Error::reading(path))?;
        Self::from_archive(archive).map_err(|_| Error::input(path, "is no whole tar archive"))
    }

    fn from_archive(archive: Vec<u8>) -> io::Result<Self> {
        let mut files = BTreeMap::new();
        for entry in Archive::new(archive.as_slice()).entries()? {
            let entry = entry?;
            let kind = entry.header().entry_type();
            // A hard link could make a file outside the project one of its own.
            if kind.is_hard_link() || kind.is_gnu_sparse() {
                return Err(io::ErrorKind::InvalidData.into());
            }
            // The paths are unpacked, and only ever lead down from the root.
            if !entry
                .path()?
                .components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
            {
                return Err(io::ErrorKind::InvalidData.into());
            }
            if kind.is_file() {
                let start = entry.raw_file_position() as usize;
                let end = start.saturating_add(entry.size() as usize);
                if end > archive.len() {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
                files.insert(entry.path()?.to_string_lossy().into_owned(), start..end);
            }
        }
        Ok(Self {
            sha256: sha256(&archive),
            archive,
            files,
        })
    }

    /// The bytes of `snapshot.tar`.
    pub fn archive(&self) -> &[u8] {
        &self.archive
    }

    pub fn sha256(&self) -> &str {
        &self.sha256
    }

    /// The paths of the regular files, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn file(&self, path: &str) -> Option<&[u8]> {
        self.archive.get(self.files.get(path)?.clone())
    }

    /// A UTF-8 file as rows have it: without a byte order mark, and with Unix line breaks.
    pub fn text(&self, path: &str) -> Option<String> {
        let text = str::from_utf8(self.file(path)?).ok()?;
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        Some(text.replace("\r\n", "\n"))
    }

    /// Writes the files into `folder`, and nowhere else whatever their paths are.
    pub fn unpack(&self, folder: &Path) -> io::Result<()> {
        let mut archive = Archive::new(self.archive.as_slice());
        archive.set_preserve_mtime(false);
        archive.unpack(folder)
    }
}

impl fmt::Debug for Snapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Snapshot({})", self.sha256)
    }
}
