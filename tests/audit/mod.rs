//! `verify`, `diff` and `export`.

mod diff;
mod export;
mod verify;

use serde_json::Value;

use crate::support::{Place, Run};

fn built() -> Place {
    let place = Place::with_problems();
    place.ok("build humaneval --input problems.jsonl --out set");
    place
}

fn json_of(run: Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap()
}
