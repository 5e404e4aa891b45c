//! Quoting for the shell that runs Slurm's scripts.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;

/// The words, separated by spaces, so that a shell reads each back as it is.
pub(crate) fn join<T: AsRef<OsStr>>(words: &[T]) -> OsString {
    let words = words.iter().map(|word| word.as_ref().as_encoded_bytes());
    // Only a NUL could be refused, and no argument or path holds one.
    let quoter = shlex::bytes::Quoter::new().allow_nul(true);
    OsString::from_vec(quoter.join(words).unwrap_or_default())
}
