//! `bugsmith build repo`, and the other commands on what it builds.

mod cases;
mod cheats;
mod commands;
mod confinement;
mod errors;
mod killers;
mod leftovers;
mod overview;
mod real;
mod siblings;
mod snapshot;
mod split;
mod swe_smith;
mod traps;

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::{CASES, Exit, Scratch};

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

/// A folder with a copy of one of `cases/projects` as its `project`.
fn with_case(name: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.run_program_ok(
        "cp",
        &["-r", &format!("{CASES}/projects/{name}"), "project"],
    );
    scratch
}

/// The newest CPython, with the plugins and packages of `.ci/requirements-newest.txt`.
fn newest_python() -> String {
    std::env::var("BUGSMITH_NEWEST_PYTHON").unwrap()
}

/// Makes `env`, an environment of this `python` that has nothing but our pytest. Returns the folder
/// for its packages.
fn with_environment(scratch: &Scratch, python: &str) -> String {
    scratch.run_program_ok(python, &["-m", "venv", "--without-pip", "env"]);
    let script = "import pathlib, pytest, shutil\n\
                  [folder] = pathlib.Path('env').glob('lib/*/site-packages')\n\
                  ours = pathlib.Path(pytest.__file__).parent.parent\n\
                  for name in 'pytest _pytest pluggy iniconfig packaging pygments'.split():\n  \
                  shutil.copytree(ours / name, folder / name)\n\
                  shutil.copy(ours / 'py.py', folder); print(folder)";
    let made = scratch.run_program_ok("python3", &["-c", script]);
    made.stdout.trim().to_owned()
}

/// Each test that `set` has set aside, as `id kind: cause`.
fn set_aside(scratch: &Scratch) -> Vec<String> {
    let mut tests = Vec::new();
    for row in scratch.rows("set/suite.jsonl") {
        if let [Some(test), Some(kind), Some(cause)] =
            ["test", "set_aside", "cause"].map(|field| row[field].as_str())
        {
            tests.push(format!("{test} {kind}: {cause}"));
        }
    }
    tests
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
