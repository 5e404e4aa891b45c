//! What a model never answered is not its failure, and every score says what it rests on.

use serde_json::{Value, json};

use super::{sample_of_first_instance, stream_samples};
use crate::support::{Exit, Scratch};

const SCORE: &str = "score samples.jsonl --dataset set --out scores";
const RIGHT: &str = "\n    return total";

fn ended_by(finish_reason: &str, completion: &str) -> Value {
    let mut sample = sample_of_first_instance("clean", completion);
    sample["finish_reason"] = json!(finish_reason);
    sample
}

#[test]
fn unanswered_samples_are_left_out_and_the_others_are_counted() {
    let scratch = Scratch::with_mutants();
    let mut too_long = sample_of_first_instance("clean", "");
    too_long["error"] = json!("the prompt is too long");
    let mut right = ended_by("stop", RIGHT);
    right["not_applied"] = json!(["top_k"]);
    let samples = [
        ended_by("filtered", ""),
        ended_by("content_filter", "\n    ret"),
        too_long,
        right,
        ended_by("length", RIGHT),
        ended_by("context", "\n    return ("),
        ended_by("refused", ""),
    ];
    scratch.write_rows("samples.jsonl", &samples);

    scratch
        .run(SCORE)
        .expect(Exit::Done, "left out: 3 unanswered samples")
        .expect(Exit::Done, "among the samples: 2 cut off, 1 refused")
        .expect(Exit::Done, "settings not applied: top_k");

    let group = &scratch.json("scores/summary.json")["groups"][0];
    assert_eq!(group["pass_at_k"]["1"], 0.5);
    assert_eq!(group["samples"], 4);
    assert_eq!(group["unanswered"], 3);
    let answers = stream_samples(&scratch, "set");
    let flags = Vec::from_iter(answers.iter().map(|answer| answer["unanswered"] == true));
    assert_eq!(flags, [true, true, true, false, false, false, false]);

    scratch.run_ok("report scores --out report");
    let report = scratch.read("report/report.md").replace(' ', "");
    assert!(report.contains("|clean|top_k|4|3|0|2|1|0|"), "{report}");
}

#[test]
fn an_instance_with_too_few_answers_is_left_out_of_that_k_alone() {
    let scratch = Scratch::with_mutants();
    let mut samples = vec![ended_by("stop", "\n    return 0"), ended_by("filtered", "")];
    for completion in [RIGHT, "\n    return 8"] {
        let mut sample = ended_by("stop", completion);
        sample["instance_id"] = scratch.rows("set/instances.jsonl")[1]["instance_id"].clone();
        samples.push(sample);
    }
    scratch.write_rows("samples.jsonl", &samples);

    scratch
        .run(&format!("{SCORE} -k 1,2"))
        .expect(Exit::Done, "1 instance has fewer than 2 answered samples");

    let summary = scratch.json("scores/summary.json");
    assert_eq!(summary["pass_at_k"], json!({"1": 0.5, "2": 1.0}));
}

#[test]
fn without_any_answer_there_is_no_score() {
    let scratch = Scratch::with_mutants();
    scratch.write_rows("samples.jsonl", &[ended_by("filtered", "")]);

    let run = scratch.run(SCORE).expect(Exit::Done, "there is no score");
    let report = scratch.run_ok("report scores --out report");

    assert!(!run.stdout.contains('%'), "{}", run.stdout);
    assert!(!report.stdout.contains("0.0"), "{}", report.stdout);
}
