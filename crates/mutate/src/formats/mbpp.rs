//! MBPP, full or sanitized, and MBPP+ in that form: a statement in prose, a whole program, and assertions.

use bugsmith_records::{Error, Problem, Record};
use bugsmith_syntax::{Source, TokenKind, tokens};
use serde::Deserialize;
use serde_json::Value;

use super::check_function;

#[derive(Deserialize)]
struct Row {
    task_id: Value,
    text: Option<String>,
    prompt: Option<String>,
    code: String,
    test_list: Vec<String>,
    test_setup_code: Option<String>,
    test_imports: Option<Vec<String>>,
    /// MBPP+'s longer tests, as a script.
    test: Option<String>,
}

pub(super) fn convert(record: &Record) -> Result<Problem, Error> {
    let row: Row = record.parse()?;
    let unix = |text: &str| text.replace("\r\n", "\n").replace('\r', "\n");
    let (code, asserts) = (
        unix(&row.code),
        unix(
            &row.test_list
                .iter()
                .map(|line| line.trim())
                .collect::<Vec<_>>()
                .join("\n"),
        ),
    );
    let statement = row
        .text
        .or(row.prompt)
        .ok_or_else(|| record.error("missing field `text`"))?;
    let example = row
        .test_list
        .first()
        .filter(|line| !line.trim().is_empty())
        .ok_or_else(|| record.error("field `test_list` is empty"))?;
    let entry_point =
        entry_point(&code, &asserts).ok_or_else(|| record.error("`code` defines no function"))?;

    let mut script = row.test_imports.unwrap_or_default();
    script.extend([
        row.test_setup_code.unwrap_or_default(),
        row.test.unwrap_or(asserts),
    ]);
    let (imports, body) = as_function_body(&unix(&script.join("\n")), entry_point);
    Ok(Problem {
        task_id: match &row.task_id {
            Value::String(id) if id.parse::<u64>().is_err() => id.clone(),
            number => format!(
                "Mbpp/{}",
                number.to_string().trim_matches('"').trim_end_matches(".0")
            ),
        },
        // As in MBPP+, the first assertion goes with the statement: nothing else tells the function's name.
        prompt: docstring(&unix(&format!("{}\n{}", statement.trim(), example.trim()))),
        test: imports + &check_function(&body, &code, entry_point),
        entry_point: entry_point.to_owned(),
        canonical_solution: code.clone(),
    })
}

/// The function that the tests call first, or else the last one.
fn entry_point<'a>(code: &'a str, asserts: &str) -> Option<&'a str> {
    let functions = Source::parse(code).function_names();
    tokens(asserts)
        .find_map(|token| functions.iter().find(|&&name| name == token.text))
        .or(functions.last())
        .copied()
}

fn docstring(text: &str) -> String {
    match text.contains('\\') {
        true if !text.contains("\"\"\"") => format!("r\"\"\"\n{text}\n\"\"\"\n"),
        _ => format!(
            "\"\"\"\n{}\n\"\"\"\n",
            text.replace('\\', "\\\\").replace("\"\"\"", "\\\"\\\"\\\"")
        ),
    }
}

/// Splits a script into its imports and the rest, indented, with `candidate` called in place of the entry point.
fn as_function_body(script: &str, entry_point: &str) -> (String, String) {
    let script = format!("{script}\n");
    let (mut imports, mut lines, mut line, mut copied) =
        (String::new(), Vec::new(), String::new(), 0);
    let mut previous = "";
    // By tokens, so that the inside of a string is left alone.
    for token in tokens(&script) {
        line.push_str(&script[copied..token.range.start]);
        copied = token.range.end;
        let is_call = token.text == entry_point
            && previous != "."
            && script[copied..].trim_start().starts_with('(');
        previous = token.text;
        match token.kind {
            TokenKind::Newline if line.starts_with("import ") || line.starts_with("from ") => {
                imports += &(std::mem::take(&mut line) + "\n")
            }
            TokenKind::Newline => lines.extend(
                Some(format!("    {}", std::mem::take(&mut line).trim_end()))
                    .filter(|line| !line.trim().is_empty()),
            ),
            _ => line.push_str(if is_call { "candidate" } else { token.text }),
        }
    }
    // What a string that is never closed has swallowed, so that the tests fail to compile and are not cut short.
    lines.extend(Some(line).filter(|line| !line.is_empty()));
    (imports, lines.join("\n"))
}
