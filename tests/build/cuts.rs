//! Every row holds a task: its prefix shows the bug, its suffix holds code, and it is no repeat.

use serde_json::Value;

use crate::support::{Exit, Scratch, column, count_distinct};

const BUILD: &str = "build humaneval --input problems.jsonl --out set";
const CASES: &str = include_str!("../cases/awkward_problems.jsonl");

/// A folder with one of the awkward problems.
fn with_case(task_id: &str) -> Scratch {
    let line = CASES.lines().find(|line| line.contains(task_id));
    let scratch = Scratch::new();
    scratch.write("problems.jsonl", line.unwrap());
    scratch
}

/// The last line of each buggy prefix.
fn prefix_endings(instances: &[Value]) -> Vec<&str> {
    column(instances, "buggy_prompt")
        .into_iter()
        .map(|prefix| prefix.rsplit('\n').next().unwrap().trim())
        .collect()
}

#[test]
fn a_comment_leaves_nothing_to_complete() {
    let scratch = with_case("case/comment-last");

    scratch.run_ok(BUILD);

    assert_eq!(scratch.read("set/instances.jsonl"), "");
    let dropped = scratch.rows("set/dropped.jsonl");
    assert_eq!(column(&dropped, "reason"), ["last_line"]);
}

#[test]
fn a_string_keeps_its_blank_line_and_is_not_cut_there() {
    let scratch = with_case("case/blank-line-in-string");

    scratch.run_ok(BUILD);

    assert_eq!(
        prefix_endings(&scratch.rows("set/instances.jsonl")),
        ["m = n - 1", "s = \"\"\"a", "b\"\"\""]
    );
    scratch.run_ok("verify set");
}

#[test]
fn a_hexadecimal_constant_is_changed() {
    let scratch = with_case("case/other-bases");

    scratch.run_ok(&format!("{BUILD} --bugs constant"));

    assert_eq!(
        prefix_endings(&scratch.rows("set/instances.jsonl")),
        ["m = n & 0xff", "m = n & 0xfd"]
    );
}

#[test]
fn a_removed_branch_is_cut_after_the_statement_that_takes_its_place() {
    let solution = "    if not n: return 0\n    ordered = sorted(n)\n    return ordered[0]\n";
    let scratch = Scratch::of_problem("T/0", solution, "candidate([]) == 0");

    scratch.run_ok(&format!("{BUILD} --recipe wide --bugs branch"));

    assert_eq!(
        prefix_endings(&scratch.rows("set/instances.jsonl")),
        ["ordered = sorted(n)"]
    );
}

#[test]
fn two_mutants_do_not_give_the_same_buggy_prefix() {
    // Changing the first 0 to 1 starts as removing the first branch does.
    let solution =
        "    if n == 0:\n        return 5\n    if n == 1:\n        return 7\n    return 9\n";
    let scratch = Scratch::of_problem(
        "T/0",
        solution,
        "[candidate(n) for n in range(3)] == [5, 7, 9]",
    );

    scratch.run_ok(&format!("{BUILD} --recipe wide --bugs constant,branch"));

    let instances = scratch.rows("set/instances.jsonl");
    assert_eq!(count_distinct(&instances, "buggy_prompt"), instances.len());
    let mut evidence = scratch.rows("set/evidence.jsonl");
    evidence.retain(|row| row["change"]["family"] == "branch");
    assert_eq!(column(&evidence, "suffix"), ["\n    return 9"]);
}

#[test]
fn a_mutant_whose_every_prefix_is_taken_is_a_duplicate() {
    // The first `0` to `1`, and the removal of the first branch, both give `if n == 1:`.
    let solution = "    if n == 0:\n        return 5\n    if n == 1:\n        return 7\n";
    let scratch = Scratch::of_problem("T/0", solution, "candidate(0) == 5");

    scratch
        .run(&format!("{BUILD} --recipe wide --bugs constant,branch"))
        .expect(Exit::Done, "-1  duplicate");
}
