//! Streams the objects of a JSON Lines file or a JSON array, each with its line number.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use super::input::{Input, open_text};
use super::object_end::{CUT_OFF, EndFinder};
use super::record::{Record, not_an_object};
use crate::Error;
use crate::schema::FileDigest;

/// The longest real line known is 0.8 MB.
pub(super) const MAX_RECORD_BYTES: usize = 64 << 20;
const BUFFER_BYTES: usize = 64 << 10;

/// Where the reader stands between two records.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    /// In no array, as between the lines of JSON Lines.
    Top,
    ArrayStart,
    AfterElement,
    AfterComma,
    /// After the last record, or after an error.
    End,
}

/// An iterator over the records of a file. It ends after its first error.
pub struct RecordReader {
    path: Arc<Path>,
    input: BufReader<Input>,
    line: u64,
    place: Place,
    /// Whether the file may end here. Unless it may be empty, it must first hold a record.
    may_end: bool,
    may_be_undecodable: bool,
}

impl RecordReader {
    /// Opens a file that must hold at least one record.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self::new(path, open_text(path)?))
    }

    pub(super) fn new(path: &Path, text: Input) -> Self {
        Self {
            path: path.into(),
            input: BufReader::with_capacity(BUFFER_BYTES, text),
            line: 1,
            place: Place::Top,
            may_end: false,
            may_be_undecodable: false,
        }
    }

    /// Accepts a file without records.
    pub fn allow_empty(mut self) -> Self {
        self.may_end = true;
        self
    }

    /// Turns bytes that are not UTF-8 into lone surrogates. A field that is read as a string
    /// refuses those, and one that is read as bytes accepts them.
    pub fn allow_undecodable(mut self) -> Self {
        self.may_be_undecodable = true;
        self
    }

    /// The hash of the file as stored, once the last record has been read.
    pub fn digest(&self) -> FileDigest {
        self.input.get_ref().digest()
    }

    fn next_record(&mut self) -> Result<Option<Record>, Error> {
        if !self.seek_record()? {
            return Ok(None);
        }
        let line = self.line;
        let bytes = self.read_object()?;
        let text = self.decode(bytes, line)?;
        if self.place != Place::Top {
            self.place = Place::AfterElement;
        }
        self.may_end = true;
        Ok(Some(Record {
            path: Arc::clone(&self.path),
            line,
            text,
        }))
    }

    /// Moves to the next `{`, or returns false at the end of the file.
    fn seek_record(&mut self) -> Result<bool, Error> {
        while let Some(&byte) = self.buffer()?.first() {
            match (byte, self.place) {
                (b'\n', _) => self.line += 1,
                (b' ' | b'\t' | b'\r', _) => {}
                // Joining two files leaves the second one's byte order mark between records.
                (0xef | 0xbb | 0xbf, Place::Top) => {}
                (b'{', Place::Top | Place::ArrayStart | Place::AfterComma) => return Ok(true),
                (b'[', Place::Top) => self.place = Place::ArrayStart,
                (b',', Place::AfterElement) => self.place = Place::AfterComma,
                (b']', Place::ArrayStart | Place::AfterElement) => self.place = Place::Top,
                (b']', Place::AfterComma) => {
                    return Err(self.error("not valid JSON: trailing comma"));
                }
                (_, Place::AfterElement) => {
                    return Err(self.error("expected `,` or `]` after an element of the array"));
                }
                _ => return Err(self.unexpected_text()),
            }
            self.input.consume(1);
        }

        if self.place != Place::Top {
            return Err(self.error("the array is cut off: the file ends before its `]`"));
        }
        if !self.may_end {
            let cause = "the file is empty: it holds no records";
            return Err(Error::at_line(&self.path, 1, cause));
        }
        Ok(false)
    }

    /// Reads from an opening brace to the one that closes it.
    fn read_object(&mut self) -> Result<Vec<u8>, Error> {
        let first_line = self.line;
        let mut finder = if self.place == Place::Top {
            EndFinder::default()
        } else {
            EndFinder::in_array()
        };
        let mut bytes = Vec::new();
        loop {
            let buffer = self.buffer()?;
            if buffer.is_empty() {
                return Err(self.error(CUT_OFF));
            }
            let end = finder.feed(buffer);
            let taken = match end {
                Ok(Some(end)) => end,
                Ok(None) => buffer.len(),
                Err(_) => 0,
            };
            bytes.extend_from_slice(&buffer[..taken]);
            self.input.consume(taken);
            self.line = first_line + finder.line_breaks();

            if bytes.len() > MAX_RECORD_BYTES {
                let limit = MAX_RECORD_BYTES >> 20;
                let cause = format!("the record is longer than the limit of {limit} MiB");
                return Err(self.error(cause));
            }
            match end {
                Ok(Some(_)) => return Ok(bytes),
                Ok(None) => {}
                Err(cause) => return Err(self.error(cause)),
            }
        }
    }

    fn decode(&self, bytes: Vec<u8>, line: u64) -> Result<String, Error> {
        match String::from_utf8(bytes) {
            Ok(text) => Ok(text),
            Err(error) if self.may_be_undecodable => {
                let text = String::from_utf8_lossy(error.as_bytes());
                Ok(text.replace(char::REPLACEMENT_CHARACTER, "\\udc80"))
            }
            Err(_) => Err(Error::at_line(&self.path, line, "the text is not UTF-8")),
        }
    }

    /// The bytes that are ready, which are none at the end of the file.
    fn buffer(&mut self) -> Result<&[u8], Error> {
        self.input
            .fill_buf()
            .map_err(|cause| Error::at_line(&self.path, self.line, cause))
    }

    /// An error that quotes what stands where a record should.
    fn unexpected_text(&mut self) -> Error {
        let mut found = Vec::new();
        // If this read fails, the message only quotes less.
        let _ = self.input.by_ref().take(200).read_until(b'\n', &mut found);
        self.error(not_an_object(&String::from_utf8_lossy(&found)))
    }

    fn error(&self, cause: impl ToString) -> Error {
        Error::at_line(&self.path, self.line, cause)
    }
}

impl Iterator for RecordReader {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.place == Place::End {
            return None;
        }
        let record = self.next_record();
        if !matches!(record, Ok(Some(_))) {
            self.place = Place::End;
        }
        record.transpose()
    }
}
