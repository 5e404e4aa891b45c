//! A temporary file for texts that would not fit in memory. It has no name, so it goes when the process does.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use bugsmith_records::Error;

pub(crate) struct Spool {
    file: File,
    written: u64,
    pending: Vec<u8>,
}

/// Where a text is in the spool.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Span {
    offset: u64,
    length: usize,
}

impl Spool {
    pub(crate) fn new() -> Result<Self, Error> {
        Ok(Self { file: tempfile::tempfile().map_err(fault)?, written: 0, pending: Vec::new() })
    }

    pub(crate) fn add(&mut self, bytes: &[u8]) -> Result<Span, Error> {
        if self.pending.len() > 1 << 20 {
            self.file.write_all_at(&self.pending, self.written).map_err(fault)?;
            self.written += self.pending.len() as u64;
            self.pending.clear();
        }
        let offset = self.written + self.pending.len() as u64;
        self.pending.extend_from_slice(bytes);
        Ok(Span { offset, length: bytes.len() })
    }

    pub(crate) fn read(&self, span: Span) -> Result<Vec<u8>, Error> {
        if let Some(start) = span.offset.checked_sub(self.written) {
            return Ok(self.pending[start as usize..][..span.length].to_vec());
        }
        let mut bytes = vec![0; span.length];
        self.file.read_exact_at(&mut bytes, span.offset).map_err(fault)?;
        Ok(bytes)
    }
}

fn fault(cause: io::Error) -> Error {
    Error::writing(&std::env::temp_dir())(cause)
}
