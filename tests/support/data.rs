//! Making rows, looking into them, and finding the reference data.

use std::collections::BTreeSet;
use std::path::Path;

use bugsmith_files::RecordReader;
use serde_json::{Value, json};

/// The folder of small inputs that stand for whole kinds of fault.
pub(crate) const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases");

/// A problem in HumanEval's form, whose function is `f(n)` and whose test is one assertion.
pub(crate) fn problem(task_id: &str, solution: &str, assertion: &str) -> Value {
    json!({
        "task_id": task_id,
        "prompt": "def f(n):\n    \"\"\"Do it.\"\"\"\n",
        "entry_point": "f",
        "canonical_solution": solution,
        "test": format!("def check(candidate):\n    assert {assertion}\n"),
    })
}

/// The rows of a text in JSON Lines.
pub(crate) fn parse_rows(text: &str) -> Vec<Value> {
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// One field of each row, as text.
pub(crate) fn column<'a>(rows: &'a [Value], field: &str) -> Vec<&'a str> {
    rows.iter()
        .map(|row| row[field].as_str().unwrap())
        .collect()
}

/// How many different texts the rows have in one field.
pub(crate) fn count_distinct(rows: &[Value], field: &str) -> usize {
    BTreeSet::from_iter(column(rows, field)).len()
}

/// The absolute path of a file of the reference data.
pub(crate) fn reference_file(name: &str) -> String {
    let folder = std::env::var("BUGSMITH_REFERENCE_DATA")
        .expect("set BUGSMITH_REFERENCE_DATA; see docs/development.md");
    let path = Path::new(&folder).join(name).canonicalize().expect(name);
    path.to_str().unwrap().to_owned()
}

/// The rows of a JSONL file of the reference data, which may be compressed.
pub(crate) fn reference_rows(name: &str) -> Vec<Value> {
    read_records(reference_file(name).as_ref())
}

/// The rows of a file in any format that bugsmith reads.
pub(crate) fn read_records(path: &Path) -> Vec<Value> {
    let reader = RecordReader::open(path).unwrap();
    reader
        .map(|record| record.unwrap().parse().unwrap())
        .collect()
}
