//! `--probe-prefixes`, what is made of its findings, and swaps of variables of one type.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::with_plus_set;
use crate::support::codenet::{Pair, with_codenet};
use crate::support::review_server::ReviewServer;
use crate::support::{Exit, Scratch, column, reference_file};

/// The `dead_prefix` of each cut of the flip on `line` of the solution, which counts from 1.
fn findings(solution: &str, assertion: &str, line: u64) -> Value {
    let scratch = Scratch::of_problem("T", solution, assertion);
    scratch.run_ok("build humaneval --input problems.jsonl --probe-prefixes --out set");

    let mut found = Vec::new();
    for evidence in scratch.rows("set/evidence.jsonl") {
        if evidence["position"]["line"] == line + 2 {
            found.push(evidence.get("dead_prefix").unwrap().clone());
        }
    }
    found.into()
}

#[test]
fn a_prefix_dies_once_it_answers_wrongly_on_any_test() {
    let solution = "    if n == 0:\n        return 1\n    m = 5\n    return m\n";
    // The first call is left open, and must not hide the second.
    let assertion = "candidate(0) == 1 and candidate(2) == 5";
    assert_eq!(findings(solution, assertion, 1), json!([false, true, true]));
}

#[test]
fn a_wrong_value_is_alive_until_it_crashes_or_never_ends() {
    let crashing = "    m = n + 1\n    k = 6 // m\n    return k\n";
    assert_eq!(
        findings(crashing, "candidate(1) == 3", 1),
        json!([false, true])
    );

    let endless = "    while n > 0:\n        n -= 1\n    m = n\n    k = m\n    return k\n";
    assert_eq!(
        findings(endless, "candidate(2) == 0", 2),
        json!([false, true, true])
    );
}

#[test]
fn what_appended_lines_could_catch_or_supply_is_alive() {
    let in_try = "    try:\n        m = 6 // (n + 1)\n    except KeyError:\n        m = 0\n    \
        k = m\n    return k\n";
    assert_eq!(
        findings(in_try, "candidate(1) == 3", 2),
        json!([false, false, false, true])
    );

    let later_helper = "    m = n + 1\n    return g(m)\ndef g(m):\n    return m\n";
    assert_eq!(
        findings(later_helper, "candidate(1) == 2", 1),
        json!([false, false, false])
    );
}

#[test]
fn neither_recursion_nor_changed_arguments_kill_a_prefix() {
    let recursive = "    if n > 1:\n        return f(n - 1) * 2\n    m = 1\n    return m\n";
    assert_eq!(
        findings(recursive, "candidate(2) == 2", 1),
        json!([false, false, false])
    );

    let in_place = "    n[0] += 1\n    m = n[0]\n    return m\n";
    assert_eq!(
        findings(in_place, "candidate([1]) == 2", 1),
        json!([false, false])
    );
}

#[test]
fn a_prefix_whose_control_fails_is_unknown() {
    let generator = "    yield n + 1\n    yield 0\n";
    assert_eq!(
        findings(generator, "list(candidate(1)) == [2, 0]", 1),
        json!([null])
    );

    let tests_need_the_suffix = "    return n + 1\nLIMIT = 2\n";
    assert_eq!(
        findings(tests_need_the_suffix, "candidate(1) == LIMIT", 1),
        json!([null])
    );
}

#[test]
fn a_contest_prefix_is_dead_once_its_output_cannot_become_the_answer() {
    let accepted = "n = int(input())\nif n > 2: n = 0\nprint(end='')\nprint(n)\nn = 1\nn = 2\n";
    let pair = |id, from, to| Pair::new(id, accepted.replace(from, to)).with_accepted(accepted);
    let scratch = with_codenet(&[
        pair("value", "n > 2", "n > 3"),
        pair("printed", "end=''", "end='7'"),
        pair("crash", "int(input())", "input()"),
        pair("exited", "n = 0", "exit(0)"),
        pair("begun", "end=''", "end=str(n)"),
    ]);

    scratch
        .run("build fixeval --codenet net --recipe wide --probe-prefixes --out set")
        .expect(Exit::Done, "could run: 3 of 5.");

    let mut dead = scratch.rows("set/evidence.jsonl");
    dead.retain(|evidence| evidence["dead_prefix"] == true);
    let mut ids = column(&dead, "rejected_id");
    ids.sort_unstable();
    assert_eq!(ids, ["crash", "exited", "printed"]);
}

#[test]
fn the_card_the_page_and_the_scores_tell_the_two_groups_apart() {
    let scratch = with_plus_set();
    let evidence = scratch.rows("set/evidence.jsonl");
    let dead: Vec<Value> = evidence
        .iter()
        .filter(|row| row["dead_prefix"] == true)
        .cloned()
        .collect();
    let alive = evidence.len() - dead.len();
    assert!(!dead.is_empty() && alive > 0);
    let line = format!("| Instances whose buggy prefix is dead | {} |", dead.len());
    assert!(scratch.read("set/README.md").contains(&line));

    let server = ReviewServer::start(&scratch, "one");
    let mut keys = column(&dead, "key");
    keys.sort_unstable();
    keys.dedup();
    let mut listed = server.keys("prefix=dead");
    listed.sort_unstable();
    assert_eq!(listed, keys);
    assert!(
        server
            .page("/records?prefix=dead")
            .contains(&format!("of which {} dead", dead.len()))
    );
    assert!(
        server
            .record_page(keys[0])
            .contains("before any appended line could run")
    );

    // A model that solves all clean prefixes, and just the buggy ones that are alive.
    let mut samples = Vec::new();
    for (row, instance) in evidence.iter().zip(scratch.rows("set/instances.jsonl")) {
        let right = format!(
            "{}{}",
            instance["clean_prompt"].as_str().unwrap(),
            row["suffix"].as_str().unwrap()
        );
        let buggy = if row["dead_prefix"] == true {
            ""
        } else {
            &right
        };
        for (mode, solution) in [("clean", right.as_str()), ("buggy", buggy)] {
            samples.push(
                json!({"instance_id": row["instance_id"], "mode": mode, "solution": solution}),
            );
        }
    }
    scratch.write_rows("samples.jsonl", &samples);
    scratch
        .run("score samples.jsonl --dataset set -k 1 --out scores")
        .expect(Exit::Done, "    dead      0.0%");
    let by_prefix = &scratch.json("scores/summary.json")["groups"][0]["by_prefix"];
    assert_eq!(by_prefix["alive"]["instances"], alive);
    assert_eq!(by_prefix["alive"]["pass_at_k"]["1"], 1.0);
    assert_eq!(by_prefix["dead"]["pass_at_k"]["1"], 0.0);

    scratch.run_ok("report scores --out report");
    let report = scratch.read("report/report.md");
    let row = report
        .lines()
        .find(|line| line.contains("| dead "))
        .unwrap();
    assert!(row.contains("-100.0"), "{row}");
}

#[test]
fn merged_shards_keep_their_findings() {
    let scratch = with_plus_set();
    scratch.run_in_shards(
        "build humaneval --input inputs/problems.jsonl --recipe plus",
        2,
    );
    assert_eq!(scratch.files("merged"), scratch.files("set"));
}

#[test]
fn plus_swaps_a_variable_only_for_one_of_its_type() {
    let solution = "    words = ['a']\n    k = 5\n    numbers = [n]\n    text = 'b'\n    \
        total = n + 0\n    rest = [x for x in numbers]\n    return total, len(words)\n";
    let scratch = Scratch::of_problem("T", solution, "candidate(2) == (2, 1)");

    let swaps = |recipe: &str| {
        scratch.run_ok(&format!(
            "build humaneval --input problems.jsonl --recipe {recipe} \
             --bugs variable --out {recipe}"
        ));
        let mut swaps = BTreeSet::new();
        for file in ["evidence", "dropped"] {
            for row in scratch.rows(&format!("{recipe}/{file}.jsonl")) {
                let change = &row["change"];
                swaps.insert(format!("{} {}", change["from"], change["to"]).replace('"', ""));
            }
        }
        Vec::from_iter(swaps)
    };

    assert_eq!(swaps("plus"), ["n k", "total k", "x total"]);
    assert!(swaps("wide").contains(&"n text".to_owned()));
}

#[test]
#[ignore = "needs the reference data"]
fn the_published_file_has_dead_prefixes() {
    let scratch = Scratch::new();
    let humaneval = reference_file("humaneval/HumanEval.jsonl.gz");

    scratch
        .run(&format!(
            "build humaneval --input {humaneval} --recipe published --probe-prefixes --out set"
        ))
        .expect(Exit::Done, "matches the published file")
        .expect(Exit::Done, "could run: 443 of 1,896.\n");

    let evidence = scratch.rows("set/evidence.jsonl");
    assert_eq!(evidence[0]["dead_prefix"], false);
    assert_eq!(evidence[3]["dead_prefix"], true);
}
