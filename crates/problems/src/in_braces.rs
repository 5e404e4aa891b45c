//! A problem in Java, JavaScript or C++: HumanEvalPack's, MultiPL-E's, or a user's own.

use bugsmith_files::{Error, Record, deserialize_id};
use bugsmith_records::{Language, Problem, Tests};
use bugsmith_syntax::braces::{ItemKind, Table};
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
struct Fields {
    task_id: Option<Value>,
    /// MultiPL-E's word for that.
    name: Option<Value>,
    prompt: String,
    entry_point: Option<String>,
    /// MultiPL-E's problems have none, and nor have many of MBXP's.
    canonical_solution: Option<String>,
    buggy_solution: Option<Value>,
    test: Option<String>,
    /// MultiPL-E's word for that.
    tests: Option<Value>,
}

pub(crate) fn convert(
    record: &Record,
    language: Language,
    table: &Table,
) -> Result<Problem, Error> {
    let fields: Fields = record.parse()?;
    let missing = |field: &str| record.error(format!("missing field `{field}`"));
    let id = fields
        .task_id
        .or(fields.name)
        .ok_or_else(|| missing("task_id"))?;
    let task_id = deserialize_id(&id).map_err(|cause| record.error(cause))?;
    let code = match (fields.test, fields.tests) {
        (Some(code), _) | (None, Some(Value::String(code))) => code,
        (None, _) => return Err(missing("test")),
    };
    let canonical_solution = fields.canonical_solution.unwrap_or_default();

    let mut items = table.items_and_members(&fields.prompt).into_iter();
    let open_function = items.rfind(|item| item.kind == ItemKind::Definition && !item.is_closed);
    // HumanEvalPack has a few entry points that its code spells otherwise.
    let reference = format!("{}{canonical_solution}", fields.prompt);
    let entry_point = match (fields.entry_point, open_function) {
        (Some(named), Some(open)) if table.function(&reference, &named).is_none() => {
            open.name.to_owned()
        }
        (Some(named), _) => named,
        (None, open) => open.ok_or_else(|| missing("entry_point"))?.name.to_owned(),
    };
    if table.needs_main() && !table.tokens(&code).any(|token| token.text == "main") {
        return Err(record.error(format!(
            "its tests have no `main`, in which those of {} must start",
            language.title()
        )));
    }
    Ok(Problem {
        task_id,
        language,
        prompt: fields.prompt,
        canonical_solution,
        buggy_solution: fields
            .buggy_solution
            .and_then(|code| Some(code.as_str()?.to_owned())),
        tests: Tests::function(entry_point, code),
    })
}
