//! HumanEval+ and MBPP+ as EvalPlus releases them, with inputs but no outputs.
//!
//! The test that is written here carries a copy of the reference, and expects what that returns.

use bugsmith_files::{Error, Record};
use bugsmith_records::{Language, Problem, TestCode, Tests};
use bugsmith_syntax::{string_literal, tokens};
use serde::Deserialize;

use crate::comparison::comparison;
use crate::test_code::{check_function, without_header};

/// Most of this Python is copied into each test, so a change to it changes data sets.
const ORACLE: &str = include_str!("../python/bugsmith_oracle.py");

/// The tolerance of a problem that names none.
const DEFAULT_TOLERANCE: f64 = 1e-6;

/// How the line starts that holds the inputs, as a string of JSON.
pub(crate) const INPUTS_ASSIGNMENT: &str = "_INPUTS = ";

const CHECK_BODY: &str = "    for inputs, expected in _cases():
        assert _agrees(candidate(*inputs), expected, *inputs)";

#[derive(Deserialize)]
struct PlusTask {
    #[serde(deserialize_with = "bugsmith_files::deserialize_id")]
    task_id: String,
    prompt: String,
    entry_point: String,
    canonical_solution: String,
    /// How far a float may be off.
    atol: Option<f64>,
    /// MBPP's own assertions.
    assertion: Option<String>,
}

pub(crate) fn convert(record: &Record) -> Result<Problem, Error> {
    let row: PlusTask = record.parse()?;
    let code = test_code(&row, &inputs(record)?);
    Ok(Problem {
        task_id: row.task_id,
        language: Language::Python,
        prompt: row.prompt,
        canonical_solution: row.canonical_solution,
        buggy_solution: None,
        tests: Tests::Oracle(TestCode {
            entry_point: row.entry_point,
            code,
        }),
    })
}

/// A JSON list of the record's base inputs and plus inputs. They are copied as they were written,
/// since they hold NaN and integers of any size.
fn inputs(record: &Record) -> Result<String, Error> {
    let fields = record.raw_fields()?;
    let mut lists = Vec::new();
    for name in ["base_input", "plus_input"] {
        match fields.get(name) {
            Some(list) if list.starts_with('[') => lists.push(list.as_str()),
            Some(_) | None => lists.push("[]"),
        }
    }
    Ok(format!("[{}]", lists.join(", ")))
}

fn test_code(row: &PlusTask, inputs: &str) -> String {
    let name = &row.entry_point;
    let reference = format!("{}{}", row.prompt, row.canonical_solution);
    let assertions = row.assertion.as_deref().unwrap_or_default();
    let examples = format!("[{}]", argument_lists(assertions, name).join(", "));
    let tolerance = row.atol.filter(|&atol| atol > 0.0);
    let comparison = comparison(&row.task_id, name, &row.prompt, assertions);

    let mut code = format!("_REFERENCE = {}\n", string_literal(&reference));
    code += &format!("_NAME = {}\n", string_literal(name));
    code += &format!("{INPUTS_ASSIGNMENT}{}\n", string_literal(inputs));
    code += &format!("_EXAMPLES = {}\n", string_literal(&examples));
    code += &format!(
        "_TOLERANCE = {:?}\n",
        tolerance.unwrap_or(DEFAULT_TOLERANCE)
    );
    code += without_header(ORACLE);
    code += &format!("\n\n_agrees = {comparison}\n\n\n");
    code + &check_function(CHECK_BODY, &reference, name)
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
