//! What a child says when it ends without a report: by its exit status, and on standard error after
//! its nonce. The nonce tells that from a program that happens to exit with such a status.

use std::fs::File;
use std::process::ExitStatus;

use bugsmith_jail::memory_file;

use crate::report::Nonce;

const ENDLESS_STATUS: i32 = 199;
const NUMERIC_STATUS: i32 = 198;
const NO_MEMORY_STATUS: i32 = 196;
/// A longer loop would not be quick to run.
const MAX_BYTES: u64 = 8192;

#[derive(PartialEq, Eq)]
pub(crate) enum LastWords {
    /// It is sure to run out of time.
    Endless,
    /// It leaves the rest of a [`NumericLoop`](crate::numeric_loop::NumericLoop) to us.
    HandsOver(Vec<u8>),
    NoMemory,
}

impl LastWords {
    pub(crate) fn read(status: ExitStatus, stderr: &File, nonce: &Nonce) -> Option<Self> {
        let words = || {
            let size = stderr.metadata().ok()?.len().min(MAX_BYTES);
            let written = memory_file::read_at(stderr, 0, size).ok()?;
            written.strip_prefix(nonce).map(Vec::from)
        };
        match status.code()? {
            ENDLESS_STATUS => words().map(|_| Self::Endless),
            NUMERIC_STATUS => words().map(Self::HandsOver),
            NO_MEMORY_STATUS => words().map(|_| Self::NoMemory),
            _ => None,
        }
    }
}
