//! BigCodeBench, whose tests are `unittest` classes. Its "complete" prompt is the one that is used.

use bugsmith_files::{Error, Record};
use bugsmith_records::Problem;
use serde::Deserialize;

#[derive(Deserialize)]
struct Row {
    task_id: String,
    complete_prompt: String,
    canonical_solution: String,
    entry_point: String,
    test: String,
}

pub(crate) fn convert(record: &Record) -> Result<Problem, Error> {
    let row: Row = record.parse()?;
    Ok(Problem {
        task_id: row.task_id,
        prompt: row.complete_prompt,
        entry_point: row.entry_point,
        canonical_solution: row.canonical_solution,
        test: row.test,
    })
}
