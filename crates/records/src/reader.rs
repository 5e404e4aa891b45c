//! Streams the objects of a JSON Lines file or a JSON array, one at a time, each with its line number.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::text::{Input, open_text};
use crate::{Error, FileDigest};

/// The longest real line known is 0.8 MB.
const MAX_RECORD_BYTES: usize = 64 << 20;
const MAX_DEPTH: usize = 100;
const NON_FINITE: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

/// One JSON object, not yet parsed.
#[derive(Debug, Clone)]
pub struct Record {
    path: Arc<Path>,
    line: u64,
    text: String,
}

impl Record {
    /// The line on which the object starts.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// The object as it stands in the file.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// An error that names this record's file and line.
    pub fn error(&self, cause: impl ToString) -> Error {
        Error::at_line(&self.path, self.line, cause)
    }

    /// Each field's value exactly as written, bare `NaN` included.
    pub fn raw_fields(&self) -> Result<HashMap<String, String>, Error> {
        // A string that no one writes stands in while serde finds the values' ends.
        let stand_in = |word: &str| format!("\"\\u0000bare {word}\"");
        let text = replace_non_finite(&self.text, stand_in).unwrap_or_else(|| self.text.clone());
        let fields: HashMap<String, Box<RawValue>> = Self {
            text,
            ..self.clone()
        }
        .parse()?;
        let restore = |raw: &RawValue| {
            NON_FINITE.iter().fold(raw.get().to_owned(), |text, word| {
                text.replace(&stand_in(word), word)
            })
        };
        Ok(fields
            .into_iter()
            .map(|(name, raw)| (name, restore(&raw)))
            .collect())
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let parse = |text: &str| {
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text))
        };
        let retry = |error| match replace_non_finite(&self.text, |_| "null".to_owned()) {
            Some(text) => parse(&text),
            None => Err(error),
        };
        serde_json::from_str(&self.text)
            .or_else(|_| parse(&self.text).or_else(retry))
            .map_err(|error| {
                let (field, error) = (error.path().to_string(), error.into_inner());
                let text = error.to_string();
                let cause = text
                    .rsplit_once(" at line ")
                    .map_or(text.as_str(), |(cause, _)| cause);
                if !error.is_data() {
                    let line = self.line + (error.line() as u64).saturating_sub(1);
                    Error::at_line(
                        &self.path,
                        line,
                        format!("not valid JSON: {cause} (column {})", error.column()),
                    )
                } else if field == "." {
                    self.error(cause)
                } else {
                    self.error(format!(
                        "field `{field}`: {}",
                        cause.chars().take(200).collect::<String>()
                    ))
                }
            })
    }
}

/// Python writes bare `NaN` and `Infinity`, which JSON lacks. Returns `text` with them replaced, if it has any.
fn replace_non_finite(text: &str, replacement: impl Fn(&str) -> String) -> Option<String> {
    let (mut clean, mut rest, mut found) = (String::with_capacity(text.len()), text, false);
    let (mut in_string, mut escaped) = (false, false);
    while let Some(next) = rest.chars().next() {
        if !in_string && let Some(word) = NON_FINITE.iter().find(|&word| rest.starts_with(word)) {
            clean.push_str(&replacement(word));
            (rest, found) = (&rest[word.len()..], true);
            continue;
        }
        in_string ^= next == '"' && !escaped;
        escaped = in_string && next == '\\' && !escaped;
        clean.push(next);
        rest = &rest[next.len_utf8()..];
    }
    found.then_some(clean)
}

/// Where the reader stands between two records.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Top,
    ArrayStart,
    AfterElement,
    AfterComma,
    End,
}

/// An iterator over the records of a file. It ends after its first error.
pub struct RecordReader {
    path: Arc<Path>,
    input: BufReader<Input>,
    line: u64,
    place: Place,
    /// Whether the file may end without having held a record.
    may_be_empty: bool,
    may_be_undecodable: bool,
}

impl RecordReader {
    /// Opens a file that must hold at least one record.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let input = BufReader::with_capacity(1 << 16, open_text(path)?);
        Ok(Self {
            path: PathBuf::from(path).into(),
            input,
            line: 1,
            place: Place::Top,
            may_be_empty: false,
            may_be_undecodable: false,
        })
    }

    /// Accepts a file without records.
    pub fn allow_empty(self) -> Self {
        Self {
            may_be_empty: true,
            ..self
        }
    }

    /// Turns bytes that are not UTF-8 into lone surrogates, which a string refuses but a field read as bytes accepts.
    pub fn allow_undecodable(self) -> Self {
        Self {
            may_be_undecodable: true,
            ..self
        }
    }

    /// The hash of the file as stored, once the last record has been read.
    pub fn digest(&self) -> FileDigest {
        self.input.get_ref().digest()
    }

    fn fault(&self, cause: impl ToString) -> Error {
        Error::at_line(&self.path, self.line, cause)
    }

    fn buffer(&mut self) -> Result<&[u8], Error> {
        let (path, line) = (&self.path, self.line);
        self.input
            .fill_buf()
            .map_err(|cause| Error::at_line(path, line, cause))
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
                    return Err(self.fault("not valid JSON: trailing comma"));
                }
                (_, Place::AfterElement) => {
                    return Err(self.fault("expected `,` or `]` after an element of the array"));
                }
                _ => {
                    let mut found = Vec::new();
                    let _ = self.input.by_ref().take(200).read_until(b'\n', &mut found);
                    return Err(self.fault(not_an_object(&String::from_utf8_lossy(&found))));
                }
            }
            self.input.consume(1);
        }
        match self.place {
            Place::Top if self.may_be_empty => Ok(false),
            Place::Top => Err(Error::at_line(
                &self.path,
                1,
                "the file is empty: it holds no records",
            )),
            _ => Err(self.fault("the array is cut off: the file ends before its `]`")),
        }
    }

    fn read_record(&mut self) -> Result<Record, Error> {
        let line = self.line;
        let mut scan = Scan {
            multi_line: self.place != Place::Top,
            ..Scan::default()
        };
        let mut bytes = Vec::new();
        loop {
            let buffer = self.buffer()?;
            let step = if buffer.is_empty() {
                Err(CUT_OFF.to_owned())
            } else {
                scan.feed(buffer)
            };
            let count = step
                .as_ref()
                .ok()
                .map_or(0, |end| end.unwrap_or(buffer.len()));
            bytes.extend_from_slice(&buffer[..count]);
            self.input.consume(count);
            self.line = line + scan.newlines;
            if bytes.len() > MAX_RECORD_BYTES {
                return Err(self.fault(format!(
                    "the record is longer than the limit of {} MiB",
                    MAX_RECORD_BYTES >> 20
                )));
            }
            if step.map_err(|cause| self.fault(cause))?.is_some() {
                break;
            }
        }
        let text = match String::from_utf8(bytes) {
            Ok(text) => text,
            Err(error) if self.may_be_undecodable => {
                String::from_utf8_lossy(error.as_bytes()).replace('\u{fffd}', "\\udc80")
            }
            Err(_) => return Err(Error::at_line(&self.path, line, "the text is not UTF-8")),
        };
        if self.place != Place::Top {
            self.place = Place::AfterElement;
        }
        self.may_be_empty = true;
        Ok(Record {
            path: Arc::clone(&self.path),
            line,
            text,
        })
    }
}

impl Iterator for RecordReader {
    type Item = Result<Record, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.place == Place::End {
            return None;
        }
        let item = self
            .seek_record()
            .and_then(|found| found.then(|| self.read_record()).transpose())
            .transpose();
        if !matches!(item, Some(Ok(_))) {
            self.place = Place::End;
        }
        item
    }
}

const CUT_OFF: &str = "the record is cut off: it ends before its closing brace";

/// Finds the end of an object. Whether the inside is valid is left to serde.
#[derive(Default)]
struct Scan {
    depth: usize,
    in_string: bool,
    escaped: bool,
    seen_string: bool,
    multi_line: bool,
    newlines: u64,
}

impl Scan {
    /// Returns how many bytes of `buffer` complete the object, if it ends there.
    fn feed(&mut self, buffer: &[u8]) -> Result<Option<usize>, String> {
        let mut at = 0;
        while at < buffer.len() {
            if self.in_string && !self.escaped {
                match memchr::memchr3(b'"', b'\\', b'\n', &buffer[at..]) {
                    Some(skip) => at += skip,
                    None => break,
                }
            }
            let byte = buffer[at];
            at += 1;
            match byte {
                // A break before the first key shows a pretty-printed object; a later first break, a cut-off line.
                b'\n' if self.in_string || (self.seen_string && !self.multi_line) => {
                    return Err(CUT_OFF.to_owned());
                }
                b'\n' => (self.multi_line, self.newlines) = (true, self.newlines + 1),
                _ if self.escaped => self.escaped = false,
                b'\\' => self.escaped = self.in_string,
                b'"' => (self.in_string, self.seen_string) = (!self.in_string, true),
                b'{' | b'[' if self.depth == MAX_DEPTH => {
                    return Err(format!(
                        "the record is nested deeper than the limit of {MAX_DEPTH} levels"
                    ));
                }
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' if self.depth <= 1 => return Ok(Some(at)),
                b'}' | b']' => self.depth -= 1,
                _ => {}
            }
        }
        Ok(None)
    }
}

/// Says what stands at the start of `text`, where a record should.
pub(crate) fn not_an_object(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default();
    let is_name = |cell: &str| {
        let name = cell.trim().trim_matches('"');
        name.starts_with(char::is_alphabetic)
            && name
                .chars()
                .all(|next| next.is_alphanumeric() || next == '_')
    };
    let is_header = line
        .split([',', ';', '\t'])
        .filter(|cell| is_name(cell))
        .count()
        > 1;
    let hint = if is_header {
        "; this looks like CSV, and JSON Lines or a JSON array is needed"
    } else {
        ""
    };
    format!(
        "expected a JSON object, found {:?}{hint}",
        line.chars().take(40).collect::<String>()
    )
}
