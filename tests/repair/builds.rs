//! `--task repair`, `--bugs given` and `--bugs-per-program`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{BUGGY, BUILD, assert_rows_score_as_built, id_of, with_set};
use crate::review::BUILD_CHOSEN_PAIRS;
use crate::support::codenet::{Pair, with_codenet};
use crate::support::{Exit, Scratch, column, problem};

/// A problem of so many lines, each of which has a flip that fails alone and with any others.
fn long_problem(task_id: &str, lines: u32) -> Value {
    let steps: String = (0..lines)
        .map(|line| format!("    n += {}\n", 1_u64 << line))
        .collect();
    let total = (1_u64 << lines) - 1;
    problem(
        task_id,
        &format!("{steps}    return n\n"),
        &format!("candidate(0) == {total}"),
    )
}

fn bug_counts(scratch: &Scratch, folder: &str) -> Value {
    scratch.json(&format!("{folder}/manifest.json"))["funnel"]["instances_by_bugs"].clone()
}

#[test]
fn a_row_is_two_whole_programs_and_a_last_line_counts() {
    let scratch = Scratch::of_problem("T/0", "    return n + 1\n", "candidate(1) == 2");

    scratch.run_ok(BUILD);

    let folder = "data-out/buggy-problems-paper-repair";
    let [row] = &scratch.rows(&format!("{folder}/instances.jsonl"))[..] else {
        panic!()
    };
    let [proof] = &scratch.rows(&format!("{folder}/evidence.jsonl"))[..] else {
        panic!()
    };
    assert_eq!(row.as_object().unwrap().len(), 8);
    assert_eq!(
        row["clean_prompt"],
        "def f(n):\n    \"\"\"Do it.\"\"\"\n    return n + 1"
    );
    assert_eq!(
        row["buggy_prompt"],
        "def f(n):\n    \"\"\"Do it.\"\"\"\n    return n - 1"
    );
    assert_eq!(proof["suffix"], "");
    assert_eq!(proof["failing_test"]["actual"], "0");
    let bug = json!({
        "family": "flip", "from": "+", "to": "-",
        "line": 3, "column": 14, "buggy_line": 3, "key": proof["key"],
    });
    assert_eq!(proof["bugs"], json!([bug]));
    assert_eq!(
        scratch.json(&format!("{folder}/manifest.json"))["task"],
        "repair"
    );
}

#[test]
fn a_combination_lists_its_bugs_which_are_rows_of_their_own() {
    let scratch = with_set();
    let id = id_of(&scratch, BUGGY);
    let evidence = scratch.rows("set/evidence.jsonl");

    let row = evidence
        .iter()
        .find(|row| row["instance_id"] == id)
        .unwrap();
    let bugs = row["bugs"].as_array().unwrap();
    assert_eq!(row["change"]["family"], "combination");
    assert_eq!(column(bugs, "to"), ["<", "-="]);
    assert_eq!([&bugs[0]["line"], &bugs[1]["line"]], [5, 6]);
    for key in column(bugs, "key") {
        assert!(column(&evidence, "key").contains(&key));
    }
    assert_rows_score_as_built(&scratch);
}

#[test]
fn bugs_that_hide_each_other_are_not_combined() {
    // The flips of the first two lines cancel out.
    let solution = "    n = n + 1\n    n = n - 1\n    return n * 3\n";
    let scratch = Scratch::of_problem("T/0", solution, "candidate(4) == 12");

    scratch.run_ok(&format!("{BUILD} --bugs-per-program 2,3 --out set"));

    assert_eq!(bug_counts(&scratch, "set"), json!({"2": 2}));
    let dropped = scratch.rows("set/dropped.jsonl");
    assert_eq!(
        column(&dropped, "reason"),
        [
            "single_bug",
            "single_bug",
            "single_bug",
            "survived",
            "partly_mended"
        ]
    );
    assert_eq!(
        dropped[4]["failing_test"]["message"],
        "no test fails with only the bugs on lines 3, 4"
    );
}

#[test]
fn bugs_of_one_line_or_one_statement_are_not_combined() {
    let solution = "    if n > 0: n = n + 2 + 4\n    return (n + 8\n        + 16)\n";
    let scratch = Scratch::of_problem("T/0", solution, "candidate(1) == 31");

    scratch.run_ok(&format!("{BUILD} --bugs-per-program 2,3 --out set"));

    assert_eq!(bug_counts(&scratch, "set"), json!({"2": 6}));
    for row in scratch.rows("set/evidence.jsonl") {
        assert_eq!(row["bugs"][0]["line"], 3);
        assert_ne!(row["bugs"][1]["line"], 3);
    }
}

#[test]
fn the_draw_follows_the_seed_and_not_the_workers_or_the_shards() {
    let scratch = Scratch::of_problems(&[
        long_problem("A", 9),
        long_problem("B", 8),
        long_problem("C", 7),
    ]);
    let build = format!("{BUILD} --bugs-per-program 1,2,3");

    scratch.run_ok(&format!("{build} --out set"));
    scratch.run_in_shards(&format!("{build} --jobs 1 --no-cache"), 2);
    scratch.run_ok(&format!("{build} --seed 1 --out other"));

    assert_eq!(
        bug_counts(&scratch, "set"),
        json!({"1": 24, "2": 30, "3": 30})
    );
    assert_eq!(scratch.files("merged"), scratch.files("set"));
    assert_eq!(bug_counts(&scratch, "other"), bug_counts(&scratch, "set"));
    assert_ne!(
        scratch.read("other/instances.jsonl"),
        scratch.read("set/instances.jsonl")
    );
}

#[test]
fn under_a_cap_the_sizes_share_the_rows_and_the_runs_follow_those() {
    let scratch = Scratch::of_problems(&[long_problem("A", 60)]);

    let options = "--bugs-per-program 1,2,3 --max-per-problem 7 --verbose";
    let run = scratch.run_ok(&format!("{BUILD} {options} --out set"));

    assert_eq!(bug_counts(&scratch, "set"), json!({"1": 3, "2": 2, "3": 2}));
    // The reference, nine mutants, two pairs, and two triples with three pairs each.
    let runs = run.stderr.matches(": ran program=").count();
    assert!((14..=20).contains(&runs), "{}", run.stderr);
}

#[test]
fn an_excluded_bug_takes_its_combinations_along_and_moves_no_other() {
    let scratch = Scratch::of_problems(&[long_problem("A", 4)]);
    let build = format!("{BUILD} --bugs-per-program 1,2");
    scratch.run_ok(&format!("{build} --out set"));
    let before = scratch.rows("set/evidence.jsonl");
    let key = &before[0]["key"];
    scratch.write_rows(
        "decisions.jsonl",
        &[json!({"key": key, "decision": "exclude"})],
    );
    let samples = before
        .iter()
        .map(|row| json!({"instance_id": row["instance_id"], "solution": ""}));
    scratch.write_rows("samples.jsonl", &Vec::from_iter(samples));

    scratch.run_ok(&format!("{build} --decisions decisions.jsonl --out again"));
    scratch.run_ok("subset set --decisions decisions.jsonl --out errata");
    scratch.run_ok("score samples.jsonl --dataset again --skip-excluded -k 1 --out scores");

    let mut left = before.clone();
    left.retain(|row| {
        row["bugs"]
            .as_array()
            .unwrap()
            .iter()
            .all(|bug| &bug["key"] != key)
    });
    assert_eq!(left.len(), 6);
    assert_eq!(scratch.rows("again/evidence.jsonl"), left);
    assert_eq!(scratch.rows("errata/evidence.jsonl"), left);
    assert_eq!(scratch.rows("scores/results.jsonl").len(), left.len());
}

fn with_given_bugs() -> Scratch {
    let solution = "    m = n + 1\n\n    m *= 2\n    return m\n";
    let mut problems = Vec::new();
    for (task_id, buggy) in [
        (
            "changed",
            "    m = n + 2  # BUG\n    m *= 2\n    return m  \n",
        ),
        (
            "added",
            "    m = n + 1\n    m *= 2\n    m += 1\n    return m\n",
        ),
        ("missing", "    m = n + 1\n    return m\n"),
        ("last", "    m = n + 1\n    m *= 2\n    return n\n"),
        ("harmless", "    m = 1 + n\n    m *= 2\n    return m\n"),
        ("broken", "    m = n +\n    m *= 2\n    return m\n"),
    ] {
        let mut problem = problem(task_id, solution, "candidate(1) == 4");
        problem["buggy_solution"] = json!(buggy);
        problems.push(problem);
    }
    problems.push(problem("without", solution, "candidate(1) == 4"));
    Scratch::of_problems(&problems)
}

#[test]
fn a_given_bug_is_proved_like_any_other() {
    let scratch = with_given_bugs();

    scratch
        .run(&format!("{BUILD} --bugs given --out set"))
        .expect(Exit::Done, "1 problem has no `buggy_solution`");

    let evidence = scratch.rows("set/evidence.jsonl");
    let bugs = Vec::from_iter(evidence.iter().map(|row| row["bugs"][0].clone()));
    assert_eq!(
        column(&evidence, "task_id"),
        ["changed", "added", "missing", "last"]
    );
    assert_eq!(
        BTreeSet::from_iter(column(&bugs, "family")),
        ["given"].into()
    );
    assert_eq!(
        column(&bugs, "kind"),
        [
            "constant",
            "extra_statement",
            "missing_statement",
            "variable"
        ]
    );
    assert_eq!(
        Vec::from_iter(bugs.iter().map(|bug| &bug["buggy_line"])),
        [3, 5, 4, 5]
    );
    assert_eq!(
        column(&scratch.rows("set/dropped.jsonl"), "reason"),
        ["survived", "syntax_error"]
    );
    assert_rows_score_as_built(&scratch);
}

#[test]
fn a_given_bug_gives_prefixes_too() {
    let scratch = with_given_bugs();

    scratch.run_ok("build humaneval --input problems.jsonl --bugs given --out set");

    let rows = scratch.rows("set/instances.jsonl");
    let last_lines = column(&rows, "buggy_prompt")
        .into_iter()
        .map(|it| it.lines().last().unwrap().trim());
    assert_eq!(column(&rows, "task_id"), ["changed", "changed", "added"]);
    assert_eq!(
        Vec::from_iter(last_lines),
        ["m = n + 2", "m *= 2", "m += 1"]
    );
    scratch.run_ok("verify set");
}

#[test]
fn a_pair_is_whole_and_its_distance_is_that_of_the_programs() {
    let accepted = "n = int(input())\nif n > 2:\n    n = 0\nprint(n)\n";
    let pair = |id, rejected: &str| Pair::new(id, rejected).with_accepted(accepted);
    let scratch = with_codenet(&[
        pair("s1", &accepted.replace("print(n)", "print(n + 1)")),
        pair("s2", &accepted.replace("print(n)", "    print(n)")),
        pair("s3", "print(int(input()) + 1)\n")
            .with_accepted("print((n := int(input())) * (n < 3))\n"),
        pair(
            "s4",
            &accepted.replace(
                "print(n)",
                "print(n + 1 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0 + 0)",
            ),
        ),
    ]);

    scratch.run_ok(&format!("{BUILD_CHOSEN_PAIRS} --task repair --recipe wide"));

    let evidence = scratch.rows("set/evidence.jsonl");
    assert_eq!(column(&evidence, "rejected_id"), ["s1", "s2", "s3"]);
    assert_eq!([&evidence[0]["distance"], &evidence[1]["distance"]], [2, 0]);
    assert_eq!(
        column(&scratch.rows("set/dropped.jsonl"), "reason"),
        ["distance"]
    );
    for (row, proof) in scratch.rows("set/instances.jsonl").iter().zip(&evidence) {
        let lines = row["buggy_prompt"].as_str().unwrap().lines().count();
        assert_eq!(proof["bugs"][0]["buggy_line"], lines);
        assert_eq!(proof["suffix"], "");
    }
    assert_rows_score_as_built(&scratch);
}

#[test]
fn plus_makes_no_cuts_and_no_probes_for_repair() {
    let scratch = with_set();

    scratch.run_ok(&format!("{BUILD} --recipe plus --out mutants"));
    scratch.run_ok("build fixeval --sample --task repair --recipe plus --out pairs");

    for folder in ["mutants", "pairs"] {
        let funnel = &scratch.json(&format!("{folder}/manifest.json"))["funnel"];
        assert_eq!(funnel["kept"], funnel["instances"]);
        assert_eq!(funnel["prefixes"], Value::Null);
        scratch.run_ok(&format!("verify {folder}"));
    }
}

#[test]
fn an_option_of_the_other_task_is_refused_by_name() {
    let scratch = with_set();
    scratch.write("samples.jsonl", "");
    scratch.write("project/a.py", "def f(): pass");
    scratch.run_ok("build humaneval --input problems.jsonl --out prefixes");
    let mutants = "build humaneval --input problems.jsonl";
    let pairs = "build fixeval --sample --task repair";
    let complete = "complete --endpoint http://127.0.0.1:1/v1 --model m --dataset";

    for (command, option) in [
        (mutants, "--bugs-per-program 2"),
        ("build repo project", "--bugs-per-program 1"),
        ("build repo project --task repair", "--probe-prefixes"),
        ("build repo project", "--bugs given"),
        (mutants, "--bugs given"),
        (BUILD, "--probe-prefixes"),
        (BUILD, "--recipe published"),
        (BUILD, "--repeated-operator first"),
        (BUILD, "--bugs-per-program 6"),
        (&format!("{BUILD} --bugs given"), "--bugs-per-program 2"),
        (pairs, "--cut half"),
        (pairs, "--align-cuts"),
        (pairs, "--probe-prefixes"),
        (pairs, "--rule no_control_flow"),
        (pairs, "--no-rule prefix_is_solution"),
        ("subset set", "--alive"),
        (&format!("{complete} set"), "--mode clean"),
        (&format!("{complete} set"), "--method removal"),
        (&format!("{complete} prefixes"), "--hint none"),
        ("score samples.jsonl --dataset set", "--mode clean"),
    ] {
        let name = option.split(' ').next().unwrap();
        scratch
            .run(&format!("{command} {option} --out out"))
            .expect(Exit::BadInput, name);
        assert!(!scratch.path("out").exists(), "{command} {option}");
    }
}
