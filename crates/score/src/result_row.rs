//! A line of `results.jsonl` or of a stream: a sample's own fields, and what came of it.

use bugsmith_judge::{Error, Ruling};
use bugsmith_records::Verdict;
use bugsmith_tally::RepairGrade;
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
    if let Some(grade) = finished.grade() {
        add_grade(&mut fields, grade).map_err(|cause| record.error(cause))?;
    }
    Ok(fields)
}

fn add_grade(fields: &mut RawFields, grade: &RepairGrade) -> serde_json::Result<()> {
    for (name, value) in [
        ("edit_precision", to_raw_value(&grade.edit_precision)?),
        ("bug_recall", to_raw_value(&grade.bug_recall())?),
        ("bugs_mended", to_raw_value(&grade.bugs_mended)?),
        (
            "first_edit_on_faulty_line",
            to_raw_value(&grade.first_edit_on_faulty_line)?,
        ),
    ] {
        fields.insert(name.to_owned(), value);
    }
    Ok(())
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
