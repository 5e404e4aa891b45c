//! Streams the objects of a JSON Lines file or a JSON array, each with its line number. In a
//! Parquet file, a row counts as a line.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::error::Error;
use crate::hash::FileDigest;
use crate::input::{Input, open_records};
use crate::object_end::EndFinder;
use crate::record::Record;
use crate::scanner::{Object, Scanner};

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

/// The shape of a file that is one object around named lists of records. Such a file may be far
/// larger than a record may be, so its frame is passed over piece by piece.
#[derive(Clone, Copy)]
pub struct Frame {
    /// How many brackets and braces are open at the start of a list.
    pub list_depth: usize,
    /// The name of the first list, if these bytes are such a frame up to that list's bracket.
    pub first_list: fn(&[u8]) -> Option<String>,
    /// Reads from the end of one list into the next, and returns its name. After the last list, it
    /// reads to the end of the frame.
    pub next_list: fn(&mut Scanner) -> Result<Option<String>, Error>,
    /// Adds to a record what the name of its list says.
    pub complete: fn(&mut Record, &str) -> Result<(), Error>,
}

/// An iterator over the records of a file. It ends after its first error.
pub struct RecordReader {
    scanner: Scanner,
    place: Place,
    /// The name of the list that is being read.
    list: Option<Arc<str>>,
    /// Whether the file may end here. Unless it may be empty, it must first hold a record.
    may_end: bool,
    may_be_undecodable: bool,
    frame: Option<Frame>,
}

impl RecordReader {
    /// Opens a file that must hold at least one record.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Ok(Self::new(path, open_records(path)?))
    }

    /// The same for a stream such as standard input. Errors call it by this `name`.
    pub fn of_stream(name: &str, stream: impl Read + Send + 'static) -> Result<Self, Error> {
        let path = Path::new(name);
        Ok(Self::new(path, Input::text(path, stream)?))
    }

    pub fn new(path: &Path, text: Input) -> Self {
        Self {
            scanner: Scanner::new(path, text),
            place: Place::Top,
            list: None,
            may_end: false,
            may_be_undecodable: false,
            frame: None,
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

    /// Also accepts records in this `frame`. Each knows its [list](Record::listed_under).
    pub fn allow_frame(mut self, frame: Frame) -> Self {
        self.frame = Some(frame);
        self
    }

    /// The hash of the file as stored, once the last record has been read.
    pub fn digest(&self) -> FileDigest {
        self.scanner.digest()
    }

    /// For a caller that will not ask for the [`digest`](Self::digest).
    pub fn without_digest(self) -> Self {
        self.scanner.stop_hashing();
        self
    }

    fn next_record(&mut self) -> Result<Option<Record>, Error> {
        let Some(object) = self.next_object()? else {
            return Ok(None);
        };
        if self.place != Place::Top {
            self.place = Place::AfterElement;
        }
        self.may_end = true;

        let mut record = Record {
            path: Arc::clone(&self.scanner.path),
            line: object.first_line,
            list: self.list.clone(),
            text: self.decode(object)?,
        };
        if let Some(list) = &self.list
            && let Some(frame) = self.frame
        {
            (frame.complete)(&mut record, list)?;
        }
        Ok(Some(record))
    }

    fn next_object(&mut self) -> Result<Option<Object>, Error> {
        while self.seek_object()? {
            let mut finder = EndFinder::default();
            if let Some(frame) = self.frame
                && self.place == Place::Top
            {
                finder = EndFinder::stopping_at_list(frame.list_depth);
            }
            let object = self.scanner.read_object(finder)?;
            if object.is_whole {
                return Ok(Some(object));
            }
            let Some(list) = self
                .frame
                .and_then(|frame| (frame.first_list)(&object.bytes))
            else {
                return self.scanner.read_on(object).map(Some);
            };
            self.list = Some(list.into());
            self.place = Place::ArrayStart;
        }
        Ok(None)
    }

    /// Moves to the next `{`, or returns false at the end of the file.
    fn seek_object(&mut self) -> Result<bool, Error> {
        while let Some(byte) = self.scanner.peek()? {
            match (byte, self.place) {
                // Joining two files leaves the second one's byte order mark between records.
                (0xef | 0xbb | 0xbf, Place::Top) => {}
                (b'{', Place::Top | Place::ArrayStart | Place::AfterComma) => return Ok(true),
                (b'[', Place::Top) => self.place = Place::ArrayStart,
                (b',', Place::AfterElement) => self.place = Place::AfterComma,
                (b']', Place::ArrayStart | Place::AfterElement) => self.place = Place::Top,
                (b']', Place::AfterComma) => {
                    return Err(self.scanner.error("not valid JSON: trailing comma"));
                }
                (_, Place::AfterElement) => {
                    let cause = "expected `,` or `]` after an element of the array";
                    return Err(self.scanner.error(cause));
                }
                _ => return Err(self.scanner.unexpected_text()),
            }
            self.scanner.skip(1)?;

            if self.place == Place::Top && self.list.is_some() {
                self.enter_next_list()?;
            }
        }

        if self.place != Place::Top {
            let cause = "the array is cut off: the file ends before its `]`";
            return Err(self.scanner.error(cause));
        }
        if !self.may_end {
            let cause = "the file is empty: it holds no records";
            return Err(Error::at_line(&self.scanner.path, 1, cause));
        }
        Ok(false)
    }

    fn enter_next_list(&mut self) -> Result<(), Error> {
        if let Some(frame) = self.frame {
            self.list = (frame.next_list)(&mut self.scanner)?.map(Arc::from);
        }
        if self.list.is_some() {
            self.place = Place::ArrayStart;
        }
        Ok(())
    }

    fn decode(&self, object: Object) -> Result<String, Error> {
        match String::from_utf8(object.bytes) {
            Ok(text) => Ok(text),
            Err(error) if self.may_be_undecodable => {
                let text = String::from_utf8_lossy(error.as_bytes());
                Ok(text.replace(char::REPLACEMENT_CHARACTER, "\\udc80"))
            }
            Err(_) => Err(Error::at_line(
                &self.scanner.path,
                object.first_line,
                "the text is not UTF-8",
            )),
        }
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
