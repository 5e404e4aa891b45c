//! LeetCodeDataset, whose `prompt` has only imports and helpers, and whose solution is a class.
//!
//! The statement and the starter code follow those helpers as a docstring. So a `completion` is a
//! whole class, as it is for the set's own harness.

use bugsmith_records::{Error, Problem, Record};
use serde::Deserialize;

use super::docstring::docstring;

#[derive(Deserialize)]
struct Row {
    task_id: String,
    prompt: String,
    problem_description: String,
    #[serde(default)]
    starter_code: String,
    completion: String,
    entry_point: String,
    test: String,
}

pub(super) fn convert(record: &Record) -> Result<Problem, Error> {
    let row: Row = record.parse()?;
    let statement = format!("{}\n\n{}", row.problem_description.trim(), row.starter_code);
    Ok(Problem {
        task_id: row.task_id,
        prompt: format!(
            "{}\n\n{}",
            row.prompt.trim_end(),
            docstring(statement.trim_end())
        ),
        entry_point: row.entry_point,
        canonical_solution: row.completion,
        test: row.test,
    })
}
