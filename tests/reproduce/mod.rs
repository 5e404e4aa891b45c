//! `bugsmith reproduce`. The tests that need a JDK use what `scripts/setup_java.sh` installs.

mod example;
mod rank;
mod real;

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::Scratch;

const EXAMPLE_FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/durations/.");

/// A folder with a copy of the example: `project`, `report.md` and `samples.jsonl`.
fn with_example() -> Scratch {
    let scratch = Scratch::new();
    scratch.run_program_ok("cp", &["-r", EXAMPLE_FOLDER, "."]);
    scratch
}

/// The absolute path of something that `scripts/setup_java.sh` installed.
fn java_path(name: &str) -> String {
    let folder = std::env::var("BUGSMITH_JAVA").expect("set BUGSMITH_JAVA; see docs/reproduce.md");
    let path = Path::new(&folder).join(name).canonicalize().expect(name);
    path.to_str().unwrap().to_owned()
}

/// The class path of an installed set of libraries, such as `junit4`.
fn classpath(libraries: &str) -> String {
    let text = fs::read_to_string(java_path(&format!("{libraries}.classpath"))).unwrap();
    text.trim().to_owned()
}

/// The samples, with their outcomes, of the run that was written to `out`.
fn judged_samples(scratch: &Scratch) -> Vec<Value> {
    let run = &scratch.rows("out/runs.jsonl")[0];
    run["samples"].as_array().unwrap().clone()
}
