//! A plain JSON Lines file whose lines can be found again by their place.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::error::Error;
use crate::limits::MAX_RECORD_BYTES;
use crate::record::without_position;

const BUFFER_BYTES: usize = 256 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// A file of JSON Lines as bugsmith writes them: uncompressed UTF-8, a record a line.
///
/// It holds the file open, so spans stay right when a build replaces the folder. Threads may share
/// it.
pub struct LineFile {
    path: PathBuf,
    file: File,
}

/// A line that is not blank.
#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// It ends with its line break, unless it is a last line that has none.
    pub text: &'a [u8],
    pub span: Span,
}

/// Where a line lies in its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Span {
    start: u64,
    length: usize,
}

impl Span {
    /// The offset of the line's first byte.
    pub fn start(self) -> u64 {
        self.start
    }
}

impl LineFile {
    pub fn open(path: &Path) -> Result<Self, Error> {
        let file = File::open(path).map_err(Error::reading(path))?;
        Ok(Self::new(path, file))
    }

    /// Reads a `file` that is already open. `path` is for messages.
    pub fn new(path: &Path, file: File) -> Self {
        Self {
            path: path.to_owned(),
            file,
        }
    }

    /// The file's length in bytes.
    pub fn size(&self) -> Result<u64, Error> {
        let metadata = self.file.metadata().map_err(Error::reading(&self.path))?;
        Ok(metadata.len())
    }

    /// Calls `visit` with each line that is not blank, and stops at its first error.
    pub fn for_each_line(
        &self,
        visit: impl FnMut(Line<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.for_each_line_in(0..u64::MAX, visit)
    }

    /// The same for the lines that start within `bytes`. Ranges that tile the file visit every line
    /// once, wherever they meet.
    pub fn for_each_line_in(
        &self,
        bytes: Range<u64>,
        mut visit: impl FnMut(Line<'_>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let unreadable = Error::reading(&self.path);

        // A line starts at the range's first byte only if the byte before it is a line break.
        let mut at = bytes.start.saturating_sub(1);
        let mut reader = self.reader_at(at);
        if bytes.start > 0 {
            at += reader.skip_until(b'\n').map_err(&unreadable)? as u64;
        }

        let mut copy = Vec::new();
        while at < bytes.end {
            let buffer = reader.fill_buf().map_err(&unreadable)?;
            if buffer.is_empty() {
                break;
            }
            if let Some(line_break) = memchr::memchr(b'\n', buffer) {
                visit_unless_blank(&buffer[..=line_break], at, &mut visit)?;
                reader.consume(line_break + 1);
                at += line_break as u64 + 1;
            } else {
                // Only a line that the buffer cuts in two is copied.
                copy.clear();
                let mut limited = reader.by_ref().take(MAX_RECORD_BYTES as u64);
                limited.read_until(b'\n', &mut copy).map_err(&unreadable)?;
                visit_unless_blank(&copy, at, &mut visit)?;
                at += copy.len() as u64;
            }
        }
        Ok(())
    }

    /// Reads a line again, and parses it.
    pub fn read<T: DeserializeOwned>(&self, span: Span) -> Result<T, Error> {
        let mut text = vec![0; span.length];
        self.file
            .read_exact_at(&mut text, span.start)
            .map_err(Error::reading(&self.path))?;
        serde_json::from_slice(&text).map_err(|cause| self.error(span, without_position(&cause)))
    }

    /// The error for a line that serde could not parse.
    pub fn parse_error(&self, line: Line<'_>, cause: &serde_json::Error) -> Error {
        if line.text.trim_ascii_start().starts_with(b"{") {
            self.error(line.span, without_position(cause))
        } else {
            self.error(line.span, "is not plain JSON Lines, as a build writes it")
        }
    }

    /// An error that names the file and the line. Lines are counted only now, so a scan of one part
    /// need not know how many came before it.
    pub fn error(&self, span: Span, cause: impl ToString) -> Error {
        let mut before = self.reader_at(0).take(span.start);
        let mut line = 1;
        while let Ok(buffer) = before.fill_buf()
            && !buffer.is_empty()
        {
            line += memchr::memchr_iter(b'\n', buffer).count() as u64;
            let length = buffer.len();
            before.consume(length);
        }
        Error::at_line(&self.path, line, cause)
    }

    fn reader_at(&self, offset: u64) -> impl BufRead + '_ {
        let reader = OffsetReader {
            file: &self.file,
            offset,
        };
        BufReader::with_capacity(BUFFER_BYTES, reader)
    }
}

fn visit_unless_blank(
    whole: &[u8],
    start: u64,
    visit: &mut impl FnMut(Line<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    let text = whole.strip_prefix(BYTE_ORDER_MARK).unwrap_or(whole);
    if text.trim_ascii_start().is_empty() {
        return Ok(());
    }
    let span = Span {
        start: start + (whole.len() - text.len()) as u64,
        length: text.len(),
    };
    visit(Line { text, span })
}

/// Reads from an offset of its own, since threads share the file.
struct OffsetReader<'a> {
    file: &'a File,
    offset: u64,
}

impl Read for OffsetReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read_at(buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    /// Scans `text` in so many parts, and then reads each line again by its span.
    fn scan(text: &str, parts: u64) -> Result<Vec<Value>, Error> {
        let stored = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&stored, text).unwrap();
        let file = LineFile::open(stored.path())?;
        let size = file.size()?;

        let mut spans = Vec::new();
        for part in 0..parts {
            let bytes = size * part / parts..size * (part + 1) / parts;
            file.for_each_line_in(bytes, |line| {
                serde_json::from_slice::<Value>(line.text)
                    .map_err(|cause| file.parse_error(line, &cause))?;
                spans.push(line.span);
                Ok(())
            })?;
        }
        spans.into_iter().map(|span| file.read(span)).collect()
    }

    #[test]
    fn lines_may_be_longer_than_the_buffer() {
        let lengths = [3, BUFFER_BYTES - 9, 7, 2 * BUFFER_BYTES, 1];
        let rows = lengths.map(|length| Value::from("x".repeat(length)));
        let text = rows.each_ref().map(Value::to_string).join("\n");
        assert_eq!(scan(&text, 2).unwrap(), rows);
    }

    #[test]
    fn every_line_is_taken_once_wherever_the_parts_meet() {
        for parts in 1..30 {
            let rows = scan("\u{feff}1\n22\r\n\n333\n4\n55555", parts).unwrap();
            assert_eq!(rows, [1, 22, 333, 4, 55555], "{parts}");

            let error = scan("{}\n\n{}\n{\"a\n{}", parts).unwrap_err();
            assert!(error.to_string().contains(", line 4: "), "{parts}");
        }
    }

    #[test]
    fn a_byte_order_mark_does_not_count_as_a_line() {
        let error = scan("\u{feff}{\"a\n", 1).unwrap_err();
        assert!(error.to_string().contains(", line 1: "), "{error}");
    }
}
