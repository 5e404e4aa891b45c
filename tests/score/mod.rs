//! `bugsmith score`, and `bugsmith report` on its output.

mod chat;
mod cheats;
mod details;
mod ids;
mod plus;
mod references;
mod report;
mod report_figures;
mod report_intervals;
mod sample_files;
mod samples;
mod signals;
mod stream;
mod unanswered;

use std::fs::File;

use serde_json::{Value, json};

use crate::support::{Exit, Run, Scratch, parse_rows};

/// Runs bugsmith with `samples.jsonl` as its standard input.
fn run_on_samples(scratch: &Scratch, arguments: &str) -> Run {
    let samples = File::open(scratch.path("samples.jsonl")).unwrap();
    Run::of(scratch.bugsmith(arguments).stdin(samples))
}

/// The answers of a stream to the lines of `samples.jsonl`.
fn stream_samples(scratch: &Scratch, dataset: &str) -> Vec<Value> {
    let run = run_on_samples(scratch, &format!("score - --stream --dataset {dataset}"));
    parse_rows(&run.expect_exit(Exit::Done).stdout)
}

/// A folder with the problem `T/one`, whose answer is 1, and a sample for each completion.
fn with_samples(reference: &str, completions: &[&str]) -> Scratch {
    let scratch = Scratch::of_problem("T/one", reference, "candidate(0) == 1");
    let mut samples = Vec::new();
    for completion in completions {
        samples.push(json!({"task_id": "T/one", "completion": completion}));
    }
    scratch.write_rows("samples.jsonl", &samples);
    scratch
}

/// For each instance of `set` and each mode, a sample whose completion is the reference's suffix.
fn suffix_samples(scratch: &Scratch, set: &str) -> Vec<Value> {
    let mut samples = Vec::new();
    for evidence in scratch.rows(&format!("{set}/evidence.jsonl")) {
        for mode in ["buggy", "clean"] {
            samples.push(json!({
                "instance_id": evidence["instance_id"],
                "mode": mode,
                "method": "naive",
                // A report's page must escape this name.
                "model": "<m>",
                "completion": evidence["suffix"],
            }));
        }
    }
    samples
}

/// A sample of the first instance of [`Scratch::with_mutants`].
fn sample_of_first_instance(mode: &str, completion: &str) -> Value {
    json!({"instance_id": "buggyT/sum/122a11cb-619b745bbc93", "mode": mode, "completion": completion})
}
