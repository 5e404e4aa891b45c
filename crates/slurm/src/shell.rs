//! Quoting for the shell that runs Slurm's scripts.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;

/// The words, separated by spaces, so that a shell reads each back as it is.
pub(crate) fn join<T: AsRef<OsStr>>(words: &[T]) -> OsString {
    // Only a NUL could be refused, and no argument or path holds one.
    let quoter = shlex::bytes::Quoter::new().allow_nul(true);
    let mut quoted = Vec::new();
    for word in words {
        // An option reads better as `--array=0-1` than in quotes, so each side is quoted by itself.
        let sides = word.as_ref().as_encoded_bytes().split(|&byte| byte == b'=');
        let sides: Vec<_> = sides
            .map(|side| quoter.quote(side).unwrap_or_default())
            .collect();
        quoted.push(sides.join(&b'='));
    }
    OsString::from_vec(quoted.join(&b' '))
}
