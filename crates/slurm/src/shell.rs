//! Quoting for the shell that runs Slurm's scripts.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;

/// The words, separated by spaces, so that a shell reads each back as it is.
pub(crate) fn join<T: AsRef<OsStr>>(words: &[T]) -> OsString {
    let quoted: Vec<OsString> = words.iter().map(|word| quote(word.as_ref())).collect();
    quoted.join(OsStr::new(" "))
}

pub(crate) fn quote(word: &OsStr) -> OsString {
    let bytes = word.as_encoded_bytes();
    if !bytes.is_empty() && bytes.iter().all(|&byte| needs_no_quotes(byte)) {
        return word.to_owned();
    }

    let mut quoted = vec![b'\''];
    for &byte in bytes {
        if byte == b'\'' {
            // Nothing can be escaped inside single quotes, so they end and start again.
            quoted.extend(br"'\''");
        } else {
            quoted.push(byte);
        }
    }
    quoted.push(b'\'');
    OsString::from_vec(quoted)
}

fn needs_no_quotes(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"-_./=:,+".contains(&byte)
}
