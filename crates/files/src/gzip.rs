//! Undoes gzip, and can refuse data that expands as no real text does.

use std::io::{self, BufReader, Read};

use flate2::bufread::MultiGzDecoder;

const BUFFER_BYTES: usize = 64 << 10;

/// Rows that nearly repeat each other shrink up to 300 times, and one repeated byte 1,000 times.
pub(crate) const MAX_RATIO: u64 = 500;
/// Up to this size, any ratio is harmless.
const FREE_BYTES: u64 = 128 << 20;

/// The most text that so many compressed bytes may give.
pub(crate) fn allowed_bytes(stored_bytes: u64) -> u64 {
    FREE_BYTES.max(stored_bytes.saturating_mul(MAX_RATIO))
}

/// How far a file may expand.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Expansion {
    /// For an archive, whose reader passes over the members that are too large.
    Any,
    /// For text, all of which is read.
    Limited,
}

pub(crate) struct Gunzip<R> {
    decoder: MultiGzDecoder<BufReader<Counting<R>>>,
    expansion: Expansion,
    expanded_bytes: u64,
}

impl<R: Read> Gunzip<R> {
    pub(crate) fn new(source: R, expansion: Expansion) -> Self {
        let counting = Counting { source, bytes: 0 };
        Self {
            decoder: MultiGzDecoder::new(BufReader::with_capacity(BUFFER_BYTES, counting)),
            expansion,
            expanded_bytes: 0,
        }
    }
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(buffer)?;
        self.expanded_bytes += count as u64;

        let stored_bytes = self.decoder.get_ref().get_ref().bytes;
        if self.expansion == Expansion::Limited && self.expanded_bytes > allowed_bytes(stored_bytes)
        {
            return Err(io::Error::other(format!(
                "the gzip data expands past the limit of {MAX_RATIO} times its size; if it is \
                 meant to, unpack it first"
            )));
        }
        Ok(count)
    }
}

struct Counting<R> {
    source: R,
    bytes: u64,
}

impl<R: Read> Read for Counting<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.bytes += count as u64;
        Ok(count)
    }
}
