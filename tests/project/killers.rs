//! Which tests are run for a mutant, and which failure counts.

use serde_json::json;

use super::{DOUBLE, functions, with_project};
use crate::support::{Exit, column};

/// The lines of a `--verbose` log that tell of runs which the cache has not answered.
fn real_runs(log: &str) -> Vec<&str> {
    log.lines()
        .filter(|line| line.ends_with("cached=false"))
        .collect()
}

#[test]
#[ignore = "needs pytest"]
fn only_the_tests_that_reach_the_line_run_and_the_likeliest_kills() {
    let module =
        "def size(n):\n    if n == 0:\n        return 1 + 2\n    total = n * 3\n    return total\n";
    // The first test would not end with any mutant, if it were run for one.
    let tests = "import one\ndef test_elsewhere():\n    while 'n * 3' not in open('one.py').read() or \
                 '1 + 2' not in open('one.py').read(): pass\n    one.size(0)\n\
                 def test_other(): assert one.size(2) == 6\ndef test_size(): assert one.size(3) == 9\n";
    let scratch = with_project(&[("one.py", module), ("test_one.py", tests)]);
    scratch.run_ok("build repo project --out set");

    let mut found = Vec::new();
    for row in scratch.rows("set/evidence.jsonl") {
        found.push(json!([row["change"]["from"], row["failing_test"]["tests"]]));
    }
    found.dedup();
    let killer = ["test_one.py::test_size"];
    assert_eq!(json!(found), json!([["==", killer], ["*", killer]]));
    // That test alone reaches the sum.
    assert_eq!(
        column(&scratch.rows("set/dropped.jsonl"), "reason"),
        ["unfinished"]
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_an_earlier_one_has_spoilt_kills_no_mutant_and_fails_no_sample() {
    let module = "def double(n):\n    unused = n - 1\n    result = n + n\n    return result\n";
    let tests = "from one import double\nSTATE = []\n\
                 def test_spoils(): STATE.append(double(0))\ndef test_clears(): STATE.clear()\n\
                 def test_suffers(): assert double(2) == 4 and not STATE\n";
    let scratch = with_project(&[("one.py", module), ("test_one.py", tests)]);

    scratch
        .run("build repo project --out set")
        .expect(Exit::Done, "-1  survived")
        .expect(Exit::Done, "1  kept");
    scratch.run_ok("verify set");

    let id = &scratch.rows("set/instances.jsonl")[0]["instance_id"];
    let sample =
        |mode| json!({"instance_id": id, "mode": mode, "completion": "\n    return result"});
    scratch.write_rows("samples.jsonl", &[sample("clean"), sample("buggy")]);
    scratch.run_ok("score samples.jsonl --dataset set --out scores");
    assert_eq!(
        column(&scratch.rows("scores/results.jsonl"), "verdict"),
        ["pass", "fail"]
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_wrapper_that_was_made_at_import_is_swapped() {
    let module = "def adding(function):\n    def wrapper(n):\n        return function(n) + 10\n    \
                  return wrapper\n\n@adding\ndef same(n):\n    return n\n";
    let tests = "import one\ndef test_same(): assert one.same(1) == 11\n";
    let scratch = with_project(&[("one.py", module), ("test_one.py", tests)]);

    // The statement that defines it does run at import, and the one inside it does not.
    let log = scratch
        .run_ok("build repo project --out set --verbose")
        .stderr;

    assert_eq!(
        functions(&scratch.rows("set/evidence.jsonl")),
        ["adding"].into()
    );
    assert!(
        log.contains("start=collected") && !log.contains("start=hasty"),
        "{log}"
    );
    scratch.run_ok("verify set");
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_needs_another_file_to_be_collected_is_no_false_killer() {
    let module = "def make(n):\n    unused = n - 1\n    result = n + n\n    return result\nMADE = make(2)\nSEEN = []\n";
    let scratch = with_project(&[
        ("one.py", module),
        ("test_a.py", "import one\none.SEEN.append(1)\n"),
        (
            "test_one.py",
            "import one\ndef test_make(): assert one.SEEN and one.MADE == 4\n",
        ),
    ]);

    scratch
        .run("build repo project --out set")
        .expect(Exit::Done, "-1  survived")
        .expect(Exit::Done, "1  kept");
}

#[test]
#[ignore = "needs pytest"]
fn what_tests_draw_is_seeded_and_a_second_build_runs_nothing() {
    let tests = "import os, random, secrets, uuid\nimport pytest\nfrom one import double\n\
                 @pytest.mark.parametrize('path', [os.path.abspath('one.py')])\n\
                 def test_draws(path):\n    \
                 drawn = [random.random(), random.Random().random(), uuid.uuid4(), secrets.token_hex()]\n    \
                 assert uuid.uuid4() not in drawn\n    \
                 if double(2) != 4: raise TypeError(drawn)\n";
    let scratch = with_project(&[("one.py", DOUBLE), ("test_one.py", tests)]);
    let build = "build repo project --verbose --out";
    let first = scratch.run_ok(&format!("{build} set")).stderr;
    scratch.run_ok(&format!("{build} cold --no-cache"));
    let second = scratch.run_ok(&format!("{build} warm")).stderr;

    // The message of this kind of exception is kept whole.
    let failure = &scratch.rows("set/evidence.jsonl")[0]["failing_test"];
    assert!(failure["message"].as_str().unwrap().contains("UUID("));
    assert_eq!(failure["test"], "test_one.py::test_draws[<project>/one.py]");
    assert_eq!(scratch.files("set"), scratch.files("cold"));
    assert_eq!(scratch.files("set"), scratch.files("warm"));
    assert!(!real_runs(&first).is_empty());
    assert_eq!(real_runs(&second), [""; 0]);
}

#[test]
#[ignore = "needs pytest"]
fn a_bug_that_an_earlier_test_hides_is_not_kept() {
    let module = "LIMIT = None\ndef limit(n):\n    global LIMIT\n    if LIMIT is None:\n        \
                  LIMIT = n + 1\n    result = LIMIT * 2\n    return result\n";
    let tests = "import one\ndef test_sets():\n    one.LIMIT = 3\n    one.limit(0)\n\
                 def test_limit(): assert one.limit(2) == 6\n";
    let scratch = with_project(&[("one.py", module), ("test_one.py", tests)]);

    scratch
        .run("build repo project --out set")
        .expect(Exit::Done, "-1  survived");

    assert_eq!(scratch.rows("set/dropped.jsonl")[0]["change"]["from"], "+");
    scratch.run_ok("verify set");
}
