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
use crate::task_lists;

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
    scanner: Scanner,
    place: Place,
    /// The task whose list is being read.
    task: Option<Arc<str>>,
    /// Whether the file may end here. Unless it may be empty, it must first hold a record.
    may_end: bool,
    may_be_undecodable: bool,
    may_list_by_task: bool,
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
            task: None,
            may_end: false,
            may_be_undecodable: false,
            may_list_by_task: false,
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

    /// Also accepts EvalPlus's results: an object whose `eval` maps each task to a list of records.
    /// Each of these gets a `task_id` if it has none, and knows its [list](Record::listed_under).
    pub fn allow_task_lists(mut self) -> Self {
        self.may_list_by_task = true;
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
            task: self.task.clone(),
            text: self.decode(object)?,
        };
        if let Some(task) = &self.task {
            task_lists::name_task(&mut record, task)?;
        }
        Ok(Some(record))
    }

    fn next_object(&mut self) -> Result<Option<Object>, Error> {
        while self.seek_object()? {
            let mut finder = EndFinder::default();
            if self.may_list_by_task && self.place == Place::Top {
                finder = EndFinder::stopping_at_list();
            }
            let object = self.scanner.read_object(finder)?;
            if object.is_whole {
                return Ok(Some(object));
            }
            let Some(task) = task_lists::first_task(&object.bytes) else {
                return self.scanner.read_on(object).map(Some);
            };
            self.task = Some(task.into());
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

            if self.place == Place::Top && self.task.is_some() {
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
        self.task = task_lists::next_task(&mut self.scanner)?.map(Arc::from);
        if self.task.is_some() {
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
