//! A score of 0 is the model's only if the problem's reference passes here.

use serde_json::json;

use super::{stream_samples, with_samples};
use crate::support::{Exit, Run, Scratch, problem};

const SCORE: &str = "score samples.jsonl --dataset problems.jsonl -k 1 --out scores";

const NEEDS_A_MODULE: &str = "    import no_such_module.part\n    return 1\n";

#[test]
fn a_module_that_the_reference_lacks_is_a_fault_of_the_machine() {
    let scratch = with_samples(NEEDS_A_MODULE, &[NEEDS_A_MODULE]);

    scratch
        .run(SCORE)
        .expect(Exit::Fault, "T/one need the Python module `no_such_module`");

    assert!(!scratch.path("scores").exists());
}

#[test]
fn a_module_that_only_a_sample_lacks_is_warned_of() {
    let scratch = with_samples("    return 1\n", &[NEEDS_A_MODULE]);

    scratch
        .run(SCORE)
        .expect(Exit::Done, "1 sample fails for want of a module");

    let summary = scratch.json("scores/summary.json");
    assert_eq!(summary["failing_references"], json!([]));
}

#[test]
fn any_other_failing_reference_is_listed_also_after_a_merge() {
    let scratch = with_samples("    return 1 / 0\n", &["    return 2\n"]);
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

/// Scores a model that solves `T/one`, and answers `T/broken`, whose reference fails, with
/// `answer`.
fn score_model(scratch: &Scratch, model: &str, answer: &str) -> Run {
    let problems = [
        problem("T/one", "    return 1\n", "candidate(0) == 1"),
        problem("T/broken", "    return 1 / 0\n", "candidate(0) == 1"),
    ];
    scratch.write_rows("problems.jsonl", &problems);
    let samples = [
        json!({"task_id": "T/one", "model": model, "completion": "    return +1"}),
        json!({"task_id": "T/broken", "model": model, "completion": answer}),
    ];
    scratch.write_rows("samples.jsonl", &samples);
    scratch.run(&format!("{SCORE}-{model}"))
}

#[test]
fn a_problem_whose_reference_fails_is_left_out_for_every_model_alike() {
    let scratch = Scratch::new();

    for (model, answer) in [("right", "    return 1"), ("wrong", "    return 2")] {
        score_model(&scratch, model, answer)
            .expect(Exit::Done, "left out: 1 unscorable problem")
            .expect(Exit::Done, "T/broken (error: ZeroDivisionError");

        let group = &scratch.json(&format!("scores-{model}/summary.json"))["groups"][0];
        assert_eq!(group["pass_at_k"]["1"], 1.0);
        assert_eq!(group["problems"], 1);
        assert_eq!(group["unscorable"], 1);
    }
}

#[test]
fn a_report_leaves_out_what_is_unscorable_in_any_of_its_folders() {
    let scratch = Scratch::new();
    score_model(&scratch, "here", "    return 2").expect_exit(Exit::Done);
    score_model(&scratch, "there", "    return 2").expect_exit(Exit::Done);
    // On another machine the reference passed.
    let mut tallies = scratch.rows("scores-there/scores.jsonl");
    for tally in &mut tallies {
        tally.as_object_mut().unwrap().remove("failing_reference");
    }
    scratch.write_rows("scores-there/scores.jsonl", &tallies);

    let alone = scratch.run_ok("report scores-there --out report");
    let together = scratch.run_ok("report scores-here scores-there --out report");

    assert!(alone.stdout.contains("50.0"), "{}", alone.stdout);
    assert!(!together.stdout.contains("50.0"), "{}", together.stdout);
}

#[test]
fn in_a_stream_an_unscorable_problem_is_an_error_line() {
    let scratch = Scratch::new();
    score_model(&scratch, "right", "    return 1").expect_exit(Exit::Done);

    let answers = stream_samples(&scratch, "problems.jsonl");

    assert_eq!(answers[0]["passed"], true);
    let error = "T/broken is unscorable: its reference fails its own tests here \
                 (error: ZeroDivisionError: division by zero)";
    assert_eq!(
        answers[1],
        json!({"error": error, "line": 2, "unscorable": true})
    );
}

#[test]
fn a_problem_without_a_solution_is_scored_by_its_tests_alone() {
    for placeholder in ["", "    pass\n"] {
        let scratch = with_samples(placeholder, &["    return 2\n"]);

        scratch.run(SCORE).expect(Exit::Done, " 0.0%");
    }
}
