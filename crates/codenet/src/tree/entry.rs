//! What a walk is asked to read, and what it gives back.

use std::io;

/// Chooses the files that a walk reads. It is asked on the reader thread.
pub(crate) trait Selection: Sync {
    /// The most bytes to read of the named file, or `None` to pass over it.
    fn max_bytes(&self, file: &str) -> Option<u64>;

    /// Whether the named folder is worth listing. This only saves time, and archives do not ask.
    fn enters(&self, _folder: &str) -> bool {
        true
    }
}

/// A file of the tree.
pub(crate) struct Entry {
    /// The path within the tree, with `/` between its parts.
    pub(crate) name: String,
    pub(crate) content: Content,
}

/// The bytes of a file. An error concerns this file alone: it cannot be read, or it is over its
/// limit (`FileTooLarge`).
pub(crate) type Content = io::Result<Vec<u8>>;

/// The error of a file that is over its limit.
pub(super) fn too_large(max_bytes: u64) -> io::Error {
    io::Error::new(
        io::ErrorKind::FileTooLarge,
        format!("it is larger than the limit of {max_bytes} bytes"),
    )
}
