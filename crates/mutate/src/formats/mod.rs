//! Reads a problem set. Each line's format is told by its fields, and becomes HumanEval's.

mod evalplus;
mod mbpp;

use std::collections::HashMap;
use std::path::Path;

use bugsmith_records::{Error, FileDigest, Problem, Record, RecordReader};
use serde::Deserialize;
use serde::de::IgnoredAny;

/// Reads HumanEval, MBPP, their Plus versions or HumanEvalPack, and returns the problems with the hash of the file.
pub fn read_problems(path: &Path) -> Result<(Vec<Problem>, FileDigest), Error> {
    let mut reader = RecordReader::open(path)?;
    let mut lines = HashMap::new();
    let mut problems = Vec::new();
    for record in &mut reader {
        let record = record?;
        let problem = convert(&record)?;
        let required = [
            ("task_id", &problem.task_id),
            ("entry_point", &problem.entry_point),
            ("test", &problem.test),
        ];
        if let Some((name, _)) = required.iter().find(|(_, value)| value.trim().is_empty()) {
            return Err(record.error(format!("field `{name}` is empty")));
        }
        if let Some(first) = lines.insert(problem.task_id.clone(), record.line()) {
            return Err(record.error(format!(
                "repeated task_id {:?}, first seen on line {first}",
                problem.task_id
            )));
        }
        problems.push(problem);
    }
    Ok((problems, reader.digest()))
}

fn convert(record: &Record) -> Result<Problem, Error> {
    #[derive(Deserialize)]
    struct Shape {
        canonical_solution: Option<IgnoredAny>,
        code: Option<IgnoredAny>,
        test_list: Option<IgnoredAny>,
        base_input: Option<IgnoredAny>,
        declaration: Option<IgnoredAny>,
    }
    match record.parse()? {
        Shape {
            base_input: Some(_),
            ..
        } => evalplus::convert(record),
        Shape {
            canonical_solution: None,
            code,
            test_list,
            ..
        } if code.or(test_list).is_some() => mbpp::convert(record),
        Shape {
            declaration: Some(_),
            ..
        } => humanevalpack(record),
        _ => record.parse(),
    }
}

fn humanevalpack(record: &Record) -> Result<Problem, Error> {
    let mut problem: Problem = record.parse()?;
    if let Some(language @ ("CPP" | "Go" | "Java" | "JavaScript" | "Rust")) =
        problem.task_id.split('/').next()
    {
        return Err(record.error(format!(
            "this is HumanEvalPack's {language} file, and only its Python file can be used"
        )));
    }
    // Its tests end by calling `check`, which is the harness's part.
    if let Some(definitions) = problem
        .test
        .trim_end()
        .strip_suffix(&format!("\ncheck({})", problem.entry_point))
    {
        problem.test = definitions.to_owned();
    }
    Ok(problem)
}

/// A Python string literal. JSON's escapes, as serde writes them, are all Python's too.
fn literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Test code that defines `check` with `body`, which is indented already.
///
/// A solution may have a function of that name itself. It is put back before the body runs.
fn check_function(body: &str, solution: &str, entry_point: &str) -> String {
    if !bugsmith_syntax::Source::parse(solution)
        .bound_names()
        .contains("check")
    {
        return format!("def check(candidate):\n{body}\n");
    }
    let rebind = if entry_point == "check" {
        "    candidate = _solutions_check\n"
    } else {
        ""
    };
    format!(
        "_solutions_check = globals().get('check')\n\n\ndef check(candidate):\n    globals()['check'] = _solutions_check\n{rebind}{body}\n"
    )
}
