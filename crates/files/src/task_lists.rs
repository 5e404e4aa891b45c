//! The frame around the records of an EvalPlus result file:
//!
//! ```text
//! {"date": "…", "eval": {"Mbpp/2": [RECORD, RECORD], "Mbpp/3": [RECORD]}, "pass_at_k": {…}}
//! ```
//!
//! Such a file is one object, and may be far larger than a record may be. So the frame is passed
//! over piece by piece, and each list is read as an array of records.

use std::collections::HashMap;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::error::Error;
use crate::object_end::{CUT_OFF, EndFinder};
use crate::record::{Record, without_position};
use crate::scanner::Scanner;

/// The fields that tell the frame from a record that has a field `eval` of its own.
#[derive(Deserialize)]
struct Opening {
    eval: HashMap<String, Vec<IgnoredAny>>,
    task_id: Option<IgnoredAny>,
    instance_id: Option<IgnoredAny>,
    completion: Option<IgnoredAny>,
    solution: Option<IgnoredAny>,
}

/// The first task, if `start` is the frame up to the bracket that opens that task's list.
pub(crate) fn first_task(start: &[u8]) -> Option<String> {
    let opening: Opening = serde_json::from_slice(&[start, b"]}}"].concat()).ok()?;
    let own_fields = [
        opening.task_id,
        opening.instance_id,
        opening.completion,
        opening.solution,
    ];
    if own_fields.iter().any(Option::is_some) {
        return None;
    }
    opening.eval.into_keys().next()
}

/// Reads from the end of one list into the next, and returns its task. After the last list, it
/// reads to the end of the frame.
pub(crate) fn next_task(scanner: &mut Scanner) -> Result<Option<String>, Error> {
    if scanner.peek()? == Some(b'}') {
        scanner.skip(1)?;
        scanner.read_object(EndFinder::inside_object())?;
        return Ok(None);
    }

    pass(scanner, b',')?;
    expect(scanner, b'"')?;
    let task = serde_json::from_slice(&scanner.read_string()?)
        .map_err(|cause| scanner.error(format!("not valid JSON: {}", without_position(&cause))))?;
    pass(scanner, b':')?;
    pass(scanner, b'[')?;
    Ok(Some(task))
}

fn pass(scanner: &mut Scanner, mark: u8) -> Result<(), Error> {
    expect(scanner, mark)?;
    scanner.skip(1)
}

fn expect(scanner: &mut Scanner, mark: u8) -> Result<(), Error> {
    match scanner.peek()? {
        Some(byte) if byte == mark => Ok(()),
        Some(_) => Err(scanner.error(format!(
            "expected `{}`: `eval` must map each task to a list of samples",
            char::from(mark)
        ))),
        None => Err(scanner.error(CUT_OFF)),
    }
}

/// Gives a record the `task_id` of its list, unless it has its own.
pub(crate) fn name_task(record: &mut Record, task: &str) -> Result<(), Error> {
    let fields: HashMap<String, IgnoredAny> = record.parse()?;
    if !fields.contains_key("task_id") {
        let separator = if fields.is_empty() { "" } else { ", " };
        let field = format!("\"task_id\": {}{separator}", serde_json::Value::from(task));
        record.text.insert_str("{".len(), &field);
    }
    Ok(())
}
