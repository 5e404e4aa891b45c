//! `bugsmith diff`.

use serde_json::json;

use super::printed_json;
use crate::support::{Exit, Scratch, column, problem, reference_file};

#[test]
fn a_folder_equals_its_bare_file_and_another_recipe_is_named_by_its_settings() {
    let scratch = Scratch::with_mutants();

    scratch
        .run("diff set set/instances.jsonl")
        .expect(Exit::Done, "0 changed, 0 removed, 0 added, 7 the same");

    scratch.run_ok("build humaneval --input problems.jsonl --out published --recipe published");
    let changed_row = "buggyT/sum/122a11cb-619b745bbc93: buggy_prompt\n    - total = n - 1 + 2\n    + total = n + 1 - 2";
    scratch
        .run("diff published set")
        .expect(Exit::Findings, "repeated_operator: \"first\" → \"own\"")
        .expect(Exit::Findings, changed_row)
        .expect(Exit::Findings, "2 changed, 0 removed");
}

#[test]
fn rows_are_matched_by_content_and_removed_ones_have_their_reasons() {
    let scratch = Scratch::with_mutants();
    let mut problems = scratch.rows("problems.jsonl");

    problems.reverse();
    scratch.write_rows("problems.jsonl", &problems);
    scratch.run_ok("build humaneval --input problems.jsonl --out other");
    scratch
        .run("diff set other")
        .expect(Exit::Done, "0 added, 7 the same\n");

    problems[1]["test"] = json!("def check(candidate): pass");
    let new = problem("T/new", "    n += 1\n    return n\n", "candidate(1) == 2");
    problems.push(new);
    scratch.write_rows("problems.jsonl", &problems);
    scratch.run_ok("build humaneval --input problems.jsonl --out other");
    let run = scratch
        .run("diff set other --json")
        .expect_exit(Exit::Findings);

    let difference = printed_json(&run);
    let removed = difference["removed"].as_array().unwrap();
    assert_eq!(column(removed, "reason"), ["survived"; 3]);
    let added = difference["added"].as_array().unwrap();
    assert_eq!(column(added, "buggy_line"), ["n -= 1"]);
}

#[test]
fn contest_tests_are_compared_only_where_both_sides_have_them() {
    let scratch = Scratch::new();
    scratch.run_ok("build fixeval --sample --out pairs");

    scratch.write("bare.jsonl", scratch.read("pairs/instances.jsonl"));
    scratch
        .run("diff pairs bare.jsonl")
        .expect(Exit::Done, "0 changed")
        .expect(Exit::Done, "tests are not compared");

    scratch.run_ok("build fixeval --sample --out other");
    scratch.replace_in("other/tests.jsonl", "\"input\": \"", "\"input\": \"0");
    let run = scratch
        .run("diff pairs other")
        .expect(Exit::Findings, ": test\n");
    assert!(!run.stderr.contains("not compared"));
}

#[test]
#[ignore = "needs the reference data"]
fn the_published_file_differs_from_the_paper_recipe_in_29_rows() {
    let scratch = Scratch::new();
    let published = reference_file("humaneval/humaneval_large_instances.jsonl.gz");
    let humaneval = reference_file("humaneval/HumanEval.jsonl.gz");
    scratch.run_ok(&format!("build humaneval --input {humaneval} --out set"));

    let summary = "29 changed, 0 removed, 0 added, 1,867 the same";
    scratch
        .run(&format!("diff {published} set"))
        .expect(Exit::Findings, summary);
}
