//! `score -`, with and without `--stream`.

use std::fs::File;
use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::{run_on_samples, sample_of_first_instance, suffix_samples};
use crate::support::{Exit, Scratch, count_processes_in, parse_rows, problem, wait_until};

const STREAM: &str = "score - --dataset set --stream";
/// No proof ends it before its limit.
const ENDLESS: &str = "\n    for _ in range(10**12): pass";

/// A stream whose input stays open.
struct Conversation {
    child: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl Conversation {
    fn start(scratch: &Scratch, arguments: &str) -> Self {
        let mut command = scratch.bugsmith(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        command.stderr(File::create(scratch.path("stderr")).unwrap());
        let mut child = command.spawn().unwrap();
        let answers = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { child, answers }
    }

    fn say(&mut self, line: impl ToString) {
        let stdin = self.child.stdin.as_mut().unwrap();
        writeln!(stdin, "{}", line.to_string()).unwrap();
    }

    fn ask(&mut self, line: impl ToString) -> Value {
        self.say(line);
        serde_json::from_str(&self.answers.next().unwrap().unwrap()).unwrap()
    }
}

/// Waits without closing the child's input, as `Child::wait` would.
fn exit_code(child: &mut Child) -> Option<i32> {
    wait_until("the stream's end", || child.try_wait().unwrap().is_some());
    child.wait().unwrap().code()
}

#[test]
fn a_file_standard_input_and_a_stream_give_the_same_results() {
    let scratch = Scratch::with_mutants();
    let mut samples = suffix_samples(&scratch, "set");
    // The quick samples after it must wait for it.
    samples.insert(0, sample_of_first_instance("clean", ENDLESS));
    scratch.write_rows("samples.jsonl", &samples);
    let options = "--dataset set --timeout 0.2 --no-cache --jobs 3";

    scratch.run_ok(&format!("score samples.jsonl {options} --out file"));
    run_on_samples(&scratch, &format!("score - {options} --out piped")).expect_exit(Exit::Done);
    let stream = run_on_samples(&scratch, &format!("score - {options} --stream"));

    let results = scratch.read("file/results.jsonl");
    assert_eq!(scratch.read("piped/results.jsonl"), results);
    let answers = parse_rows(&stream.expect_exit(Exit::Done).stdout);
    assert_eq!(answers, scratch.rows("file/results.jsonl"));
    assert_eq!(
        scratch.json("piped/manifest.json")["inputs"][1]["sha256"],
        scratch.json("file/manifest.json")["inputs"][1]["sha256"]
    );
}

#[test]
fn each_line_is_answered_before_the_next_and_a_bad_one_ends_nothing() {
    let scratch = Scratch::with_mutants();
    let mut stream = Conversation::start(&scratch, STREAM);

    let unknown = stream.ask(json!({"instance_id": "x", "completion": ""}));
    assert_eq!(
        unknown,
        json!({"error": "unknown instance_id \"x\"", "line": 1})
    );
    for (index, bad) in ["", "{\"a\": ", "{\"a\" 1}", "{}"].into_iter().enumerate() {
        assert_eq!(stream.ask(bad)["line"], index + 2, "{bad}");
    }
    let right = sample_of_first_instance("clean", "\n    return total");
    assert_eq!(stream.ask(right)["verdict"], "pass");

    drop(stream.child.stdin.take());
    assert_eq!(exit_code(&mut stream.child), Some(0));
}

#[test]
fn a_streams_answer_holds_no_escape_codes() {
    let scratch = Scratch::with_mutants();
    let sample = sample_of_first_instance("clean", "\n    raise ValueError('\u{9b}2J\u{202e}')");
    scratch.write_rows("samples.jsonl", &[sample]);

    let stdout = run_on_samples(&scratch, STREAM).stdout;

    assert!(stdout.is_ascii(), "{stdout:?}");
    let answer: Value = serde_json::from_str(&stdout).unwrap();
    assert_eq!(
        answer["failing_test"]["message"],
        "ValueError: \u{9b}2J\u{202e}"
    );
}

#[test]
fn a_fault_of_the_machine_ends_a_stream_whose_input_is_still_open() {
    let scratch = Scratch::new();
    let reference = "    import no_such_module\n    return 1\n";
    scratch.write_rows("set", &[problem("T/one", reference, "candidate(0) == 1")]);
    let mut stream = Conversation::start(&scratch, &format!("{STREAM} --jobs 4"));

    stream.say(json!({"task_id": "T/one", "completion": reference}));

    assert_eq!(exit_code(&mut stream.child), Some(3));
    assert!(stream.answers.next().is_none());
    assert!(scratch.read("stderr").contains("`no_such_module`"));
}

#[test]
fn a_stream_ends_with_its_reader_even_in_an_endless_sample() {
    let scratch = Scratch::with_mutants();
    let mut stream = Conversation::start(&scratch, &format!("{STREAM} --timeout 600 --jobs 1"));
    stream.say(sample_of_first_instance("clean", ENDLESS));
    // They are a compiler, a fork server, the program, its examiner and the keeper of that.
    wait_until("the program", || {
        count_processes_in(&scratch.path("tmp")) == 5
    });

    drop(stream.answers);

    assert_eq!(exit_code(&mut stream.child), Some(0));
    wait_until("the program's end", || {
        count_processes_in(&scratch.path("tmp")) == 0
    });
}

#[test]
fn what_cannot_go_with_standard_input_is_refused() {
    let scratch = Scratch::new();
    for (arguments, message) in [
        ("score - --dataset set", "--out <DIR>"),
        (
            "score - --dataset set --stream --out x",
            "cannot be used with",
        ),
        ("score - --dataset set --stream -k 1", "cannot be used with"),
        ("score x --dataset set --stream", "give `-`"),
        (
            "slurm --shards 2 -- score - --dataset set --out x",
            "save the samples to a file",
        ),
    ] {
        scratch.run(arguments).expect(Exit::BadInput, message);
    }
}
