//! Small files that expand enormously.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

const STREAM_BYTES: usize = 2 << 20;
const STREAMS: usize = 4096;

/// About 8 MB of gzip that expand to `head`, and then to 8 GiB of `unit` over and over.
pub(crate) fn gzip_bomb(head: &[u8], unit: &str) -> Vec<u8> {
    let stream = gzip(unit.repeat(STREAM_BYTES / unit.len()).as_bytes());
    [gzip(head), stream.repeat(STREAMS)].concat()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
