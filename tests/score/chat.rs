//! A chat reply is judged by its code, whoever has sampled it.

use serde_json::{Value, json};

use super::stream_samples;
use crate::support::mock_server::MockServer;
use crate::support::{Scratch, column};

const SCORE: &str = "score samples.jsonl --dataset set.jsonl -k 1 --out scores";

/// A folder whose `set.jsonl` has the problem that `chat_replies.jsonl` answers.
fn with_replies() -> Scratch {
    let scratch = Scratch::new();
    scratch.copy_case("chat_replies.jsonl");
    scratch.copy_case("odd_tests.jsonl");
    let mut problems = scratch.rows("odd_tests.jsonl");
    problems.retain(|problem| problem["task_id"] == "unit");
    scratch.write_rows("set.jsonl", &problems);
    scratch
}

/// Each way in which tools store a `reply`, as a field's name and its value.
fn stored_forms(reply: &str) -> [(&'static str, Value); 6] {
    let message = json!({"role": "assistant", "content": reply});
    let question = json!({"role": "user", "content": "```\ndef gap(a, b): return 0\n```"});
    [
        ("reply", json!(reply)),
        ("completion", json!(reply)),
        ("solution", json!(reply)),
        ("completion", json!([question, message])),
        (
            "reply",
            json!([{"role": "assistant", "content": [{"type": "text", "text": reply}]}]),
        ),
        ("reply", json!({"choices": [{"message": message}]})),
    ]
}

#[test]
fn every_shape_passes_and_a_wrong_answer_fails_in_a_file_and_in_a_stream() {
    let scratch = with_replies();
    let mut samples = Vec::new();
    for case in scratch.rows("chat_replies.jsonl") {
        let right = case["reply"].as_str().unwrap();
        let wrong = right.replace("abs(", "int(");
        for (reply, expect) in [(right, "pass"), (&wrong, "fail")] {
            for (field, value) in stored_forms(reply) {
                samples.push(json!({"task_id": "unit", field: value, "expect": expect}));
            }
        }
    }
    scratch.write_rows("samples.jsonl", &samples);

    scratch.run_ok(SCORE);

    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(results.len(), 9 * 2 * 6);
    for result in &results {
        assert_eq!(result["verdict"], result["expect"], "{result}");
    }
    assert_eq!(stream_samples(&scratch, "set.jsonl"), results);
}

#[test]
fn every_shape_passes_after_complete() {
    let scratch = with_replies();
    let cases = scratch.rows("chat_replies.jsonl");
    let server = MockServer::new(move |request| {
        let replies = column(&cases, "reply");
        request.reply_by_seed(|seed| replies[seed as usize % replies.len()].to_owned())
    });

    scratch.run_ok(&format!(
        "complete --dataset set.jsonl --endpoint {} --model m --api chat -n 9 --out samples.jsonl",
        server.endpoint()
    ));
    scratch.run_ok(SCORE);

    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(column(&results, "verdict"), ["pass"; 9]);
}

#[test]
fn a_reply_may_go_on_from_an_instances_prefix_or_write_it_anew() {
    let scratch = Scratch::with_mutants();
    let id = &scratch.rows("set/instances.jsonl")[0]["instance_id"];
    let mut samples = Vec::new();
    for code in ["    return total", "def f(n):\n    return n + 3"] {
        let reply = format!("Like this:\n```python\n{code}\n```");
        samples.push(json!({"instance_id": id, "mode": "clean", "reply": reply}));
    }
    scratch.write_rows("samples.jsonl", &samples);

    scratch.run_ok("score samples.jsonl --dataset set -k 1 --out scores");

    let group = &scratch.json("scores/summary.json")["groups"][0];
    assert_eq!(group["pass_at_k"]["1"], 1.0);
    assert_eq!(group["prefix_not_kept"], 1);
}
