//! A score of 0 is the model's only if the problem's reference passes here.

use serde_json::json;

use crate::support::{Exit, Scratch, problem};

const SCORE: &str = "score samples.jsonl --dataset problems.jsonl -k 1 --out scores";

/// A folder with one problem whose answer is 1, and one sample of it.
fn with_sample(reference: &str, completion: &str) -> Scratch {
    let scratch = Scratch::new();
    let one = problem("T/one", reference, "candidate(0) == 1");
    scratch.write_rows("problems.jsonl", &[one]);
    let sample = json!({"task_id": "T/one", "completion": completion});
    scratch.write_rows("samples.jsonl", &[sample]);
    scratch
}

const NEEDS_A_MODULE: &str = "    import no_such_module.part\n    return 1\n";

#[test]
fn a_module_that_the_reference_lacks_is_a_fault_of_the_machine() {
    let scratch = with_sample(NEEDS_A_MODULE, NEEDS_A_MODULE);

    scratch
        .run(SCORE)
        .expect(Exit::Fault, "T/one need the Python module `no_such_module`");

    assert!(!scratch.path("scores").exists());
}

#[test]
fn a_module_that_only_a_sample_lacks_is_warned_of() {
    let scratch = with_sample("    return 1\n", NEEDS_A_MODULE);

    scratch
        .run(SCORE)
        .expect(Exit::Done, "1 sample fails for want of a module");

    let summary = scratch.json("scores/summary.json");
    assert_eq!(summary["failing_references"], json!([]));
}

#[test]
fn any_other_failing_reference_is_listed_also_after_a_merge() {
    let scratch = with_sample("    return 1 / 0\n", "    return 2\n");
    let warning = "1 reference fails its own tests here";

    scratch.run(SCORE).expect(Exit::Done, warning);
    scratch.run_ok(&format!("{SCORE}0 --shard 0/2"));
    scratch.run_ok(&format!("{SCORE}1 --shard 1/2"));
    scratch
        .run("merge scores0 scores1 --out merged")
        .expect(Exit::Done, warning);

    let failure = json!({
        "task_id": "T/one", "verdict": "error", "message": "ZeroDivisionError: division by zero",
    });
    for folder in ["scores", "merged"] {
        let summary = scratch.json(&format!("{folder}/summary.json"));
        assert_eq!(summary["failing_references"], json!([failure]));
    }
}

#[test]
fn a_reference_is_not_run_where_a_sample_passes() {
    let scratch = with_sample(NEEDS_A_MODULE, "    return 1\n");

    assert_eq!(scratch.run_ok(SCORE).stderr, "");
}
