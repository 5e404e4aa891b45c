//! The samples file: what it records, and how a run resumes it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use bugsmith_files::content_key;
use serde_json::json;

use super::{
    BUGGY, STATEMENT, SUFFIX, complete, complete_command, return_the_seed, with_instances,
};
use crate::support::mock_server::{MockServer, Reply, Request};
use crate::support::{Exit, Run, Scratch, column, count_distinct, wait_until};

fn sorted_lines(scratch: &Scratch, name: &str) -> Vec<String> {
    let mut lines: Vec<_> = scratch.read(name).lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

#[test]
fn a_sample_records_its_program_and_every_setting_that_was_sent() {
    let scratch = with_instances(1);
    let server = MockServer::always_saying(&format!("{SUFFIX}\nprint(f(1))"));

    complete(&scratch, &server, "--mode buggy --preset incoder")
        .expect(Exit::Done, "1  sample of 1 instance ");

    let prefix = format!("{STATEMENT}{BUGGY}");
    let sent = &server.requests()[0].body;
    let expected = json!({
        "instance_id": "i0",
        "task_id": "T/0",
        "mode": "buggy",
        "method": "naive",
        "model": "m",
        "index": 0,
        "completion": SUFFIX,
        "solution": format!("{prefix}{SUFFIX}"),
        "finish_reason": "stop",
        "prefix_kept": true,
        "prefix_hash": content_key(&[&prefix]),
        "seed": sent["seed"],
        "settings": {
            "api": "completions",
            "max_tokens": 300,
            "seed": 0,
            "temperature": 0.2,
            "top_p": 0.95,
            "top_k": null,
            "min_p": 0.0,
        },
    });
    assert_eq!(scratch.rows("out.jsonl"), [expected]);

    assert_eq!(sent["prompt"], prefix);
    assert_eq!(sent["max_tokens"], 300);
    assert_eq!(sent["temperature"], 0.2);
    assert_eq!(sent["top_p"], 0.95);
    assert_eq!(sent["top_k"], -1);
    assert_eq!(sent["min_p"], json!(0.0));
    assert!(sent["stop"].as_array().unwrap().len() <= 4);
}

/// A server that refuses to give more than three choices at once.
fn limit_n(request: &Request) -> Reply {
    if request.body["n"].as_u64().is_some_and(|n| n > 3) {
        return Reply::Error(400, "n is over the number of slots".into());
    }
    reply_to_probe_or_return_the_seed(request)
}

/// A server that gives one choice, however many were asked for.
fn ignore_n(request: &Request) -> Reply {
    let mut request = request.clone();
    request.body["n"] = json!(1);
    reply_to_probe_or_return_the_seed(&request)
}

fn reply_to_probe_or_return_the_seed(request: &Request) -> Reply {
    if request.is_probe() {
        request.reply_to_probe()
    } else {
        return_the_seed(request)
    }
}

#[test]
fn no_two_samples_of_a_prefix_share_a_seed_whatever_n_the_server_takes() {
    let scratch = with_instances(2);

    let unlimited = MockServer::new(return_the_seed);
    complete(&scratch, &unlimited, "--mode clean -n 21").expect(Exit::Done, "42  samples");
    assert_eq!(count_distinct(&scratch.rows("out.jsonl"), "solution"), 42);

    for (server, batch) in [
        (MockServer::raw(limit_n), 2),
        (MockServer::raw(ignore_n), 1),
    ] {
        let out = batch.to_string();
        let options = format!("--mode clean -n 21 --out {out}");
        complete(&scratch, &server, &options).expect(Exit::Done, &format!("{batch} at a time"));
        assert_eq!(
            sorted_lines(&scratch, &out),
            sorted_lines(&scratch, "out.jsonl")
        );
    }
}

/// A server that replies five times, and then holds every request until `is_released` is set.
fn stalling_server(is_released: Arc<AtomicBool>) -> MockServer {
    let request_count = AtomicUsize::new(0);
    MockServer::new(move |request| {
        let earlier_requests = request_count.fetch_add(1, Ordering::SeqCst);
        if earlier_requests >= 5 {
            wait_until("the kill", || is_released.load(Ordering::SeqCst));
        }
        return_the_seed(request)
    })
}

/// How many whole lines a running command has written to `out.jsonl`, which may not exist yet.
fn count_written_samples(scratch: &Scratch) -> usize {
    let text = std::fs::read_to_string(scratch.path("out.jsonl")).unwrap_or_default();
    text.matches('\n').count()
}

/// Leaves a hole in the middle of the first batch, and half a line at the end.
fn damage_samples(scratch: &Scratch) {
    let text = scratch.read("out.jsonl");
    let mut kept: Vec<&str> = text.lines().collect();
    let lost = kept.remove(1);
    scratch.write("out.jsonl", format!("{}\n{}", kept.join("\n"), &lost[..90]));
}

#[test]
fn a_killed_run_ends_as_an_unbroken_one_does() {
    let scratch = with_instances(6);
    let is_released = Arc::new(AtomicBool::new(false));
    let stalling = stalling_server(Arc::clone(&is_released));
    let healthy = MockServer::new(return_the_seed);

    let mut stalled_run = complete_command(&scratch, &stalling.endpoint(), "-n 3")
        .spawn()
        .unwrap();
    wait_until("five replies", || count_written_samples(&scratch) == 15);
    complete(&scratch, &healthy, "-n 3").expect(Exit::BadInput, "another run is writing");

    stalled_run.kill().unwrap();
    stalled_run.wait().unwrap();
    is_released.store(true, Ordering::SeqCst);
    damage_samples(&scratch);

    complete(&scratch, &healthy, "-n 3").expect(Exit::Done, "14  were there already");
    complete(&scratch, &healthy, "-n 3 --out whole.jsonl").expect(Exit::Done, "36  samples");
    assert_eq!(
        sorted_lines(&scratch, "out.jsonl"),
        sorted_lines(&scratch, "whole.jsonl")
    );
}

#[test]
fn a_file_grows_but_never_mixes_settings() {
    let scratch = with_instances(9);
    let server = MockServer::new(return_the_seed);

    complete(&scratch, &server, "--mode clean --limit 2").expect(Exit::Done, "2  samples");
    let more = "--limit 4 -n 2 --method naive,removal,naive";
    complete(&scratch, &server, more).expect(Exit::Done, "32  samples of 4 instances");
    assert_eq!(count_distinct(&scratch.rows("out.jsonl"), "instance_id"), 4);

    let before = scratch.read("out.jsonl");
    let with_another_bug = scratch.read("set.jsonl").replace("n -= a", "n *= a");
    scratch.write("rebuilt.jsonl", with_another_bug);
    for (options, complaint) in [
        ("-n 2 --temperature 0.7", "temperature 0.6, not 0.7"),
        ("-n 2 --max-tokens 9", "max_tokens 300, not 9"),
        ("-n 2 --seed 1", "seed 0, not 1"),
        ("-n 2 --model other", "the model m, not other"),
        ("-n 2 --dataset rebuilt.jsonl", "another prefix"),
        ("-n 2 --limit 3", "not among this run's instances"),
        ("-n 1", "too high for -n 1"),
    ] {
        complete(&scratch, &server, options).expect(Exit::BadInput, complaint);
    }
    assert_eq!(scratch.read("out.jsonl"), before);
}

#[test]
fn a_file_of_something_else_is_left_alone() {
    let scratch = with_instances(1);
    let server = MockServer::new(return_the_seed);

    for text in [
        "notes",
        "{\"a\": 1",
        "{\"instance_id\":\"i0\"}",
        "{\"task_id\": \"T/0\", \"completion\": \"\"}\n",
    ] {
        scratch.write("out.jsonl", text);
        complete(&scratch, &server, "").expect(Exit::BadInput, "line 1: not a sample");
        assert_eq!(scratch.read("out.jsonl"), text);
    }
}

#[test]
fn plain_problems_are_completed_from_prompts_without_the_last_line_break() {
    let scratch = Scratch::with_problems();
    let server = MockServer::new(return_the_seed);

    complete(&scratch, &server, "--dataset problems.jsonl --mode buggy")
        .expect(Exit::BadInput, "no buggy prefixes");
    complete(
        &scratch,
        &server,
        "--dataset problems.jsonl --concurrency 1",
    )
    .expect(Exit::Done, "3  samples");

    assert_eq!(
        column(&scratch.rows("out.jsonl"), "instance_id"),
        ["T/sum", "T/loop", "T/broken"]
    );
    assert_eq!(server.requests()[0].prompt(), STATEMENT);
}

#[test]
fn bad_usage_exits_2_before_any_request() {
    let scratch = with_instances(1);
    let server = MockServer::raw(|_| Reply::Error(500, "not to be asked".into()));
    scratch.write("twice.jsonl", scratch.read("set.jsonl").repeat(2));

    for (options, complaint) in [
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
        complete(&scratch, &server, &format!("--retries 0 {options}"))
            .expect(Exit::BadInput, complaint);
    }
    Run::of(&mut complete_command(&scratch, "no-scheme", ""))
        .expect(Exit::BadInput, "must be an address");
    scratch
        .run("complete --dataset set.jsonl --out out.jsonl")
        .expect(Exit::BadInput, "--endpoint");
}
