//! HumanEvalPack, which has HumanEval's fields and a file for each of six languages.

use bugsmith_records::{Error, Problem, Record};

/// How the task ids start in the files that are not Python's.
const OTHER_LANGUAGES: [&str; 5] = ["CPP", "Go", "Java", "JavaScript", "Rust"];

pub(super) fn convert(record: &Record) -> Result<Problem, Error> {
    let mut problem: Problem = record.parse()?;

    let language = problem.task_id.split('/').next().unwrap_or_default();
    if OTHER_LANGUAGES.contains(&language) {
        return Err(record.error(format!(
            "this is HumanEvalPack's {language} file, and only its Python file can be used"
        )));
    }

    // Its tests end by calling `check`, which the sandbox does itself.
    let final_call = format!("\ncheck({})", problem.entry_point);
    if let Some(definitions) = problem.test.trim_end().strip_suffix(&final_call) {
        problem.test = definitions.to_owned();
    }
    Ok(problem)
}
