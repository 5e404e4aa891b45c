//! The samples file: what it records, and how a run resumes it.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use bugsmith_records::content_key;
use serde_json::json;

use super::{BUGGY, REST, STATEMENT, command, complete, counting, place};
use crate::support::mock_server::{Mock, Reply};
use crate::support::{Place, Run, column, wait_for};

fn sorted_lines(place: &Place, name: &str) -> Vec<String> {
    let mut lines: Vec<_> = place.read(name).lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

#[test]
fn a_sample_records_its_program_and_every_setting_that_was_sent() {
    let (place, mock) = (
        place(1),
        Mock::new(|asked| asked.say(&format!("{REST}\nprint(f(1))"))),
    );
    complete(&place, &mock, "--mode buggy --preset incoder").expect(0, "1  sample of 1 instance ");
    let (prefix, sent) = (format!("{STATEMENT}{BUGGY}"), &mock.asked()[0].body);
    let settings = json!({
        "api": "completions", "max_tokens": 300, "seed": 0, "temperature": 0.2, "top_p": 0.95, "top_k": null, "min_p": 0.0,
    });
    let expected = json!({
        "instance_id": "i0", "task_id": "T/0", "mode": "buggy", "method": "naive", "model": "m", "index": 0,
        "completion": REST, "solution": format!("{prefix}{REST}"), "finish_reason": "stop", "prefix_kept": true,
        "prefix_hash": content_key(&[&prefix]), "seed": sent["seed"], "settings": settings,
    });
    assert_eq!(place.rows("out.jsonl"), [expected]);
    let sampling = [
        "prompt",
        "max_tokens",
        "temperature",
        "top_p",
        "top_k",
        "min_p",
    ]
    .map(|name| &sent[name]);
    assert_eq!(json!(sampling), json!([prefix, 300, 0.2, 0.95, -1, 0.0]));
    assert!(sent["stop"].as_array().unwrap().len() <= 4);
}

#[test]
fn no_two_samples_of_a_prefix_share_a_seed_whatever_n_the_server_takes() {
    let limited = Mock::raw(|asked| match asked.body["n"].as_u64() {
        Some(4..) => Reply::Error(400, "n is over the number of slots".into()),
        _ if asked.is_probe() => asked.answer_probe(),
        _ => asked.choices(|seed| format!("\n    return {seed}")),
    });
    let ignoring = Mock::raw(|asked| {
        let mut asked = asked.clone();
        asked.body["n"] = json!(1);
        if asked.is_probe() {
            asked.answer_probe()
        } else {
            asked.choices(|seed| format!("\n    return {seed}"))
        }
    });
    let place = place(2);
    complete(&place, &counting(), "--mode clean -n 21").expect(0, "42  samples");
    assert_eq!(
        column(&place.rows("out.jsonl"), "solution")
            .into_iter()
            .collect::<BTreeSet<_>>()
            .len(),
        42
    );
    for (mock, batch) in [(limited, 2), (ignoring, 1)] {
        complete(&place, &mock, &format!("--mode clean -n 21 --out {batch}"))
            .expect(0, &format!("{batch} at a time"));
        assert_eq!(
            sorted_lines(&place, &batch.to_string()),
            sorted_lines(&place, "out.jsonl")
        );
    }
}

#[test]
fn a_killed_run_ends_as_an_unbroken_one_does() {
    let (place, count, killed) = (
        place(6),
        AtomicUsize::new(0),
        Arc::new(AtomicBool::new(false)),
    );
    let release = Arc::clone(&killed);
    let stalling = Mock::new(move |asked| {
        if count.fetch_add(1, SeqCst) >= 5 {
            wait_for("the kill", || killed.load(SeqCst).then_some(()));
        }
        asked.choices(|seed| format!("\n    return {seed}"))
    });
    let mut child = command(&place, &stalling.endpoint(), "-n 3")
        .spawn()
        .unwrap();
    let lines = || {
        std::fs::read_to_string(place.path("out.jsonl"))
            .unwrap_or_default()
            .matches('\n')
            .count()
    };
    wait_for("five replies", || (lines() == 15).then_some(()));
    complete(&place, &counting(), "-n 3").expect(2, "another run is writing");
    child.kill().unwrap();
    child.wait().unwrap();
    release.store(true, SeqCst);

    // A hole in the middle of a batch, and half a line at the end.
    let mut kept: Vec<_> = place.read("out.jsonl").lines().map(str::to_owned).collect();
    let lost = kept.remove(1);
    place.write("out.jsonl", format!("{}\n{}", kept.join("\n"), &lost[..90]));
    complete(&place, &counting(), "-n 3").expect(0, "14  were there already");
    complete(&place, &counting(), "-n 3 --out whole.jsonl").expect(0, "36  samples");
    assert_eq!(
        sorted_lines(&place, "out.jsonl"),
        sorted_lines(&place, "whole.jsonl")
    );
}

#[test]
fn a_file_grows_but_never_mixes_settings() {
    let (place, mock) = (place(9), counting());
    complete(&place, &mock, "--mode clean --limit 2").expect(0, "2  samples");
    complete(&place, &mock, "--limit 4 -n 2 --method naive,removal,naive")
        .expect(0, "32  samples of 4 instances");
    let before = place.read("out.jsonl");
    assert_eq!(
        column(&place.rows("out.jsonl"), "instance_id")
            .into_iter()
            .collect::<BTreeSet<_>>()
            .len(),
        4
    );
    place.write(
        "rebuilt.jsonl",
        place.read("set.jsonl").replace("n -= a", "n *= a"),
    );
    for (change, complaint) in [
        ("-n 2 --temperature 0.7", "temperature 0.6, not 0.7"),
        ("-n 2 --max-tokens 9", "max_tokens 300, not 9"),
        ("-n 2 --seed 1", "seed 0, not 1"),
        ("-n 2 --model other", "the model m, not other"),
        ("-n 2 --dataset rebuilt.jsonl", "another prefix"),
        ("-n 2 --limit 3", "not among this run's instances"),
        ("-n 1", "too high for -n 1"),
    ] {
        complete(&place, &mock, change).expect(2, complaint);
    }
    assert_eq!(place.read("out.jsonl"), before);
}

#[test]
fn a_file_of_something_else_is_left_alone() {
    let (place, mock) = (place(1), counting());
    for text in [
        "notes",
        "{\"a\": 1",
        "{\"instance_id\":\"i0\"}",
        "{\"task_id\": \"T/0\", \"completion\": \"\"}\n",
    ] {
        place.write("out.jsonl", text);
        complete(&place, &mock, "").expect(2, "line 1: not a sample");
        assert_eq!(place.read("out.jsonl"), text);
    }
}

#[test]
fn plain_problems_are_completed_from_prompts_without_the_last_line_break() {
    let (place, mock) = (Place::with_problems(), counting());
    complete(&place, &mock, "--dataset problems.jsonl --mode buggy").expect(2, "no buggy prefixes");
    complete(&place, &mock, "--dataset problems.jsonl --concurrency 1").expect(0, "3  samples");
    assert_eq!(
        column(&place.rows("out.jsonl"), "instance_id"),
        ["T/sum", "T/loop", "T/broken"]
    );
    assert_eq!(mock.asked()[0].prompt(), STATEMENT);
}

#[test]
fn bad_usage_exits_2_before_any_request() {
    let (place, mock) = (
        place(1),
        Mock::raw(|_| Reply::Error(500, "not to be asked".into())),
    );
    place.write("twice.jsonl", place.read("set.jsonl").repeat(2));
    for (arguments, complaint) in [
        ("-n 0", "-n"),
        ("--temperature NaN", "from 0 to 100"),
        ("--method naive,other", "rewrite-complete"),
        ("--repair-command cat", "is for --method complete-rewrite"),
        ("--threshold 0.5", "is for --method rewrite-complete"),
        (
            "--method complete-rewrite --repair-command cat --rewrite-model other",
            "nothing to do",
        ),
        ("--fill-template {prefix}", "{suffix}"),
        ("--api-key-env BUGSMITH_UNSET", "is not set"),
        ("--dataset twice.jsonl", "line 2: the id i0 is repeated"),
    ] {
        complete(&place, &mock, &format!("--retries 0 {arguments}")).expect(2, complaint);
    }
    Run::of(&mut command(&place, "no-scheme", "")).expect(2, "must be an address");
    place
        .run("complete --dataset set.jsonl --out out.jsonl")
        .expect(2, "--endpoint");
}
