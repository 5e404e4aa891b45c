//! One file of an output folder.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::to_python_json;
use crate::Error;
use crate::schema::FileDigest;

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
        let file = File::create(staging.join(name)).map_err(Error::writing(&shown))?;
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
        self.buffer.extend_from_slice(bytes);
        if self.buffer.len() >= BUFFER_BYTES {
            self.flush()?;
        }
        Ok(())
    }

    /// Returns once the whole file is on the disk.
    pub(super) fn close(mut self) -> Result<FileDigest, Error> {
        self.flush()?;
        self.file.sync_all().map_err(Error::writing(&self.shown))?;
        Ok(FileDigest {
            name: self.name,
            sha256: hex::encode(self.hasher.finalize()),
        })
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
