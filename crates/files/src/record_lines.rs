//! Reads a record a line from a live stream, and goes on after a bad one.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::Arc;

use crate::error::Error;
use crate::limits::{MAX_RECORD_BYTES, past_limit};
use crate::object_end::{CUT_OFF, EndFinder, Reach};
use crate::record::{Record, not_an_object};

/// Gives one item for each line, as soon as the line is whole. So a writer that waits for an
/// answer to each line never waits in vain.
pub struct RecordLines<R> {
    name: Arc<Path>,
    input: BufReader<R>,
    line: u64,
}

impl<R: Read> RecordLines<R> {
    /// Errors call the input by this `name`.
    pub fn new(name: &str, input: R) -> Self {
        Self {
            name: Path::new(name).into(),
            input: BufReader::new(input),
            line: 0,
        }
    }

    /// The next line's record, or what is wrong with that line. The outer error is a failed read.
    pub fn next_line(&mut self) -> Result<Option<Result<Record, Error>>, Error> {
        let mut bytes = Vec::new();
        let mut within_limit = self.input.by_ref().take(MAX_RECORD_BYTES as u64 + 1);
        let read = within_limit.read_until(b'\n', &mut bytes);
        if read.map_err(Error::reading(&self.name))? == 0 {
            return Ok(None);
        }
        self.line += 1;

        let text = if bytes.len() > MAX_RECORD_BYTES && !bytes.ends_with(b"\n") {
            let skipped = self.input.skip_until(b'\n');
            skipped.map_err(Error::reading(&self.name))?;
            Err(past_limit("the line"))
        } else {
            object_in(&bytes)
        };
        Ok(Some(match text {
            Ok(text) => Ok(Record {
                path: Arc::clone(&self.name),
                line: self.line,
                list: None,
                text: text.to_owned(),
            }),
            Err(cause) => Err(Error::at_line(&self.name, self.line, cause)),
        }))
    }
}

/// The one JSON object that a line must hold.
fn object_in(line: &[u8]) -> Result<&str, String> {
    let Ok(text) = str::from_utf8(line) else {
        return Err("the text is not UTF-8".to_owned());
    };
    let text = text.trim_start_matches('\u{feff}').trim_ascii();
    if !text.starts_with('{') {
        return Err(not_an_object(text));
    }
    match EndFinder::default().feed(text.as_bytes())? {
        Reach::End(end) if end == text.len() => Ok(text),
        Reach::End(_) => Err("the line goes on after its record".to_owned()),
        Reach::Beyond | Reach::List(_) => Err(CUT_OFF.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    /// For each line, the text of its record or the error.
    fn read_all(input: impl Read) -> Vec<String> {
        let mut lines = RecordLines::new("in", input);
        let mut items = Vec::new();
        while let Some(line) = lines.next_line().unwrap() {
            items.push(line.map_or_else(|error| error.to_string(), |record| record.text));
        }
        items
    }

    #[test]
    fn a_bad_line_spoils_no_other() {
        let input = b"\xef\xbb\xbf{\"a\": 1}\r\n\n{\"a\": \"\n{}{}\n\xff\n[{}]\n{}";
        assert_eq!(
            read_all(&input[..]),
            [
                "{\"a\": 1}",
                "in, line 2: expected a JSON object, found \"\"",
                "in, line 3: the record is cut off: it ends before its closing brace",
                "in, line 4: the line goes on after its record",
                "in, line 5: the text is not UTF-8",
                "in, line 6: expected a JSON object, found \"[{}]\"",
                "{}",
            ]
        );
    }

    #[test]
    fn a_line_past_the_limit_is_one_error() {
        let long_line = io::repeat(b'x').take(MAX_RECORD_BYTES as u64 + 10);
        assert_eq!(
            read_all(long_line.chain(&b"\n{}\n"[..])),
            [
                "in, line 1: the line is longer than the limit of 64 MiB",
                "{}"
            ]
        );
    }

    #[test]
    fn any_bytes_give_one_item_a_line() {
        const ALPHABET: &[u8] = b"{}[]\",:\\ 1\r\n\n\xff";
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..2000 {
            let mut input = Vec::new();
            for _ in 0..random.usize(0..40) {
                input.push(ALPHABET[random.usize(..ALPHABET.len())]);
            }
            let lines = input.split_inclusive(|&byte| byte == b'\n').count();
            assert_eq!(read_all(&input[..]).len(), lines, "{input:?}");
        }
    }
}
