//! BigCodeBench, whose tests are `unittest` classes. Its "complete" prompt is the one that is used.

use bugsmith_files::{Error, Record};
use bugsmith_records::{Language, Problem, Tests};
use serde::Deserialize;

#[derive(Deserialize)]
struct BigCodeBenchTask {
    task_id: String,
    complete_prompt: String,
    canonical_solution: String,
    entry_point: String,
    test: String,
}

pub(crate) fn convert(record: &Record) -> Result<Problem, Error> {
    let row: BigCodeBenchTask = record.parse()?;
    Ok(Problem {
        task_id: row.task_id,
        language: Language::Python,
        prompt: row.complete_prompt,
        canonical_solution: row.canonical_solution,
        buggy_solution: None,
        tests: Tests::function(row.entry_point, row.test),
    })
}
