//! A temporary file for the texts, which would not fit in memory.
//!
//! The file has no name, so it disappears when the process ends.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bugsmith_files::Error;
use bugsmith_records::OutputFile;
use serde::{Deserialize, Serialize};

/// Most texts are tiny, so the file is written and copied in pieces of about this size.
const PIECE_BYTES: usize = 1 << 20;

/// Texts, one after the other. The newest are still in memory, and the rest are in the file.
pub(crate) struct Spool {
    file: File,
    /// The length of the file.
    written: u64,
    /// The texts that follow those in the file.
    pending: Vec<u8>,
    /// The file's path, if it is part of a saved corpus.
    saved_at: Option<PathBuf>,
}

/// Where a text is in the spool. It is a tuple because a saved corpus holds `[offset, length]`.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Span(u64, usize);

impl Spool {
    pub(crate) fn new() -> Result<Self, Error> {
        Ok(Self {
            file: tempfile::tempfile().map_err(temporary_file_error)?,
            written: 0,
            pending: Vec::new(),
            saved_at: None,
        })
    }

    /// Opens what [`copy_to`](Self::copy_to) wrote, for reading.
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(|cause| Error::input(path, cause))?;
        let metadata = file.metadata().map_err(|cause| Error::input(path, cause))?;
        Ok(Self {
            file,
            written: metadata.len(),
            pending: Vec::new(),
            saved_at: Some(path.to_owned()),
        })
    }

    /// Writes all texts to `out`, at the offsets that they have here.
    pub(crate) fn copy_to(&self, out: &mut OutputFile) -> Result<(), Error> {
        for offset in (0..self.written).step_by(PIECE_BYTES) {
            let length = (self.written - offset).min(PIECE_BYTES as u64);
            let piece = self.read(Span(offset, length as usize))?;
            out.write(&piece)?;
        }
        out.write(&self.pending)
    }

    /// Appends a text. It is never split between the file and memory.
    pub(crate) fn add(&mut self, bytes: &[u8]) -> Result<Span, Error> {
        if self.pending.len() > PIECE_BYTES {
            self.write_pending()?;
        }

        let offset = self.written + self.pending.len() as u64;
        self.pending.extend_from_slice(bytes);
        Ok(Span(offset, bytes.len()))
    }

    pub(crate) fn read(&self, Span(offset, length): Span) -> Result<Vec<u8>, Error> {
        if let Some(path) = &self.saved_at
            && offset.saturating_add(length as u64) > self.written
        {
            return Err(Error::input(path, "is cut off"));
        }

        if offset >= self.written {
            let start = (offset - self.written) as usize;
            return Ok(self.pending[start..start + length].to_vec());
        }

        let mut bytes = vec![0; length];
        self.file
            .read_exact_at(&mut bytes, offset)
            .map_err(temporary_file_error)?;
        Ok(bytes)
    }

    fn write_pending(&mut self) -> Result<(), Error> {
        self.file
            .write_all_at(&self.pending, self.written)
            .map_err(temporary_file_error)?;
        self.written += self.pending.len() as u64;
        self.pending.clear();
        Ok(())
    }
}

/// The file has no name, so the error names its folder.
fn temporary_file_error(cause: io::Error) -> Error {
    Error::writing(&std::env::temp_dir())(cause)
}
