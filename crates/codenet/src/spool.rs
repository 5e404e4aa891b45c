//! A temporary file for texts that would not fit in memory. It has no name, so it goes when the process does.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use bugsmith_records::{Error, OutputFile};
use serde::{Deserialize, Serialize};

pub(crate) struct Spool {
    file: File,
    written: u64,
    pending: Vec<u8>,
    /// The file's name, if it was saved earlier.
    saved: Option<PathBuf>,
}

/// Where a text is in the spool.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Span(u64, usize);

impl Spool {
    pub(crate) fn new() -> Result<Self, Error> {
        Ok(Self {
            file: tempfile::tempfile().map_err(fault)?,
            written: 0,
            pending: Vec::new(),
            saved: None,
        })
    }

    /// Opens what [`copy_to`](Self::copy_to) wrote, for reading.
    pub(crate) fn open(path: &Path) -> Result<Self, Error> {
        let open = || File::open(path).and_then(|file| Ok((file.metadata()?.len(), file)));
        let (written, file) = open().map_err(|cause| Error::input(path, cause))?;
        Ok(Self {
            file,
            written,
            pending: Vec::new(),
            saved: Some(path.to_owned()),
        })
    }

    pub(crate) fn copy_to(&self, out: &mut OutputFile) -> Result<(), Error> {
        const PIECE: u64 = 1 << 20;
        for offset in (0..self.written).step_by(PIECE as usize) {
            out.write(&self.read(Span(offset, PIECE.min(self.written - offset) as usize))?)?;
        }
        out.write(&self.pending)
    }

    pub(crate) fn add(&mut self, bytes: &[u8]) -> Result<Span, Error> {
        if self.pending.len() > 1 << 20 {
            self.file
                .write_all_at(&self.pending, self.written)
                .map_err(fault)?;
            self.written += self.pending.len() as u64;
            self.pending.clear();
        }
        let offset = self.written + self.pending.len() as u64;
        self.pending.extend_from_slice(bytes);
        Ok(Span(offset, bytes.len()))
    }

    pub(crate) fn read(&self, Span(offset, length): Span) -> Result<Vec<u8>, Error> {
        if let Some(path) = self
            .saved
            .as_ref()
            .filter(|_| offset.saturating_add(length as u64) > self.written)
        {
            return Err(Error::input(path, "is cut off"));
        }
        if let Some(start) = offset.checked_sub(self.written) {
            return Ok(self.pending[start as usize..][..length].to_vec());
        }
        let mut bytes = vec![0; length];
        self.file.read_exact_at(&mut bytes, offset).map_err(fault)?;
        Ok(bytes)
    }
}

fn fault(cause: io::Error) -> Error {
    Error::writing(&std::env::temp_dir())(cause)
}
