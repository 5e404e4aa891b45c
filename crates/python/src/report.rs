//! The file in memory through which a child tells of its run.
//!
//! | From byte | What |
//! | --- | --- |
//! | 0 | How many calls of the candidate have begun, where calls matter |
//! | 8 | The request's nonce, and then the child's account of how the run ended |
//! | 65,536 | A recording of expected values, a mark for each input or a precedent, if one was asked for |
//!
//! A program that shares a process with its tests can write to this file too, so an account counts
//! only if it starts with the nonce.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use bugsmith_jail::memory_file;

const ACCOUNT_AT: u64 = 8;
const RECORDING_AT: u64 = 1 << 16;

pub(crate) type Nonce = [u8; 16];

pub(crate) struct ReportFile(pub(crate) File);

pub(crate) struct Report {
    /// What follows the nonce, if the nonce is there.
    pub(crate) account: Option<String>,
    pub(crate) recording: Vec<u8>,
}

impl ReportFile {
    /// The number of the call that is running or that ran last. It is zero before the first.
    pub(crate) fn call(&self) -> u64 {
        let mut bytes = [0; 8];
        match self.0.read_exact_at(&mut bytes, 0) {
            Ok(()) => u64::from_le_bytes(bytes),
            Err(_) => 0,
        }
    }

    pub(crate) fn read(&self, nonce: &Nonce) -> io::Result<Report> {
        let size = self.0.metadata()?.len();
        let account_bytes = size.min(RECORDING_AT).saturating_sub(ACCOUNT_AT);
        let bytes = memory_file::read_at(&self.0, ACCOUNT_AT, account_bytes)?;
        // Where there is a recording, zeros lie between the two.
        let account = bytes.strip_prefix(nonce).map(|text| {
            let text = String::from_utf8_lossy(text);
            text.trim_end_matches('\0').to_owned()
        });
        let recording_bytes = size.saturating_sub(RECORDING_AT);
        Ok(Report {
            account,
            recording: memory_file::read_at(&self.0, RECORDING_AT, recording_bytes)?,
        })
    }
}
