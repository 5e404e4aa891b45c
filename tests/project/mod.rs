//! `bugsmith build repo`, and the other commands on what it builds.

mod cheats;
mod commands;
mod errors;
mod leftovers;
mod real;
mod snapshot;
mod split;
mod traps;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{Exit, Scratch};

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/shop");
const CHECK_PATCHES: &str = include_str!("check_patches.py");

/// A module with one flip that its test catches.
const DOUBLE: &str = "def double(n):\n    result = n + n\n    return result\n";
const TEST_DOUBLE: &str = "from one import double\ndef test_double(): assert double(2) == 4\n";

/// A folder with a `project` of these files.
fn with_project(files: &[(&str, &str)]) -> Scratch {
    let scratch = Scratch::new();
    for (path, text) in files {
        scratch.write(&format!("project/{path}"), text);
    }
    scratch
}

/// A folder with a copy of the README's example as its `project`.
fn with_example() -> Scratch {
    let scratch = Scratch::new();
    scratch.run_program_ok("cp", &["-r", EXAMPLE, "project"]);
    scratch
}

/// The names of the functions that these rows are of.
fn functions<'a>(rows: impl IntoIterator<Item = &'a Value>) -> BTreeSet<&'a str> {
    let ids = rows.into_iter().map(|row| row["task_id"].as_str().unwrap());
    ids.map(|id| id.rsplit("::").next().unwrap()).collect()
}

/// Asserts that `git apply` and plain pytest bear out each row of `tasks.jsonl`.
#[track_caller]
fn check_patches(scratch: &Scratch, project: &str) {
    let arguments = ["-c", CHECK_PATCHES, project, "tasks.jsonl"];
    let checked = scratch.run_program("python3", &arguments);
    let rows = scratch.rows("tasks.jsonl").len();
    assert!(rows > 0);
    checked.expect(Exit::Done, &format!("{rows} rows hold"));
}
