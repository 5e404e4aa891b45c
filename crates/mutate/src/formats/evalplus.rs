//! HumanEval+ and MBPP+ as EvalPlus releases them, with inputs but no outputs.
//!
//! The test that is written here carries a copy of the reference, and expects what that returns.

use bugsmith_records::{Error, Problem, Record};
use bugsmith_syntax::tokens;
use serde::Deserialize;

use super::test_code::check_function;

/// Most of this Python is copied into each test, so a change to it changes data sets.
const ORACLE: &str = include_str!("../../python/bugsmith_oracle.py");

#[derive(Deserialize)]
struct Row {
    #[serde(deserialize_with = "bugsmith_records::deserialize_id")]
    task_id: String,
    prompt: String,
    entry_point: String,
    canonical_solution: String,
    /// How far a float may be off.
    atol: Option<f64>,
    /// MBPP's own assertions.
    assertion: Option<String>,
}

pub(super) fn convert(record: &Record) -> Result<Problem, Error> {
    let row: Row = record.parse()?;
    let test = test_code(&row, &inputs(record)?);
    Ok(Problem {
        task_id: row.task_id,
        prompt: row.prompt,
        entry_point: row.entry_point,
        canonical_solution: row.canonical_solution,
        test,
    })
}

/// A JSON list that holds the record's lists of inputs. They are copied as they were written, since
/// they hold NaN and integers of any size.
fn inputs(record: &Record) -> Result<String, Error> {
    let fields = record.raw_fields()?;
    let mut lists = Vec::new();
    for name in ["base_input", "plus_input"] {
        if let Some(list) = fields.get(name)
            && list.starts_with('[')
        {
            lists.push(list.as_str());
        }
    }
    Ok(format!("[{}]", lists.join(", ")))
}

fn test_code(row: &Row, inputs: &str) -> String {
    let reference = format!("{}{}", row.prompt, row.canonical_solution);
    let check = check_function(&check_body(row), &reference, &row.entry_point);
    format!(
        "_REFERENCE = {}\n_INPUTS = {}\n\n\n{}\n\n{check}",
        string_literal(&reference),
        string_literal(inputs),
        oracle_functions(),
    )
}

fn check_body(row: &Row) -> String {
    let entry_point = &row.entry_point;
    let assertions = row.assertion.as_deref().unwrap_or_default();
    let examples = argument_lists(assertions, entry_point).join(", ");
    let name = string_literal(entry_point);
    let atol = row.atol.unwrap_or(0.0);
    // The statement's own example says whether order matters.
    let is_unordered = row.prompt.contains(&format!("assert set({entry_point}("));
    let unordered = if is_unordered { "True" } else { "False" };

    format!(
        "    examples = [{examples}]
    for inputs, expected in _cases(_REFERENCE, {name}, _INPUTS, examples):
        assert _agrees(candidate(*inputs), expected, {atol:?}, {unordered})"
    )
}

/// The oracle's file without its first lines. Those are there for the type checker, and would be
/// out of place after a program.
fn oracle_functions() -> &'static str {
    match ORACLE.split_once("\n\n\n") {
        Some((_header, functions)) => functions,
        None => ORACLE,
    }
}

/// A Python string literal. Each escape that serde writes for JSON means the same in Python.
fn string_literal(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The arguments of each call of `function` in `code`, as the source of a list.
fn argument_lists(code: &str, function: &str) -> Vec<String> {
    let mut lists = Vec::new();
    let mut previous = "";
    let mut arguments_start = 0;
    // The number of open brackets since a call began. It is zero outside a call.
    let mut depth = 0;
    for token in tokens(code) {
        if depth == 0 {
            if token.text == "(" && previous == function {
                arguments_start = token.range.end;
                depth = 1;
            }
        } else if token.text == "(" {
            depth += 1;
        } else if token.text == ")" {
            depth -= 1;
            if depth == 0 {
                lists.push(format!("[{}]", &code[arguments_start..token.range.start]));
            }
        }
        previous = token.text;
    }
    lists
}
