//! HumanEval+ and MBPP+ as EvalPlus releases them: inputs without outputs. The test carries the reference as its oracle.

use bugsmith_records::{Error, Problem, Record};
use bugsmith_syntax::tokens;
use serde::Deserialize;

use super::{check_function, literal};

const ORACLE: &str = include_str!("../../python/bugsmith_oracle.py");

#[derive(Deserialize)]
struct Row {
    task_id: String,
    prompt: String,
    entry_point: String,
    canonical_solution: String,
    atol: Option<f64>,
    /// MBPP's own assertions.
    assertion: Option<String>,
}

pub(super) fn convert(record: &Record) -> Result<Problem, Error> {
    let Row {
        task_id,
        prompt,
        entry_point,
        canonical_solution,
        atol,
        assertion,
    } = record.parse()?;
    // As written, since they hold NaN and integers of any size.
    let fields = record.raw_fields()?;
    let inputs: Vec<&str> = ["base_input", "plus_input"]
        .iter()
        .filter_map(|name| fields.get(*name))
        .map(String::as_str)
        .filter(|list| list.starts_with('['))
        .collect();
    let reference = format!("{prompt}{canonical_solution}");
    // The statement's own example says whether order matters.
    let is_unordered = prompt.contains(&format!("assert set({entry_point}("));
    let body = format!(
        "    examples = [{examples}]
    for inputs, expected in _cases(_REFERENCE, {name}, _INPUTS, examples):
        assert _agrees(candidate(*inputs), expected, {atol:?}, {unordered})",
        examples = arguments(assertion.as_deref().unwrap_or_default(), &entry_point).join(", "),
        name = literal(&entry_point),
        atol = atol.unwrap_or(0.0),
        unordered = if is_unordered { "True" } else { "False" },
    );
    // Its first lines are there for the type checker, and would be out of place after a program.
    let helpers = ORACLE
        .split_once("\n\n\n")
        .map_or(ORACLE, |(_, helpers)| helpers);
    let (reference_literal, inputs) = (
        literal(&reference),
        literal(&format!("[{}]", inputs.join(", "))),
    );
    let test = format!(
        "_REFERENCE = {reference_literal}\n_INPUTS = {inputs}\n\n\n{helpers}\n\n{}",
        check_function(&body, &reference, &entry_point)
    );
    Ok(Problem {
        task_id,
        prompt,
        entry_point,
        canonical_solution,
        test,
    })
}

/// The arguments of each call of `function` in `code`, as the source of a list.
fn arguments(code: &str, function: &str) -> Vec<String> {
    let (mut lists, mut previous, mut open) = (Vec::new(), "", None);
    for token in tokens(code) {
        open = match (open, token.text) {
            (None, "(") if previous == function => Some((token.range.end, 0)),
            (Some((start, 0)), ")") => {
                lists.push(format!("[{}]", &code[start..token.range.start]));
                None
            }
            (Some((start, depth)), "(") => Some((start, depth + 1)),
            (Some((start, depth)), ")") => Some((start, depth - 1)),
            (open, _) => open,
        };
        previous = token.text;
    }
    lists
}
