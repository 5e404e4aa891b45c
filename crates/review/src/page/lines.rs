//! A JSON Lines file that is scanned once on every core, and then read a line at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::thread;

use bugsmith_records::Error;
use serde::de::DeserializeOwned;

const MAX_LINE: u64 = 64 << 20;
const BUFFER: usize = 256 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// Where a line is in its file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Span {
    start: u64,
    length: usize,
}

pub(super) trait Parse<T>:
    Fn(&mut Vec<T>, &[u8], Span) -> serde_json::Result<()> + Sync
{
}

impl<T, F: Fn(&mut Vec<T>, &[u8], Span) -> serde_json::Result<()> + Sync> Parse<T> for F {}

/// It holds the file open, so spans stay right when a build replaces the folder.
pub(super) struct Lines {
    path: PathBuf,
    file: File,
}

impl Lines {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self {
            path: path.to_owned(),
            file: File::open(path).map_err(|cause| Error::input(path, cause))?,
        })
    }

    /// What `parse` makes of the lines that are not blank, in order. It may add a row to those of the lines just before,
    /// or change the last, or do neither.
    pub(super) fn scan<T: Send>(&self, parse: impl Parse<T>) -> Result<Vec<T>, Error> {
        self.scan_in(super::workers() as u64, &parse)
    }

    pub(super) fn read<T: DeserializeOwned>(&self, span: Span) -> Result<T, Error> {
        let mut line = vec![0; span.length];
        self.file
            .read_exact_at(&mut line, span.start)
            .map_err(|cause| Error::input(&self.path, cause))?;
        serde_json::from_slice(&line).map_err(|cause| self.error(span, cause))
    }

    /// Counts lines only now, which spares the scan from knowing where its part begins.
    pub(super) fn error(&self, span: Span, cause: impl ToString) -> Error {
        let before = self
            .reader_at(0)
            .take(span.start)
            .split(b'\n')
            .map_while(Result::ok)
            .count() as u64;
        let cause = cause.to_string();
        Error::at_line(
            &self.path,
            before + 1,
            cause
                .rsplit_once(" at line ")
                .map_or(&*cause, |(cause, _)| cause),
        )
    }

    fn scan_in<T: Send>(&self, parts: u64, parse: &impl Parse<T>) -> Result<Vec<T>, Error> {
        let size = self
            .file
            .metadata()
            .map_err(|cause| Error::input(&self.path, cause))?
            .len();
        thread::scope(|scope| {
            let start = |part| {
                scope.spawn(move || {
                    self.scan_part(size * part / parts, size * (part + 1) / parts, parse)
                })
            };
            let mut all = Vec::new();
            for worker in (0..parts).map(start).collect::<Vec<_>>() {
                all.append(
                    &mut worker
                        .join()
                        .unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
                );
            }
            Ok(all)
        })
    }

    /// Takes the lines that start in `from..to`.
    fn scan_part<T>(&self, from: u64, to: u64, parse: &impl Parse<T>) -> Result<Vec<T>, Error> {
        let failed = |cause| Error::input(&self.path, cause);
        let mut at = from.saturating_sub(1);
        let mut reader = self.reader_at(at);
        if from > 0 {
            at += reader.skip_until(b'\n').map_err(failed)? as u64;
        }
        let (mut rows, mut joined) = (Vec::new(), Vec::new());
        while at < to {
            // Only a line that the buffer cuts in two is copied.
            let buffer = reader.fill_buf().map_err(failed)?;
            let whole_in_buffer = memchr::memchr(b'\n', buffer).map(|end| end + 1);
            let line = match whole_in_buffer {
                Some(length) => &buffer[..length],
                None => {
                    joined.clear();
                    reader
                        .by_ref()
                        .take(MAX_LINE)
                        .read_until(b'\n', &mut joined)
                        .map_err(failed)?;
                    &joined
                }
            };
            if line.is_empty() {
                break;
            }
            let whole = Span {
                start: at,
                length: line.len(),
            };
            let text = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line);
            let span = Span {
                start: at + (line.len() - text.len()) as u64,
                length: text.len(),
            };
            if let Some(&first) = text.trim_ascii_start().first() {
                parse(&mut rows, text, span).map_err(|cause| match first {
                    b'{' => self.error(whole, cause),
                    _ => self.error(whole, "is not plain JSON Lines, as a build writes it"),
                })?;
            }
            at += whole.length as u64;
            reader.consume(whole_in_buffer.unwrap_or(0));
        }
        Ok(rows)
    }

    fn reader_at(&self, at: u64) -> impl BufRead + '_ {
        BufReader::with_capacity(
            BUFFER,
            Cursor {
                file: &self.file,
                at,
            },
        )
    }
}

/// A position of its own in a file that threads share.
struct Cursor<'a> {
    file: &'a File,
    at: u64,
}

impl Read for Cursor<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.file
            .read_at(buffer, self.at)
            .inspect(|&count| self.at += count as u64)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn scan(text: &str, parts: u64) -> Result<Vec<Value>, Error> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let lines = Lines::open(file.path())?;
        let parse = |spans: &mut Vec<Span>, line: &[u8], span| {
            serde_json::from_slice::<Value>(line).map(|_| spans.push(span))
        };
        let spans = lines.scan_in(parts, &parse)?;
        spans.into_iter().map(|span| lines.read(span)).collect()
    }

    #[test]
    fn lines_may_be_longer_than_the_buffer() {
        let rows = [3, BUFFER - 9, 7, 2 * BUFFER, 1].map(|length| Value::from("x".repeat(length)));
        assert_eq!(
            scan(&rows.each_ref().map(Value::to_string).join("\n"), 2).unwrap(),
            rows
        );
    }

    #[test]
    fn every_line_is_taken_once_wherever_the_parts_meet() {
        for parts in 1..30 {
            assert_eq!(
                scan("\u{feff}1\n22\r\n\n333\n4\n55555", parts).unwrap(),
                [1, 22, 333, 4, 55555],
                "{parts}"
            );
            assert!(
                scan("{}\n\n{}\n{\"a\n{}", parts)
                    .unwrap_err()
                    .to_string()
                    .contains(", line 4: "),
                "{parts}"
            );
        }
    }
}
