use serde_json::json;

use crate::support::{Place, column, problem};

const BUILD: &str = "build humaneval --input problems.jsonl";

#[test]
fn every_site_is_kept_or_dropped_with_a_reason() {
    let place = Place::with_problems();
    let run = place.run(BUILD).expect(
        0,
        "T/broken yields nothing: its reference fails its own tests (fail;",
    );
    assert_eq!(
        run.stdout,
        "        7  sites in 3 problems
       -1  reference_fails  the reference fails its own tests
       -1  last_line        on the last line, which leaves no cut
       -1  survived         the mutant passes the tests
        4  kept
        7  instances from 2 problems

Wrote data-out/buggy-problems-paper
"
    );
    let dropped = place.rows("data-out/buggy-problems-paper/dropped.jsonl");
    assert_eq!(
        column(&dropped, "reason"),
        ["survived", "last_line", "reference_fails"]
    );
    assert!(
        dropped[0]["diff"]
            .as_str()
            .unwrap()
            .contains("\n-    total *= 1\n+    total /= 1\n")
    );
}

#[test]
fn rows_have_the_published_form_and_evidence() {
    let place = Place::with_problems();
    place.ok(&format!("{BUILD} --out set"));
    assert_eq!(
        place.read("set/instances.jsonl").lines().last().unwrap(),
        concat!(
            r#"{"task_id": "T/loop", "prompt": "def f(n):\n    \"\"\"Do it.\"\"\"\n", "entry_point": "f", "#,
            r#""canonical_solution": "    while n > 0:\n        n -= 1\n    return n\n", "#,
            r#""test": "def check(candidate):\n    assert candidate(3) == 0\n", "#,
            r#""clean_prompt": "def f(n):\n    \"\"\"Do it.\"\"\"\n    while n > 0:\n        n -= 1", "#,
            r#""buggy_prompt": "def f(n):\n    \"\"\"Do it.\"\"\"\n    while n > 0:\n        n += 1", "#,
            r#""instance_id": "buggyT/loop/6"}"#
        )
    );
    let evidence = place.rows("set/evidence.jsonl");
    assert_eq!(
        column(&evidence, "verdict"),
        ["fail", "fail", "fail", "fail", "fail", "fail", "timeout"]
    );
    assert_eq!(
        evidence[0]["suffix"],
        "\n    total *= 1\n    return total - 0"
    );
    assert_eq!(
        evidence[0]["position"],
        json!({"line": 3, "column": 19, "header_line": 1, "lines": 5})
    );
    assert_eq!(
        (
            &evidence[0]["failing_test"]["expected"],
            &evidence[0]["failing_test"]["actual"]
        ),
        (&json!("8"), &json!("4"))
    );
    let manifest = place.json("set/manifest.json");
    assert_eq!(
        manifest["outputs"]["evidence.jsonl"],
        bugsmith_records::sha256(place.read("set/evidence.jsonl").as_bytes())
    );
    assert_eq!(
        manifest["inputs"][0]["sha256"],
        bugsmith_records::sha256(place.read("problems.jsonl").as_bytes())
    );
}

#[test]
fn the_published_recipe_is_the_paper_recipe_with_the_defect() {
    let place = Place::with_problems();
    place.ok(&format!("{BUILD} --out published --recipe published"));
    place.ok(&format!("{BUILD} --out option --repeated-operator first"));
    let rows = place.rows("published/instances.jsonl");
    assert_eq!(rows, place.rows("option/instances.jsonl"));
    assert_eq!(rows[0]["buggy_prompt"], rows[2]["buggy_prompt"]);
    assert!(
        rows[0]["buggy_prompt"]
            .as_str()
            .unwrap()
            .ends_with("n - 1 + 2")
    );
}

#[test]
fn jobs_and_cache_do_not_change_a_byte() {
    let place = Place::with_problems();
    for (out, options) in [
        ("one", "--jobs 1 --no-cache"),
        ("many", "--jobs 64"),
        ("warm", ""),
    ] {
        place.ok(&format!("{BUILD} --out {out} {options}"));
        assert_eq!(place.files(out), place.files("one"));
    }
    assert_eq!(place.files("tmp").len(), 0, "scratch folders were left");
}

#[test]
fn keys_survive_reordering() {
    let place = Place::with_problems();
    let keys = || {
        place.ok(&format!("{BUILD} --out set"));
        let mut keys: Vec<_> = column(&place.rows("set/evidence.jsonl"), "key")
            .into_iter()
            .map(String::from)
            .collect();
        keys.sort();
        keys
    };
    let before = keys();
    place.write_rows(
        "problems.jsonl",
        &place
            .rows("problems.jsonl")
            .into_iter()
            .rev()
            .collect::<Vec<_>>(),
    );
    assert_eq!(keys(), before);
}

#[test]
fn the_reference_is_run_as_it_will_be_cut() {
    let place = Place::new();
    let solution = "    text = '''a\n\nb'''\n    n += len(text)\n    return n\n";
    place.write_rows(
        "problems.jsonl",
        &[problem("T/blank", solution, "candidate(0) == 4")],
    );
    place
        .run(BUILD)
        .expect(0, "T/blank yields nothing")
        .expect(0, "0  instances");
}

#[test]
fn bad_input_exits_2_and_writes_nothing() {
    let place = Place::with_problems();
    let clean = place.read("problems.jsonl");
    for (text, message) in [
        (
            clean.repeat(2),
            "problems.jsonl, line 4: repeated task_id \"T/sum\", first seen on line 1",
        ),
        (
            clean[..clean.len() - 9].to_owned(),
            "problems.jsonl, line 3: the record is cut off",
        ),
        (
            clean.replace("\"test\"", "\"tests\""),
            "problems.jsonl, line 1: missing field `test`",
        ),
        (String::new(), "problems.jsonl, line 1: the file is empty"),
    ] {
        place.write("problems.jsonl", text);
        place.run(BUILD).expect(2, message);
        assert!(!place.path("data-out").exists());
    }
    place
        .run("build humaneval --input absent.jsonl")
        .expect(2, "absent.jsonl: No such file");
}

#[test]
fn a_mutant_that_is_right_but_counts_up_to_its_argument_survives() {
    let place = Place::new();
    let solution = "    start = 6 if n > 6 else n\n    return next(d for d in range(start, 0, -1) if n % d == 6 % d == 0)\n";
    let endless = problem(
        "T/endless",
        "    while n > 0:\n        n -= 1\n    return n\n",
        "candidate(20000) == 0",
    );
    place.write_rows(
        "problems.jsonl",
        &[problem("T/gcd", solution, "candidate(20000) == 2"), endless],
    );
    place
        .run("build humaneval --input problems.jsonl --out set")
        .expect(0, "1 mutant was kept for a time-out");
    assert_eq!(
        column(&place.rows("set/dropped.jsonl"), "reason")[0],
        "survived"
    );
    place.ok("verify set --timeout 0.5");
}
