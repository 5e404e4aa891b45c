//! MBPP, full or sanitized, and MBPP+ in that form.
//!
//! A line has a statement in prose, a whole program and assertions. The statement becomes a
//! docstring above the program, and the assertions become the body of `check`.

use bugsmith_files::{Error, Record};
use bugsmith_records::{Language, Problem, Tests};
use bugsmith_syntax::{Source, TokenKind, tokens};
use serde::Deserialize;
use serde_json::Value;

use crate::docstring::docstring;
use crate::test_code::check_function;

#[derive(Deserialize)]
struct MbppTask {
    task_id: Value,
    /// The statement, in the full set.
    text: Option<String>,
    /// The statement, in the other sets.
    prompt: Option<String>,
    code: String,
    test_list: Vec<String>,
    test_setup_code: Option<String>,
    test_imports: Option<Vec<String>>,
    /// MBPP+'s longer tests, as a script.
    test: Option<String>,
}

pub(crate) fn convert(record: &Record) -> Result<Problem, Error> {
    let row: MbppTask = record.parse()?;
    let Some(statement) = row.text.as_ref().or(row.prompt.as_ref()) else {
        return Err(record.error("missing field `text`"));
    };
    let example = row.test_list.first().map_or("", |line| line.trim());
    if example.is_empty() {
        return Err(record.error("field `test_list` is empty"));
    }

    let code = with_unix_line_breaks(&row.code);
    let assertions = row.assertions();
    let Some(entry_point) = entry_point(&code, &assertions) else {
        return Err(record.error("`code` defines no function"));
    };

    // As in MBPP+, the first assertion goes with the statement, since nothing else tells the
    // function's name.
    let description = with_unix_line_breaks(&format!("{}\n{example}", statement.trim()));
    let script = SplitScript::new(&row.test_script(&assertions), entry_point);
    let check = check_function(&script.body.join("\n"), &code, entry_point);
    Ok(Problem {
        task_id: row.task_id(),
        language: Language::Python,
        prompt: docstring(&description),
        tests: Tests::function(entry_point.to_owned(), script.imports + &check),
        canonical_solution: code,
        buggy_solution: None,
    })
}

impl MbppTask {
    /// A number becomes an id such as `Mbpp/7`, however it is written. Other text stays as it is.
    fn task_id(&self) -> String {
        if let Value::String(id) = &self.task_id
            && id.parse::<u64>().is_err()
        {
            return id.clone();
        }
        let written = self.task_id.to_string();
        let number = written.trim_matches('"').trim_end_matches(".0");
        format!("Mbpp/{number}")
    }

    fn assertions(&self) -> String {
        let lines: Vec<&str> = self.test_list.iter().map(|line| line.trim()).collect();
        with_unix_line_breaks(&lines.join("\n"))
    }

    /// The imports, the set-up and the tests. MBPP+'s longer tests replace the `assertions`.
    fn test_script(&self, assertions: &str) -> String {
        let mut parts = Vec::new();
        for import in self.test_imports.as_deref().unwrap_or_default() {
            parts.push(import.as_str());
        }
        parts.push(self.test_setup_code.as_deref().unwrap_or_default());
        parts.push(self.test.as_deref().unwrap_or(assertions));
        with_unix_line_breaks(&parts.join("\n"))
    }
}

fn with_unix_line_breaks(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The function of `code` that the assertions name first, or else its last function.
fn entry_point<'a>(code: &'a str, assertions: &str) -> Option<&'a str> {
    let functions = Source::parse(code).function_names();
    for token in tokens(assertions) {
        if let Some(name) = functions.iter().find(|&&name| name == token.text) {
            return Some(name);
        }
    }
    functions.last().copied()
}

/// A test script, split into what stays at the top level and what moves into `check`.
#[derive(Default)]
struct SplitScript {
    imports: String,
    /// The other lines, indented, which call `candidate` in place of the entry point.
    body: Vec<String>,
    /// Whether the last line was a part of an import that goes on.
    is_in_import: bool,
}

impl SplitScript {
    /// This goes by tokens and not by lines, so that the inside of a string is left alone.
    fn new(script: &str, entry_point: &str) -> Self {
        let script = format!("{script}\n");
        let mut split = Self::default();
        let mut line = String::new();
        let mut previous = "";
        let mut previous_end = 0;
        let mut open_brackets = 0_usize;

        for token in tokens(&script) {
            let space_before = &script[previous_end..token.range.start];
            line.push_str(space_before);

            match token.text {
                "(" => open_brackets += 1,
                ")" => open_brackets = open_brackets.saturating_sub(1),
                _ => {}
            }

            let is_call = token.text == entry_point
                && previous != "."
                && script[token.range.end..].trim_start().starts_with('(');
            if token.kind == TokenKind::Newline {
                let goes_on = open_brackets > 0 || previous == "\\";
                split.add_line(&line, goes_on);
                line.clear();
            } else if is_call {
                line.push_str("candidate");
            } else {
                line.push_str(token.text);
            }

            previous = token.text;
            previous_end = token.range.end;
        }

        // A string that is never closed swallows the rest of the script. That rest is kept, so that
        // the tests fail to compile and are not cut short.
        if !line.is_empty() {
            split.body.push(line);
        }
        split
    }

    fn add_line(&mut self, line: &str, goes_on: bool) {
        if self.is_in_import || line.starts_with("import ") || line.starts_with("from ") {
            self.is_in_import = goes_on;
            self.imports.push_str(line);
            self.imports.push('\n');
        } else if !line.trim().is_empty() {
            self.body.push(format!("    {}", line.trim_end()));
        }
    }
}
