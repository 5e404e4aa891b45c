//! The frame around the records of an EvalPlus result file:
//!
//! ```text
//! {"date": "…", "eval": {"Mbpp/2": [RECORD, RECORD], "Mbpp/3": [RECORD]}, "pass_at_k": {…}}
//! ```
//!
//! Such a file is one object, and may be far larger than a record may be. So the frame is passed
//! over piece by piece, and each list is read as an array of records.

use std::collections::HashMap;

use bugsmith_files::{CUT_OFF, Error, Frame, Record, Scanner, without_position};
use serde::Deserialize;
use serde::de::IgnoredAny;

pub(crate) const FRAME: Frame = Frame {
    // That is the depth of the list in `{"eval": {"task": [`.
    list_depth: 3,
    first_list: first_task,
    next_list: next_task,
    complete: name_task,
};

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
fn first_task(start: &[u8]) -> Option<String> {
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
fn next_task(scanner: &mut Scanner) -> Result<Option<String>, Error> {
    if scanner.peek()? == Some(b'}') {
        scanner.skip(1)?;
        scanner.skip_rest_of_object()?;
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
fn name_task(record: &mut Record, task: &str) -> Result<(), Error> {
    let fields: HashMap<String, IgnoredAny> = record.parse()?;
    if !fields.contains_key("task_id") {
        let separator = if fields.is_empty() { "" } else { ", " };
        let field = format!("\"task_id\": {}{separator}", serde_json::Value::from(task));
        record.insert_first(&field);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use bugsmith_files::RecordReader;

    use super::*;

    /// The text of each record, from a file that may have a list for each task.
    fn read_lists(text: &str) -> Result<Vec<String>, String> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let mut records = Vec::new();
        for record in RecordReader::open(file.path()).unwrap().allow_frame(FRAME) {
            records.push(record.map_err(|error| error.to_string())?.text().to_owned());
        }
        Ok(records)
    }

    const LISTS: &str = r#"{"date": "[", "eval": {"a": [{"task_id": "a"}, {"x": [[NaN]]}],
    "none": [], "b\"": [{}]}, "pass_at_k": {"base": {"pass@1": 1}}}"#;

    #[test]
    fn the_lists_of_tasks_give_their_records() {
        let records = [
            r#"{"task_id": "a"}"#,
            r#"{"task_id": "a", "x": [[NaN]]}"#,
            r#"{"task_id": "b\""}"#,
        ];
        assert_eq!(read_lists(LISTS).unwrap(), records);
        assert_eq!(read_lists(&LISTS.repeat(2)).unwrap(), records.repeat(2));
    }

    #[test]
    fn lists_that_are_cut_off_anywhere_are_refused() {
        for length in 1..LISTS.len() {
            let error = read_lists(&LISTS[..length]).unwrap_err();
            assert!(error.contains("is cut off"), "{length}: {error}");
        }
    }

    #[test]
    fn a_record_with_lists_of_its_own_stays_whole() {
        for record in [
            r#"{"task_id": 1, "eval": {"a": [{}]}}"#,
            r#"{"other": {"a": [{}]}, "task_id": 1}"#,
        ] {
            assert_eq!(read_lists(record).unwrap(), [record]);
        }
    }

    #[test]
    fn lists_may_together_be_longer_than_a_record() {
        let record = format!("{{\"x\": \"{}\"}}", "a".repeat(33 << 20));
        let text = format!("{{\"eval\": {{\"a\": [{record}, {record}]}}}}");
        assert_eq!(read_lists(&text).unwrap().len(), 2);
    }
}
