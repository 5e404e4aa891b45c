//! Answers are compared as the statement says.

use serde_json::{Value, json};

use super::{BUILD, Pair, drop_reasons, with_codenet, with_one_pair, write_statement};
use crate::support::{Scratch, parse_rows};

const CASES: &str = include_str!("../../cases/contest_answers.jsonl");

/// A data set of one problem, with the case's Output section and its one test.
fn with_set_for(case: &Value) -> Scratch {
    let text = |field: &str| case[field].as_str().unwrap();
    let accepted = format!("answer = {:?}\nprint(answer)", text("output").trim());
    let rejected = accepted.replace("= \"", "= \"x");
    let scratch = with_codenet(&[Pair::new("s1", rejected).with_accepted(accepted)]);
    let sections = [
        ("Problem Statement", "Solve it."),
        ("Output", text("output_section")),
    ];
    write_statement(&scratch, &sections, &[(text("input"), text("output"))]);
    scratch.run_ok(&format!("{BUILD} --recipe wide"));
    scratch
}

fn score(scratch: &Scratch, program: &Value) -> Value {
    scratch.write_rows(
        "samples.jsonl",
        &[json!({"task_id": "p00001", "solution": program})],
    );
    scratch.run_ok("score samples.jsonl --dataset set -k 1 --out scores");
    scratch.rows("scores/results.jsonl")[0]["verdict"].clone()
}

#[test]
fn every_case_gets_its_verdict() {
    for case in parse_rows(CASES) {
        let scratch = with_set_for(&case);
        assert_eq!(
            score(&scratch, &case["program"]),
            case["expect"],
            "{}",
            case["name"]
        );
    }
}

#[test]
fn a_folder_that_records_no_comparison_keeps_the_one_it_was_built_with() {
    let whole_number = parse_rows(CASES).remove(0);
    let scratch = with_set_for(&whole_number);
    let mut problem = scratch.rows("set/problems.jsonl").remove(0);
    let comparison = problem.as_object_mut().unwrap().remove("comparison");
    assert_eq!(comparison.unwrap()["absolute_error"], 1e-5);
    scratch.write_rows("set/problems.jsonl", &[problem]);

    assert_eq!(score(&scratch, &whole_number["program"]), "fail");
}

#[test]
fn a_build_compares_as_score_does() {
    let right = "n = int(input())\nprint(n % 3 / 1)";
    let scratch =
        with_codenet(&[Pair::new("s1", right.replace("())", "()) + 1")).with_accepted(right)]);
    scratch.run_ok(&format!("{BUILD} --recipe wide"));
    assert_eq!(drop_reasons(&scratch)["s1"], "accepted_fails");

    let tolerance = "It, with an error of at most 0.01.";
    scratch.replace_in("net/problem_descriptions/p00001.html", "It.", tolerance);
    scratch.run_ok(&format!("{BUILD} --recipe wide"));
    assert_eq!(scratch.rows("set/instances.jsonl").len(), 1);
    scratch.run_ok("verify set");
}

#[test]
fn a_problem_with_several_right_answers_is_dropped_under_that_name() {
    let scratch = with_one_pair();
    let choice = "If there are several, print any of them.";
    scratch.replace_in("net/problem_descriptions/p00001.html", "It.", choice);

    scratch.run_ok(BUILD);

    assert_eq!(drop_reasons(&scratch)["s1"], "several_answers");
}
