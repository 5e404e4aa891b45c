//! Bounds what the tar library reads on its own account.
//!
//! It holds a member's long name and extended headers in memory, however long they claim to be.

use std::cell::Cell;
use std::io::{self, Read};

/// The limit on all the headers of one member.
pub(super) const MAX_HEADER_BYTES: u64 = 1 << 20;

/// A reader that fails once it has used up a ration, which its owner renews for each member.
pub(super) struct Rationed<'a, R> {
    pub(super) source: R,
    pub(super) bytes_left: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        let Some(bytes_left) = self.bytes_left.get().checked_sub(count as u64) else {
            return Err(io::Error::other(
                "a member's header is longer than the limit of 1 MiB",
            ));
        };
        self.bytes_left.set(bytes_left);
        Ok(count)
    }
}
