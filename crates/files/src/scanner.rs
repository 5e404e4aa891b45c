//! Takes a stream of JSON apart into objects and the marks between them, within the limits, and
//! counts its lines.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use crate::error::Error;
use crate::hash::FileDigest;
use crate::input::Input;
use crate::limits::{MAX_RECORD_BYTES, past_limit};
use crate::object_end::{CUT_OFF, EndFinder, Reach};
use crate::record::not_an_object;

const BUFFER_BYTES: usize = 64 << 10;

pub struct Scanner {
    pub(crate) path: Arc<Path>,
    pub(crate) line: u64,
    input: BufReader<Input>,
    /// How many bytes have been passed over since the last object.
    gap_bytes: usize,
}

/// An object, or as much of it as has been read.
pub(crate) struct Object {
    pub(crate) first_line: u64,
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_whole: bool,
    finder: EndFinder,
}

impl Object {
    /// Whether a second record starts on its second line. An object may go on in any way after its
    /// first line, so this shows a cut-off line of JSON Lines only once the object has failed.
    fn runs_into_next_record(&self) -> bool {
        memchr::memchr(b'\n', &self.bytes).is_some_and(|at| self.bytes[at..].starts_with(b"\n{"))
    }
}

impl Scanner {
    pub(crate) fn new(path: &Path, text: Input) -> Self {
        Self {
            path: path.into(),
            line: 1,
            input: BufReader::with_capacity(BUFFER_BYTES, text),
            gap_bytes: 0,
        }
    }

    pub(crate) fn digest(&self) -> FileDigest {
        self.input.get_ref().digest()
    }

    pub(crate) fn stop_hashing(&self) {
        self.input.get_ref().stop_hashing();
    }

    /// Passes over white space, and returns the byte after it without taking it.
    pub fn peek(&mut self) -> Result<Option<u8>, Error> {
        loop {
            let buffer = self.buffer()?;
            if buffer.is_empty() {
                return Ok(None);
            }
            let rest = buffer.trim_ascii_start();
            let next = rest.first().copied();
            let blank = buffer.len() - rest.len();
            self.line += memchr::memchr_iter(b'\n', &buffer[..blank]).count() as u64;
            self.skip(blank)?;
            if next.is_some() {
                return Ok(next);
            }
        }
    }

    /// Passes over bytes that [`peek`](Self::peek) has seen, and that belong to no record.
    pub fn skip(&mut self, bytes: usize) -> Result<(), Error> {
        self.input.consume(bytes);
        self.gap_bytes += bytes;
        if self.gap_bytes > MAX_RECORD_BYTES {
            return Err(self.error(past_limit("the stretch without a record")));
        }
        Ok(())
    }

    /// Reads the string whose opening quote is next, as it is written.
    pub fn read_string(&mut self) -> Result<Vec<u8>, Error> {
        let mut string = vec![b'"'];
        self.skip(1)?;
        let mut is_escaped = false;
        while let Some(&byte) = self.buffer()?.first() {
            self.skip(1)?;
            string.push(byte);
            if byte == b'"' && !is_escaped {
                return Ok(string);
            }
            is_escaped = byte == b'\\' && !is_escaped;
        }
        Err(self.error(CUT_OFF))
    }

    /// Passes over the rest of an object whose opening brace has been read.
    pub fn skip_rest_of_object(&mut self) -> Result<(), Error> {
        self.read_object(EndFinder::inside_object())?;
        Ok(())
    }

    /// Reads from here to where `finder` stops.
    pub(crate) fn read_object(&mut self, finder: EndFinder) -> Result<Object, Error> {
        self.gap_bytes = 0;
        self.read_on(Object {
            first_line: self.line,
            bytes: Vec::new(),
            is_whole: false,
            finder,
        })
    }

    /// Reads more of an object that is not whole.
    pub(crate) fn read_on(&mut self, mut object: Object) -> Result<Object, Error> {
        match self.extend(&mut object) {
            Ok(()) => Ok(object),
            Err(_) if object.runs_into_next_record() => {
                Err(Error::at_line(&self.path, object.first_line, CUT_OFF))
            }
            Err(error) => Err(error),
        }
    }

    fn extend(&mut self, object: &mut Object) -> Result<(), Error> {
        loop {
            let buffer = self.buffer()?;
            if buffer.is_empty() {
                return Err(Error::at_line(&self.path, object.first_line, CUT_OFF));
            }
            let reach = object.finder.feed(buffer);
            let taken = match reach {
                Ok(Reach::End(taken) | Reach::List(taken)) => taken,
                Ok(Reach::Beyond) | Err(_) => buffer.len(),
            };
            object.bytes.extend_from_slice(&buffer[..taken]);
            self.input.consume(taken);
            self.line = object.first_line + object.finder.line_breaks();

            let reach = reach.map_err(|cause| self.error(cause))?;
            if object.bytes.len() > MAX_RECORD_BYTES {
                let cause = past_limit("the record");
                return Err(Error::at_line(&self.path, object.first_line, cause));
            }
            object.is_whole = matches!(reach, Reach::End(_));
            if !matches!(reach, Reach::Beyond) {
                return Ok(());
            }
        }
    }

    /// The bytes that are ready, which are none at the end of the file.
    fn buffer(&mut self) -> Result<&[u8], Error> {
        self.input
            .fill_buf()
            .map_err(|cause| Error::at_line(&self.path, self.line, cause))
    }

    /// An error that quotes what stands where a record should.
    pub(crate) fn unexpected_text(&mut self) -> Error {
        let mut found = Vec::new();
        // If this read fails, the message only quotes less.
        let _ = self.input.by_ref().take(200).read_until(b'\n', &mut found);
        self.error(not_an_object(&String::from_utf8_lossy(&found)))
    }

    pub fn error(&self, cause: impl ToString) -> Error {
        Error::at_line(&self.path, self.line, cause)
    }
}
