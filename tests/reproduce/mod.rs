//! `bugsmith reproduce`.

mod example;
mod rank;
mod real;

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{Place, Run};

/// A path in the folder of `scripts/setup_java.sh`.
fn java(name: &str) -> String {
    let folder = std::env::var("BUGSMITH_JAVA").expect("set BUGSMITH_JAVA; see docs/reproduce.md");
    Path::new(&folder)
        .join(name)
        .canonicalize()
        .expect(name)
        .to_str()
        .unwrap()
        .to_owned()
}

fn classpath(name: &str) -> String {
    fs::read_to_string(java(&format!("{name}.classpath")))
        .unwrap()
        .trim()
        .to_owned()
}

fn samples(place: &Place) -> Vec<Value> {
    place.rows("out/runs.jsonl")[0]["samples"]
        .as_array()
        .unwrap()
        .clone()
}

/// With a copy of the example.
fn example() -> Place {
    let place = Place::new();
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../examples/durations/.");
    Run::of(place.program("cp").arg("-r").arg(example).arg(".")).expect(0, "");
    place
}
