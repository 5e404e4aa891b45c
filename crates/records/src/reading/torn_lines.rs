//! Recovers the decisions of a file in which a kill or a full disk has cut a line short.
//!
//! A [`RecordReader`](super::RecordReader) stops at its first error, as is right for any other
//! file. Here every confirmed decision after that line must still count.

use std::io::Read;
use std::path::Path;

use super::open_text;
use super::record::{not_an_object, without_position};
use crate::Error;
use crate::schema::{Decision, FileDigest};

/// How every line that we append starts.
const RECORD_START: &str = "{\"key\"";

pub(super) struct Recovered {
    pub(super) decisions: Vec<Decision>,
    pub(super) torn_lines: Vec<u64>,
    pub(super) digest: FileDigest,
}

/// Reads the whole decisions around the torn lines. Any other fault is an error. Returns `None` if
/// the file is not in the form in which we append, since no fault in it can then be a torn line.
pub(super) fn recover(path: &Path) -> Result<Option<Recovered>, Error> {
    let mut input = open_text(path)?;
    let mut bytes = Vec::new();
    input
        .read_to_end(&mut bytes)
        .map_err(Error::reading(path))?;
    let text = String::from_utf8_lossy(&bytes);
    if is_array_or_pretty_printed(&text) {
        return Ok(None);
    }

    let mut recovered = Recovered {
        decisions: Vec::new(),
        torn_lines: Vec::new(),
        digest: input.digest(),
    };
    for (number, line) in (1..).zip(text.lines()) {
        for record in split_records(line.trim_matches(is_padding)) {
            match serde_json::from_str(record) {
                Ok(decision) => recovered.decisions.push(decision),
                Err(_) if !record.starts_with('{') => {
                    return Err(Error::at_line(path, number, not_an_object(record)));
                }
                Err(cause) if cause.is_eof() => recovered.torn_lines.push(number),
                Err(cause) => return Err(Error::at_line(path, number, without_position(&cause))),
            }
        }
    }
    Ok(Some(recovered))
}

fn is_array_or_pretty_printed(text: &str) -> bool {
    let mut first_lines = text.lines().take(2);
    text.trim_start().starts_with('[') || first_lines.any(|line| line.trim().starts_with("\"key\""))
}

/// A power cut can leave zeros, and joining two files can leave a byte order mark.
fn is_padding(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\0' | '\u{feff}')
}

/// Joining a torn file to another puts two records on one line.
fn split_records(line: &str) -> Vec<&str> {
    let mut records = Vec::new();
    let mut start = 0;
    for (next_start, _) in line.match_indices(RECORD_START) {
        if next_start > start {
            records.push(&line[start..next_start]);
            start = next_start;
        }
    }
    if start < line.len() {
        records.push(&line[start..]);
    }
    records
}
