//! `bugsmith score`, and `bugsmith report` on its output.

mod chat;
mod details;
mod ids;
mod plus;
mod references;
mod report;
mod report_figures;
mod sample_files;
mod samples;
mod signals;
mod stream;
mod unanswered;

use std::fs::File;

use serde_json::{Value, json};

use crate::support::{Exit, Run, Scratch};

/// The answers of a stream to the lines of `samples.jsonl`.
fn stream_samples(scratch: &Scratch, dataset: &str) -> Vec<Value> {
    let mut command = scratch.bugsmith(&format!("score - --stream --dataset {dataset}"));
    command.stdin(File::open(scratch.path("samples.jsonl")).unwrap());
    let run = Run::of(&mut command).expect_exit(Exit::Done);
    scratch.write("answers.jsonl", run.stdout);
    scratch.rows("answers.jsonl")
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
