//! `score` and `report`.

mod report;
mod samples;

use serde_json::{Value, json};

use crate::support::Place;

fn built() -> Place {
    let place = Place::with_problems();
    place.ok("build humaneval --input problems.jsonl --out set");
    place
}

/// For each instance and mode, a sample whose completion is the reference's suffix.
fn suffix_samples(place: &Place, set: &str) -> Vec<Value> {
    let sample = |row: &Value, mode| json!({"instance_id": row["instance_id"], "mode": mode, "method": "naive", "model": "<m>", "completion": row["suffix"]});
    place
        .rows(&format!("{set}/evidence.jsonl"))
        .iter()
        .flat_map(|row| [sample(row, "buggy"), sample(row, "clean")])
        .collect()
}
