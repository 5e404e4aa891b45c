//! One file of an output folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use bugsmith_files::{Error, FileDigest, to_python_json};
use serde::Serialize;
use sha2::{Digest, Sha256};

const BUFFER_BYTES: usize = 256 << 10;

/// A file of an [`OutputFolder`](super::OutputFolder), hashed as it is written.
pub struct OutputFile {
    name: String,
    /// Where the file will be once its folder is in place, for messages.
    shown: PathBuf,
    file: File,
    buffer: Vec<u8>,
    hasher: Sha256,
}

impl OutputFile {
    pub(super) fn create(name: &str, staging: &Path, shown_folder: &Path) -> Result<Self, Error> {
        let shown = shown_folder.join(name);
        let path = staging.join(name);
        fs::create_dir_all(path.parent().unwrap_or(staging)).map_err(Error::writing(&shown))?;
        let file = File::create(path).map_err(Error::writing(&shown))?;
        Ok(Self {
            name: name.to_owned(),
            shown,
            file,
            buffer: Vec::new(),
            hasher: Sha256::new(),
        })
    }

    /// Appends `row` as a line of JSON.
    pub fn write_row<T: Serialize>(&mut self, row: &T) -> Result<(), Error> {
        to_python_json(&mut self.buffer, row).map_err(Error::writing(&self.shown))?;
        self.write(b"\n")
    }

    /// Appends `bytes` as they are.
    pub fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.append(bytes).map_err(Error::writing(&self.shown))
    }

    /// The file as a stream, for a library that writes a format of its own.
    pub fn as_writer(&mut self) -> impl Write + Send + '_ {
        Writer(self)
    }

    /// Returns once the whole file is on the disk.
    pub(super) fn close(mut self) -> Result<FileDigest, Error> {
        self.flush().map_err(Error::writing(&self.shown))?;
        self.file.sync_all().map_err(Error::writing(&self.shown))?;
        Ok(FileDigest {
            name: self.name,
            sha256: hex::encode(self.hasher.finalize()),
        })
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.hasher.update(&self.buffer);
        self.file.write_all(&self.buffer)?;
        self.buffer.clear();
        Ok(())
    }
}

struct Writer<'a>(&'a mut OutputFile);

impl Write for Writer<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.append(bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
