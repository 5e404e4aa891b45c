//! The file in memory through which a child tells of its run.
//!
//! | From byte | What |
//! | --- | --- |
//! | 0 | How many calls of the candidate have begun, where calls matter |
//! | 8 | The request's nonce, and then the child's account of how the run ended |
//! | 65,536 | A recording of expected values, a mark for each input or a precedent, if one was asked for |
//!
//! A program that shares a process with its tests can write to this file too, so an account counts only if it starts with the nonce.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use bugsmith_jail::memory_file;

const ACCOUNT_AT: u64 = 8;
const RECORDING_AT: u64 = 1 << 16;

pub(crate) type Nonce = [u8; 16];

pub(crate) struct ReportFile(pub(crate) File);

impl ReportFile {
    /// The number of the call that is running or that ran last. It is zero before the first.
    pub(crate) fn call(&self) -> u64 {
        let mut bytes = [0; 8];
        match self.0.read_exact_at(&mut bytes, 0) {
            Ok(()) => u64::from_le_bytes(bytes),
            Err(_) => 0,
        }
    }

    /// What follows the nonce, if the nonce is there.
    pub(crate) fn account(&self, nonce: &Nonce) -> io::Result<Option<String>> {
        let end = self.0.metadata()?.len().min(RECORDING_AT);
        let bytes = memory_file::read_at(&self.0, ACCOUNT_AT, end.saturating_sub(ACCOUNT_AT))?;
        let account = bytes.strip_prefix(nonce);
        Ok(account.map(|text| String::from_utf8_lossy(text).into_owned()))
    }

    pub(crate) fn recording(&self) -> io::Result<Vec<u8>> {
        let size = self.0.metadata()?.len().saturating_sub(RECORDING_AT);
        memory_file::read_at(&self.0, RECORDING_AT, size)
    }
}
