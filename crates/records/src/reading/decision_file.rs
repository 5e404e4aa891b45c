//! Reads a file of decisions, even if a kill or a full disk has cut a line short.
//!
//! A [`RecordReader`] stops at its first error, as is right for any other
//! file. Here every confirmed decision after that line must still count.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use bugsmith_files::{
    Error, MAX_RECORD_BYTES, RecordReader, not_an_object, open_text, past_limit, without_position,
};
use bugsmith_messages::thousands;

use super::Decisions;
use super::decision_line::DecisionLine;

/// How every line that we append starts.
const RECORD_START: &str = "{\"key\"";
/// A kill tears one line, so a file with more of them is something else.
const MAX_TORN_LINES: usize = 1000;
/// Counting further would take long in a file of nothing else, and no kill leaves so many.
const MAX_BLANK_LINES_IN_A_ROW: usize = 1 << 20;

impl Decisions {
    /// Reads a file, which may be several reviewers' files joined together.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let reader = RecordReader::open(path)?.allow_empty();
        match Self::read_strictly(reader) {
            Ok(decisions) => Ok(decisions),
            Err(error) => recover(path)?.ok_or(error),
        }
    }

    /// Like [`read`](Self::read), but a file that is not there holds no decisions. A link to
    /// nothing is still an error.
    pub fn read_if_present(path: &Path) -> Result<Self, Error> {
        if path.symlink_metadata().is_ok() {
            Self::read(path)
        } else {
            Ok(Self::default())
        }
    }

    fn read_strictly(mut reader: RecordReader) -> Result<Self, Error> {
        let mut decisions = Self::default();
        for record in &mut reader {
            if let DecisionLine(Some(decision)) = record?.parse()? {
                decisions.add(decision);
            }
        }
        decisions.digest = Some(reader.digest());
        Ok(decisions)
    }
}

/// Reads the whole decisions around the torn lines. Any other fault is an error. Returns `None` if
/// the file is not in the form in which we append, since no fault in it can then be a torn line.
fn recover(path: &Path) -> Result<Option<Decisions>, Error> {
    // A pipe has been used up, and would now seem to hold no decisions.
    if !path.is_file() {
        return Ok(None);
    }
    // What is no text, such as Parquet, has no lines.
    let Ok(text) = open_text(path) else {
        return Ok(None);
    };
    let mut input = BufReader::new(text);
    let mut decisions = Decisions::default();
    let mut blank_lines = 0;
    let mut bytes = Vec::new();
    for number in 1.. {
        read_line(&mut input, &mut bytes).map_err(|cause| Error::at_line(path, number, cause))?;
        if bytes.is_empty() {
            break;
        }
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_matches(is_padding);

        blank_lines = if line.is_empty() { blank_lines + 1 } else { 0 };
        let is_array_or_pretty_printed = line.starts_with(['[', '"']);
        if is_array_or_pretty_printed || blank_lines > MAX_BLANK_LINES_IN_A_ROW {
            return Ok(None);
        }
        if let Err(cause) = add_line(&mut decisions, line, number) {
            // Up to the first torn line, the usual reader knows the fault better.
            if decisions.torn_lines.is_empty() {
                return Ok(None);
            }
            return Err(Error::at_line(path, number, cause));
        }
    }
    decisions.digest = Some(input.get_ref().digest());
    Ok(Some(decisions))
}

/// Puts the next line in `bytes`, which are empty at the end of the file.
fn read_line(input: &mut impl BufRead, bytes: &mut Vec<u8>) -> Result<(), String> {
    bytes.clear();
    let mut limited = input.take(MAX_RECORD_BYTES as u64 + 1);
    limited
        .read_until(b'\n', bytes)
        .map_err(|cause| cause.to_string())?;
    if bytes.len() > MAX_RECORD_BYTES {
        return Err(past_limit("the line"));
    }
    Ok(())
}

fn add_line(decisions: &mut Decisions, line: &str, number: u64) -> Result<(), String> {
    for record in split_records(line) {
        match serde_json::from_str(record) {
            Ok(DecisionLine(Some(decision))) => decisions.add(decision),
            Ok(DecisionLine(None)) => {}
            Err(_) if !record.starts_with('{') => return Err(not_an_object(record)),
            Err(cause) if cause.is_eof() => decisions.torn_lines.push(number),
            Err(cause) => return Err(without_position(&cause)),
        }
        if decisions.torn_lines.len() > MAX_TORN_LINES {
            let limit = thousands(MAX_TORN_LINES);
            return Err(format!("more lines are cut off than the limit of {limit}"));
        }
    }
    Ok(())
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
