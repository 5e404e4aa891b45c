//! Files that exist only in memory, which carry data to and from a confined process.
//!
//! Unlike a pipe, such a file never fills up and blocks its writer.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use rustix::fs::MemfdFlags;

pub fn create() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("bugsmith", MemfdFlags::CLOEXEC)?.into())
}

/// Reads exactly `size` bytes. It leaves alone the file's own offset, which the process shares.
pub fn read_at(file: &File, offset: u64, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
    file.read_exact_at(&mut bytes, offset)?;
    Ok(bytes)
}

/// The end of the file as text, for a message. It is empty if the file cannot be read.
pub fn tail(file: &File, max_bytes: u64) -> String {
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    let kept = size.min(max_bytes);
    let bytes = read_at(file, size - kept, kept).unwrap_or_default();
    String::from_utf8_lossy(&bytes).into_owned()
}
