//! The repair task, from its builds to its report.

mod builds;
mod commands;
mod measures;
mod real;
mod sampling;

use serde_json::{Value, json};

use crate::support::{Scratch, column};

const TUTORIAL_PROBLEMS: &str = include_str!("../../examples/tutorial/problems.jsonl");
const BUILD: &str = "build humaneval --input problems.jsonl --task repair";

/// The program of the manual's worked example, with its two bugs.
const BUGGY: &str = "\
def count_passes(marks, needed):
    \"\"\"Count the marks that are at least `needed`.\"\"\"
    count = 0
    for mark in marks:
        if mark < needed:
            count -= 1
    return count";

fn with_both_mended(program: &str) -> String {
    program.replace(" < ", " >= ").replace("-=", "+=")
}

/// A folder whose `set` has the tutorial's problems with one and with two bugs.
fn with_set() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("problems.jsonl", TUTORIAL_PROBLEMS);
    scratch.run_ok(&format!("{BUILD} --bugs-per-program 1,2 --out set"));
    scratch
}

/// The id of the row of `set` that has this buggy program.
fn id_of(scratch: &Scratch, buggy: &str) -> String {
    let mut rows = scratch.rows("set/instances.jsonl");
    rows.retain(|row| row["buggy_prompt"] == buggy);
    column(&rows, "instance_id").remove(0).to_owned()
}

/// Scores each of `texts` as this `field` of a sample of the row `id`, and gives the results.
fn score(scratch: &Scratch, id: &str, field: &str, texts: &[impl AsRef<str>]) -> Vec<Value> {
    let sample = |text: &str| json!({"instance_id": id, "mode": "buggy", field: text});
    let samples = Vec::from_iter(texts.iter().map(|text| sample(text.as_ref())));
    scratch.write_rows("samples.jsonl", &samples);
    scratch.run_ok("score samples.jsonl --dataset set -k 1 --out scores");
    scratch.rows("scores/results.jsonl")
}

/// A result's verdict, precision and recall, as in `pass 0.40 1.00`.
fn grade(result: &Value) -> String {
    let [precision, recall] =
        ["edit_precision", "bug_recall"].map(|it| result[it].as_f64().unwrap());
    format!(
        "{} {precision:.2} {recall:.2}",
        result["verdict"].as_str().unwrap()
    )
}

fn grades(results: &[Value]) -> Vec<String> {
    results.iter().map(grade).collect()
}

/// Asserts that each row of `set` is mended by its clean program, and not by its buggy one.
#[track_caller]
fn assert_rows_score_as_built(scratch: &Scratch) {
    let mut samples = Vec::new();
    for row in scratch.rows("set/instances.jsonl") {
        for field in ["clean_prompt", "buggy_prompt"] {
            samples.push(json!({"instance_id": row["instance_id"], "solution": row[field]}));
        }
    }
    assert!(!samples.is_empty());
    scratch.write_rows("samples.jsonl", &samples);
    scratch.run_ok("score samples.jsonl --dataset set -k 1 --out scores");
    for pair in scratch.rows("scores/results.jsonl").chunks(2) {
        assert_eq!(grade(&pair[0]), "pass 1.00 1.00");
        assert!(grade(&pair[1]).ends_with(" 0.00 0.00") && pair[1]["passed"] == false);
    }
}
