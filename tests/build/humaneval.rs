//! `bugsmith build humaneval` on small problems: its funnel, its rows and its refusals.

use bugsmith_files::sha256;
use serde_json::json;

use crate::support::{Exit, Scratch, column, problem};

const BUILD: &str = "build humaneval --input problems.jsonl";

#[test]
fn every_site_is_kept_or_dropped_with_a_reason() {
    let scratch = Scratch::with_problems();

    let warning = "T/broken yields nothing: its reference fails its own tests (fail;";
    let run = scratch.run(BUILD).expect(Exit::Done, warning);

    let funnel = concat!(
        "        7  sites in 3 problems\n",
        "       -1  reference_fails  the reference fails its own tests\n",
        "       -1  last_line        on the last line, which leaves no cut\n",
        "       -1  survived         the mutant passes the tests\n",
        "        4  kept\n",
        "        7  instances from 2 problems\n",
        "\n",
        "Wrote data-out/buggy-problems-paper\n",
    );
    assert_eq!(run.stdout, funnel);

    let dropped = scratch.rows("data-out/buggy-problems-paper/dropped.jsonl");
    assert_eq!(
        column(&dropped, "reason"),
        ["survived", "last_line", "reference_fails"]
    );
    let diff = dropped[0]["diff"].as_str().unwrap();
    assert!(diff.contains("\n-    total *= 1\n+    total /= 1\n"));
}

#[test]
fn rows_have_the_published_form_and_evidence() {
    let scratch = Scratch::with_problems();

    scratch.run_ok(&format!("{BUILD} --out set"));

    let last_row = concat!(
        r#"{"task_id": "T/loop", "#,
        r#""prompt": "def f(n):\n    \"\"\"Do it.\"\"\"\n", "#,
        r#""entry_point": "f", "#,
        r#""canonical_solution": "    while n > 0:\n        n -= 1\n    return n\n", "#,
        r#""test": "def check(candidate):\n    assert candidate(3) == 0\n", "#,
        r#""clean_prompt": "#,
        r#""def f(n):\n    \"\"\"Do it.\"\"\"\n    while n > 0:\n        n -= 1", "#,
        r#""buggy_prompt": "#,
        r#""def f(n):\n    \"\"\"Do it.\"\"\"\n    while n > 0:\n        n += 1", "#,
        r#""instance_id": "buggyT/loop/3b5961ff-9a8b20e7d46a"}"#
    );
    let instances = scratch.read("set/instances.jsonl");
    assert_eq!(instances.lines().last().unwrap(), last_row);

    let evidence = scratch.rows("set/evidence.jsonl");
    assert_eq!(
        column(&evidence, "verdict"),
        ["fail", "fail", "fail", "fail", "fail", "fail", "timeout"]
    );
    let first = &evidence[0];
    assert_eq!(first["suffix"], "\n    total *= 1\n    return total - 0");
    assert_eq!(
        first["position"],
        json!({"line": 3, "column": 19, "header_line": 1, "lines": 5})
    );
    assert_eq!(first["failing_test"]["expected"], "8");
    assert_eq!(first["failing_test"]["actual"], "4");

    let manifest = scratch.json("set/manifest.json");
    assert_eq!(
        manifest["outputs"]["evidence.jsonl"],
        sha256(scratch.read("set/evidence.jsonl").as_bytes())
    );
    assert_eq!(
        manifest["inputs"][0]["sha256"],
        sha256(scratch.read("problems.jsonl").as_bytes())
    );
}

#[test]
fn the_published_recipe_is_the_paper_recipe_with_the_defect() {
    let scratch = Scratch::with_problems();

    scratch.run_ok(&format!("{BUILD} --out published --recipe published"));
    scratch.run_ok(&format!("{BUILD} --out option --repeated-operator first"));

    let rows = scratch.rows("published/instances.jsonl");
    assert_eq!(rows, scratch.rows("option/instances.jsonl"));
    // The defect is that both sites of `n + 1 + 2` change its first operator.
    let buggy_prefixes = column(&rows, "buggy_prompt");
    assert_eq!(buggy_prefixes[0], buggy_prefixes[2]);
    assert!(buggy_prefixes[0].ends_with("n - 1 + 2"));
}

#[test]
fn jobs_and_cache_do_not_change_a_byte() {
    let scratch = Scratch::with_problems();

    for (out, options) in [
        ("one", "--jobs 1 --no-cache"),
        ("many", "--jobs 64"),
        ("warm", ""),
    ] {
        scratch.run_ok(&format!("{BUILD} --out {out} {options}"));
        assert_eq!(scratch.files(out), scratch.files("one"));
    }

    assert_eq!(scratch.files("tmp").len(), 0, "scratch folders were left");
}

/// Builds the problems, and returns the keys of the instances in sorted order.
fn build_sorted_keys(scratch: &Scratch) -> Vec<String> {
    scratch.run_ok(&format!("{BUILD} --out set"));
    let evidence = scratch.rows("set/evidence.jsonl");
    let mut keys = column(&evidence, "key");
    keys.sort();
    keys.into_iter().map(String::from).collect()
}

#[test]
fn keys_survive_reordering() {
    let scratch = Scratch::with_problems();
    let before = build_sorted_keys(&scratch);

    let mut problems = scratch.rows("problems.jsonl");
    problems.reverse();
    scratch.write_rows("problems.jsonl", &problems);

    assert_eq!(build_sorted_keys(&scratch), before);
}

#[test]
fn the_reference_is_run_as_it_will_be_cut() {
    // Cutting drops the blank lines of a docstring, and so shortens this one.
    let solution = "    def g():\n        '''a\n\nb'''\n    n += len(g.__doc__)\n    return n\n";
    let scratch = Scratch::of_problem("T/blank", solution, "candidate(0) == 4");

    scratch
        .run(BUILD)
        .expect(Exit::Done, "T/blank yields nothing")
        .expect(Exit::Done, "0  instances");
}

#[test]
fn bad_input_exits_2_and_writes_nothing() {
    let scratch = Scratch::with_problems();
    let good = scratch.read("problems.jsonl");
    let cases = [
        (
            good.repeat(2),
            "problems.jsonl, line 4: repeated task_id \"T/sum\", first seen on line 1",
        ),
        (
            good[..good.len() - 9].to_owned(),
            "problems.jsonl, line 3: the record is cut off",
        ),
        (
            good.replace("\"test\"", "\"tests\""),
            "problems.jsonl, line 1: missing field `test`",
        ),
        (String::new(), "problems.jsonl, line 1: the file is empty"),
    ];

    for (text, complaint) in cases {
        scratch.write("problems.jsonl", text);
        scratch.run(BUILD).expect(Exit::BadInput, complaint);
        assert!(!scratch.path("data-out").exists());
    }
    scratch
        .run("build humaneval --input absent.jsonl")
        .expect(Exit::BadInput, "absent.jsonl: No such file");
}

#[test]
fn a_mutant_that_is_right_but_counts_up_to_its_argument_survives() {
    let solution = concat!(
        "    start = 6 if n > 6 else n\n",
        "    return next(d for d in range(start, 0, -1) if n % d == 6 % d == 0)\n",
    );
    let gcd = problem("T/gcd", solution, "candidate(20000) == 2");
    let endless = problem(
        "T/endless",
        "    while n > 0:\n        n -= 1\n    return n\n",
        "candidate(20000) == 0",
    );
    let scratch = Scratch::of_problems(&[gcd, endless]);

    scratch
        .run("build humaneval --input problems.jsonl --out set")
        .expect(Exit::Done, "1 mutant was kept for a time-out");

    let dropped = scratch.rows("set/dropped.jsonl");
    assert_eq!(column(&dropped, "reason")[0], "survived");
    scratch.run_ok("verify set --timeout 0.5");
}
