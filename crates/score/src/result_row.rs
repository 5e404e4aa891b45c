//! A line of `results.jsonl` or of a stream: a sample's own fields, and what came of it.

use bugsmith_judge::{Error, Ruling};
use bugsmith_records::Verdict;
use indexmap::IndexMap;
use serde_json::value::{RawValue, to_raw_value};

use crate::queue::Queued;

/// A sample's fields as they were written, so that no number is rounded.
type RawFields = IndexMap<String, Box<RawValue>>;

pub(crate) fn result_row(finished: &Queued<'_>) -> Result<RawFields, Error> {
    let record = &finished.record;
    let mut fields = record.parse()?;
    add_ruling(
        &mut fields,
        finished.ruling()?,
        finished.sample.is_unanswered(),
    )
    .map_err(|cause| record.error(cause))?;
    Ok(fields)
}

fn add_ruling(
    fields: &mut RawFields,
    ruling: &Ruling,
    is_unanswered: bool,
) -> serde_json::Result<()> {
    // A sample may be spread over several lines, but its result must fit on one.
    const LINE_BREAKS: [char; 2] = ['\n', '\r'];
    for value in fields.values_mut() {
        if value.get().contains(LINE_BREAKS) {
            *value = RawValue::from_string(value.get().replace(LINE_BREAKS, " "))?;
        }
    }

    let passed = ruling.verdict == Verdict::Pass;
    fields.insert("passed".to_owned(), to_raw_value(&passed)?);
    fields.insert("verdict".to_owned(), to_raw_value(&ruling.verdict)?);
    fields.insert("isolated".to_owned(), to_raw_value(&ruling.is_isolated)?);
    if is_unanswered {
        fields.insert("unanswered".to_owned(), to_raw_value(&true)?);
    }
    if let Some(passed_base) = ruling.passed_base {
        fields.insert("base_passed".to_owned(), to_raw_value(&passed_base)?);
    }
    fields.insert("failing_test".to_owned(), to_raw_value(&ruling.failure)?);
    if let Some(count) = ruling.test_count {
        fields.insert("tests_passed".to_owned(), to_raw_value(&count.passed)?);
        fields.insert("tests_total".to_owned(), to_raw_value(&count.total)?);
    }
    Ok(())
}
