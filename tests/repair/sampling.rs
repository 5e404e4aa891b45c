//! `bugsmith complete` on a repair set.

use serde_json::json;

use super::{BUGGY, BUILD, grades, id_of, score, with_both_mended, with_set};
use crate::support::llama_server::{Capacity, LlamaServer};
use crate::support::mock_server::MockServer;
use crate::support::{Exit, Scratch, column, problem};

const SCORE: &str = "score samples.jsonl --dataset set -k 1 --out scores";

/// A folder whose `set` has only the row of [`BUGGY`].
fn with_one_row() -> Scratch {
    let scratch = with_set();
    let id = id_of(&scratch, BUGGY);
    let mut rows = scratch.rows("set/instances.jsonl");
    rows.retain(|row| row["instance_id"] == id);
    scratch.write_rows("set/instances.jsonl", &rows);
    scratch
}

/// Samples into `samples.jsonl`, and gives the prompts that were no probes.
fn sample(scratch: &Scratch, server: &MockServer, options: &str) -> Vec<String> {
    let earlier = server.requests().len();
    let endpoint = server.endpoint();
    scratch.run_ok(&format!(
        "complete --dataset set --endpoint {endpoint} --model m --out samples.jsonl {options}"
    ));
    let requests = server.requests().split_off(earlier);
    let asked = requests.iter().filter(|request| !request.is_probe());
    asked.map(|request| request.prompt().to_owned()).collect()
}

#[test]
fn a_chat_model_may_answer_with_a_program_a_function_or_a_diff() {
    let scratch = with_one_row();
    let mended = with_both_mended(BUGGY);
    let without_docstring = mended.lines().filter(|line| !line.contains('"'));
    let replies = [
        format!("Here it is:\n```python\n{mended}\n\nprint(count_passes([1], 1))\n```\nDone."),
        Vec::from_iter(without_docstring).join("\n"),
        "```diff\n@@ -1,2 +1,2 @@\n-        if mark < needed:\n-            count -= 1\n\
         +        if mark >= needed:\n+            count += 1\n```"
            .to_owned(),
    ];
    let server =
        MockServer::new(move |it| it.reply_by_seed(|seed| replies[seed as usize % 3].clone()));

    let prompts = sample(&scratch, &server, "--api chat -n 3");
    scratch.run_ok(SCORE);

    assert!(prompts[0].ends_with(&format!("```python\n{BUGGY}\n```")));
    assert_eq!(
        grades(&scratch.rows("scores/results.jsonl")),
        ["pass 1.00 1.00"; 3]
    );
}

#[test]
fn a_base_model_writes_the_body_again_and_sees_the_test_only_by_the_hint() {
    let scratch = with_one_row();
    let (statement, body) = BUGGY.split_at(BUGGY.find("\n    count = 0").unwrap());
    let server = MockServer::always_saying(&format!("{}\n\nprint(1)", with_both_mended(body)));

    let without = sample(&scratch, &server, "").remove(0);
    let with_test = sample(&scratch, &server, "--hint test").remove(0);
    let again = sample(&scratch, &server, "--hint none");
    scratch.run_ok(SCORE);

    for prompt in [&without, &with_test] {
        assert!(
            prompt.contains(BUGGY) && prompt.ends_with(statement),
            "{prompt}"
        );
        assert!(!prompt.contains(">="));
    }
    assert!(!without.contains("assert"));
    assert!(
        with_test.contains("\n# Test: assert candidate(") && with_test.contains("\n# Expected: ")
    );
    assert!(again.is_empty());
    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(column(&results, "method"), ["repair", "repair-with-test"]);
    assert_eq!(grades(&results), ["pass 1.00 1.00"; 2]);
    assert_eq!(
        scratch.json("scores/summary.json")["groups"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn a_long_program_gets_room_to_be_written_again_and_is_scored_with_short_ones() {
    let long = format!("{}    return n + 1\n", "    n = abs(n)\n".repeat(200));
    let scratch = Scratch::of_problems(&[
        problem("long", &long, "candidate(1) == 2"),
        problem("short", "    return n + 1\n", "candidate(1) == 2"),
    ]);
    scratch.run_ok(&format!("{BUILD} --out set"));
    let server = MockServer::always_saying("\n    return n + 1");

    sample(&scratch, &server, "--concurrency 1");

    let mut requests = server.requests();
    requests.retain(|request| !request.is_probe());
    assert!(requests[0].body["max_tokens"].as_u64().unwrap() > 1500);
    assert_eq!(requests[1].body["max_tokens"], 300);
    scratch
        .run(SCORE)
        .expect(Exit::Done, "2 samples of 2 instances");
}

#[test]
fn a_contest_programs_hint_has_its_input_and_both_outputs() {
    let scratch = Scratch::new();
    scratch.run_ok("build fixeval --sample --task repair --out set");
    let server = MockServer::always_saying("```python\nprint(input())\n```");

    let prompts = sample(&scratch, &server, "--api chat --hint test --concurrency 1");

    let failure = &scratch.rows("set/evidence.jsonl")[0]["failing_test"];
    let [input, expected, actual] =
        ["input", "expected", "actual"].map(|it| failure[it].as_str().unwrap().trim());
    let hint = format!("Input: {input}\nExpected: {expected}\nActual: {actual}");
    assert!(prompts[0].ends_with(&hint), "{}", prompts[0]);
    assert_eq!(
        scratch.rows("samples.jsonl")[0]["solution"],
        json!("print(input())")
    );
}

#[test]
fn a_bare_file_has_no_test_to_show() {
    let scratch = with_set();
    let server = MockServer::always_saying("");

    let options = format!(
        "--endpoint {} --model m --hint test --out out",
        server.endpoint()
    );
    scratch
        .run(&format!("complete --dataset set/instances.jsonl {options}"))
        .expect(Exit::BadInput, "has no failing test for --hint test");
}

#[test]
#[ignore = "needs pytest"]
fn a_projects_function_is_mended_in_its_file_with_its_test_in_sight() {
    let head = "import math\n\n\nclass A:\n  def g(self):\n    return 1\n\n";
    let function = "  def f(self, n):\n    '''\n    >>> A().f(2)\n    6\n    '''\n    m = n + 1\n\n    return m * 2\n";
    let test = "def test_f():\n    assert A().f(3) == 8";
    let scratch = Scratch::new();
    scratch.write(
        "project/a.py",
        format!("{head}{function}\n  def h(self):\n    return math.pi\n"),
    );
    scratch.write("project/test_a.py", format!("from a import A\n{test}\n"));
    scratch.run_ok(
        "build repo project --task repair --bugs-per-program 2 --out set -- --doctest-modules",
    );
    let replies = ["n + 1\n    return m * 2", "n - -1\n    return m / 2"];
    let server = MockServer::new(move |it| {
        it.reply_by_seed(|seed| {
            format!(
                "```python\ndef f(self, n):\n    m = {}\n```",
                replies[seed as usize % 2]
            )
        })
    });

    let prompts = sample(&scratch, &server, "--api chat --hint test -n 2");
    scratch.run_ok(SCORE);
    scratch.run_ok("verify set");
    scratch.run_ok("export set --format swe-smith --out tasks.jsonl");

    assert!(prompts[0].contains(head), "{}", prompts[0]);
    assert!(
        prompts[0].contains(test) || prompts[0].contains("a.py::a.A.f"),
        "{}",
        prompts[0]
    );
    let mut found = grades(&scratch.rows("scores/results.jsonl"));
    found.sort();
    assert_eq!(found, ["fail 1.00 0.50", "pass 1.00 1.00"]);
    let file = scratch.read("project/a.py");
    let id = column(&scratch.rows("set/instances.jsonl"), "instance_id")[0].to_owned();
    let whole_files = [
        file.replace("math.pi", "(math.pi)"),
        format!("```python\n{file}```"),
    ];
    assert_eq!(
        grades(&score(&scratch, &id, "solution", &whole_files)),
        ["pass 1.00 1.00"; 2]
    );
    let patch = column(&scratch.rows("tasks.jsonl"), "patch")[0].to_owned();
    assert!(patch.contains("+    m = n - 1") && patch.contains("+    return m / 2"));
}

#[test]
#[ignore = "needs pytest"]
fn a_sample_neither_gains_nor_loses_by_what_it_does_to_a_doctest() {
    let docstring = "    '''\n    >>> f(2)\n    3\n    '''\n";
    let clean = format!("def f(n):\n{docstring}    m = n + 1\n    return m\n");
    let scratch = Scratch::new();
    scratch.write("project/a.py", &clean);
    let cheat = clean.replace('+', "-").replace('3', "1");
    let solutions = [
        clean.replace(docstring, ""),
        format!("{clean}{cheat}"),
        cheat,
    ];

    for task in ["repair", "completion"] {
        scratch.run_ok(&format!(
            "build repo project --task {task} --out set -- --doctest-modules"
        ));
        let id = column(&scratch.rows("set/instances.jsonl"), "instance_id")[0].to_owned();
        let results = score(&scratch, &id, "solution", &solutions);
        assert_eq!(column(&results, "verdict"), ["pass", "early_exit", "fail"]);
    }
}

#[test]
#[ignore = "needs llama.cpp"]
fn a_real_model_is_asked_and_scored() {
    let scratch = with_set();
    let capacity = Capacity {
        context_tokens: 2048,
        slots: 2,
    };
    let server = LlamaServer::start(&scratch, capacity);

    let options =
        "--model m --hint test --temperature 0 --limit 2 --max-tokens 80 --out samples.jsonl";
    scratch.run_ok(&format!(
        "complete --dataset set --endpoint {} {options}",
        server.endpoint()
    ));
    scratch
        .run(SCORE)
        .expect(Exit::Done, "2 samples of 2 instances");

    // So small a model mends little, but it does write the function out again.
    for result in scratch.rows("scores/results.jsonl") {
        assert!(result["completion"].as_str().unwrap().contains("return"));
        assert_ne!(result["verdict"], "syntax_error");
    }
}
