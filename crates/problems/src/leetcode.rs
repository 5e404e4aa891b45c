//! LeetCodeDataset, whose `prompt` has only imports and helpers, and whose solution is a class.
//!
//! The statement and the starter code follow those helpers as a docstring. So a `completion` is a
//! whole class, as it is for the set's own harness.

use bugsmith_files::{Error, Record};
use bugsmith_records::{Language, Problem, Tests};
use serde::Deserialize;

use crate::docstring::docstring;

#[derive(Deserialize)]
struct LeetCodeTask {
    task_id: String,
    prompt: String,
    problem_description: Option<String>,
    #[serde(default)]
    starter_code: String,
    completion: String,
    entry_point: String,
    test: String,
    meta: Option<Meta>,
}

/// Releases before 0.3.1 have the statement and the starter code here.
#[derive(Deserialize)]
struct Meta {
    question_title: Option<String>,
    lang_code: Option<String>,
}

pub(crate) fn convert(record: &Record) -> Result<Problem, Error> {
    let row: LeetCodeTask = record.parse()?;
    let (description, starter_code) = match (row.problem_description, row.meta) {
        (Some(description), _) => (description, row.starter_code),
        (
            None,
            Some(Meta {
                question_title: Some(title),
                lang_code,
            }),
        ) => (title, lang_code.unwrap_or_default()),
        (None, _) => {
            let cause = "is a row of LeetCodeDataset, but has its statement neither in \
                         `problem_description` nor in `meta.question_title`";
            return Err(record.error(cause));
        }
    };
    let statement = format!("{}\n\n{starter_code}", description.trim());
    Ok(Problem {
        task_id: row.task_id,
        language: Language::Python,
        prompt: format!(
            "{}\n\n{}",
            row.prompt.trim_end(),
            docstring(statement.trim_end())
        ),
        canonical_solution: row.completion,
        buggy_solution: None,
        tests: Tests::function(row.entry_point, row.test),
    })
}
