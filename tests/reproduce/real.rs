//! `bugsmith reproduce run` on real bugs with recorded samples, and against a real model.

use serde_json::Value;

use super::{classpath, java_path, judged_samples, with_example};
use crate::support::llama_server::{Capacity, LlamaServer};
use crate::support::{Scratch, column, reference_file, reference_rows};

/// The name of the recorded run whose samples are StarCoder's.
const RUN: &str = "debian-starcoder";

/// A bug that `scripts/setup_java.sh` installs, and the libraries that its project needs.
struct Bug {
    id: &'static str,
    libraries: &'static str,
}

const GSON: Bug = Bug {
    id: "google_gson-2134",
    libraries: "junit4",
};

const JSOUP: Bug = Bug {
    id: "jhy_jsoup-1763",
    libraries: "jsoup",
};

/// Runs the recorded samples for a bug into `out`, and returns them as they were recorded.
fn replay(scratch: &Scratch, bug: &Bug, options: &str) -> Vec<Value> {
    let run = reference_rows("libro/runs.jsonl.gz")
        .into_iter()
        .find(|row| row["run"] == RUN && row["bug_id"] == bug.id)
        .unwrap();
    scratch.write("samples.jsonl", run.to_string());

    let report = reference_rows("libro/reports.jsonl.gz")
        .into_iter()
        .find(|row| row["bug_id"] == bug.id)
        .unwrap();
    scratch.write("report.json", report.to_string());

    let tree = java_path(bug.id);
    let classpath = classpath(bug.libraries);
    scratch.run_ok(&format!(
        "reproduce run --report report.json --samples samples.jsonl \
         --project {tree}/buggy --fixed {tree}/fixed \
         --classpath {classpath} --out out {options}"
    ));
    run["samples"].as_array().unwrap().clone()
}

#[test]
#[ignore = "needs a JDK and the reference data"]
fn the_original_gives_the_recorded_hosts_outcomes_and_order() {
    let scratch = Scratch::new();

    let recorded = replay(&scratch, &GSON, "--original");

    for (ours, theirs) in judged_samples(&scratch).iter().zip(&recorded) {
        for field in [
            "n",
            "host",
            "added_imports",
            "buggy",
            "fixed",
            "failure_message",
        ] {
            assert_eq!(ours[field], theirs[field], "{ours}");
        }
    }

    let expected = scratch.json(&reference_file("libro/expected.json"));
    assert_eq!(
        scratch.json("out/ranking.jsonl")["order"],
        expected[RUN]["bugs"][GSON.id]["order"]
    );
}

/// The recorded outcomes are no guide here: they fit a tree that lacks one more line than the fix
/// added.
#[test]
#[ignore = "needs a JDK and the reference data"]
fn a_junit_5_bug_is_reproduced_though_its_test_suite_does_not_compile() {
    let scratch = Scratch::new();

    let recorded = replay(&scratch, &JSOUP, "");

    let samples = judged_samples(&scratch);
    assert_eq!(column(&samples, "host"), column(&recorded, "host"));
    let ranking = scratch.json("out/ranking.jsonl");
    assert_eq!(ranking["selected"], true, "{ranking}");
    assert!(ranking["first_brt_rank"].is_u64(), "{ranking}");
}

#[test]
#[ignore = "needs a JDK and the reference data"]
fn with_repairs_more_compile_and_a_reproducing_test_is_first() {
    let scratch = Scratch::new();

    let recorded = replay(&scratch, &GSON, "");

    assert_eq!(scratch.json("out/ranking.jsonl")["first_brt_rank"], 1);
    let mut changed_outcomes = 0;
    for (ours, theirs) in judged_samples(&scratch).iter().zip(&recorded) {
        if ours["buggy"] != theirs["buggy"] {
            assert_eq!(theirs["buggy"], "compile_error");
            changed_outcomes += 1;
        }
    }
    assert_eq!(changed_outcomes, 5);
}

#[test]
#[ignore = "needs a JDK and llama.cpp"]
fn a_real_models_candidates_all_get_an_outcome() {
    let scratch = with_example();
    let capacity = Capacity {
        context_tokens: 1024,
        slots: 1,
    };
    let server = LlamaServer::start(&scratch, capacity);

    let run = scratch.run_ok(&format!(
        "reproduce run --report report.md --project project --classpath {} --out out \
         --endpoint {} --model small -n 4 --max-tokens 96",
        classpath("junit4"),
        server.endpoint()
    ));

    let samples = judged_samples(&scratch);
    assert_eq!(samples.len(), 4, "{}", run.stdout);
    // So small a model seldom writes a good test, but the prompt must lead it to write Java.
    let has_java = samples.iter().any(|sample| sample["buggy"] != "unparsed");
    assert!(has_java, "{}", run.stdout);
}
