//! The forms in which submissions, statements and tests may come.

use std::fs;

use serde_json::{Value, json};

use super::{ACCEPTED, BUILD, REJECTED, STATEMENT_PAGE, drop_reasons, with_one_pair};
use crate::support::{Exit, Run, Scratch, reference_file};

fn tar(scratch: &Scratch, arguments: &str) {
    Run::of(scratch.program("tar").args(arguments.split(' '))).expect_exit(Exit::Done);
}

/// Builds with `options`, and asserts that the rows are those of `set`.
#[track_caller]
fn assert_builds_the_same_rows(scratch: &Scratch, options: &str) {
    scratch.run_ok(&format!("build fixeval --out other {options}"));
    assert_eq!(
        scratch.read("other/evidence.jsonl"),
        scratch.read("set/evidence.jsonl")
    );
    assert_eq!(
        scratch.read("other/instances.jsonl"),
        scratch.read("set/instances.jsonl")
    );
}

/// A table as a spreadsheet may save it: with a byte-order mark, semicolons, CRLF and empty rows.
fn resaved(table: &str) -> String {
    let table = table.replace(',', ";").replace('\n', "\r\n;;;\r\n\r\n");
    format!("\u{feff}{table}")
}

#[test]
fn an_archive_in_any_order_and_a_resaved_table_give_the_same_rows() {
    let scratch = with_one_pair();
    scratch.run_ok(BUILD);

    tar(
        &scratch,
        "czf first.tar.gz net/data net/metadata net/problem_descriptions",
    );
    assert_builds_the_same_rows(&scratch, "--codenet first.tar.gz --jobs 1");

    tar(
        &scratch,
        "cPf second.tar --transform s,^net,../../escape, \
         net/problem_descriptions net/metadata net/data",
    );
    assert_builds_the_same_rows(&scratch, "--codenet second.tar --jobs 9 --no-cache");

    for table in ["net/metadata/p00001.csv", "net/metadata/problem_list.csv"] {
        scratch.write(table, resaved(&scratch.read(table)));
    }
    assert_builds_the_same_rows(&scratch, "--codenet net");
}

#[test]
fn a_value_that_codenet_does_not_have_is_named() {
    for (table, known, unknown) in [
        ("problem_list", ",AtCoder,", "AtCodr"),
        ("p00001", ",Python,", "Python3"),
        ("p00001", ",Python,", "Python."),
    ] {
        let scratch = with_one_pair();
        let table = format!("net/metadata/{table}.csv");
        scratch.write(
            &table,
            scratch
                .read(&table)
                .replacen(known, &format!(",{unknown},"), 1),
        );

        let stderr = scratch.run(BUILD).stderr;

        assert!(stderr.contains(&format!("{unknown:?}")), "{stderr}");
    }
}

#[test]
fn a_cut_off_archive_is_named() {
    let scratch = with_one_pair();
    tar(&scratch, "czf whole.tar.gz net");
    tar(
        &scratch,
        "cf whole.tar net/metadata/problem_list.csv net/problem_descriptions",
    );

    for (name, whole, length) in [
        ("cut.tar.gz", "whole.tar.gz", 400),
        ("cut.tar", "whole.tar", 1024),
    ] {
        let bytes = fs::read(scratch.path(whole)).unwrap();
        scratch.write(name, &bytes[..length]);
        scratch
            .run(&format!("build fixeval --codenet {name}"))
            .expect(Exit::BadInput, &format!("{name}: the archive is cut off"));
    }
}

#[test]
fn a_cut_off_table_is_named() {
    let scratch = with_one_pair();
    let table = scratch.read("net/metadata/p00001.csv");
    let cut_off = table.strip_suffix(" Answer,\n").unwrap();
    scratch.write("net/metadata/p00001.csv", cut_off);

    scratch
        .run(BUILD)
        .expect(Exit::BadInput, "p00001.csv, line 3: the row is cut off");
}

#[test]
fn a_problem_without_tests_is_dropped_and_judge_tests_are_found_by_rule() {
    let scratch = with_one_pair();
    let (without_samples, _) = STATEMENT_PAGE.split_once("<h3>Sample").unwrap();
    scratch.write("net/problem_descriptions/p00001.html", without_samples);

    scratch.run_ok(BUILD);
    assert_eq!(drop_reasons(&scratch)["s1"], "no_tests");

    // The problem is task A of contest 200, so this test is another problem's.
    scratch.write("judge/abc300/A/in/big.txt", "3\n");
    scratch
        .run(&format!("{BUILD} --tests judge"))
        .expect(Exit::Done, "no problem has judge tests");

    scratch.write("judge/abc200/A/in/big.txt", "3\n");
    scratch.write("judge/abc200/A/out/big.txt", "0\n");
    scratch
        .run(&format!("{BUILD} --tests judge"))
        .expect(Exit::Done, "1  instance ");
    assert_eq!(
        scratch.rows("set/tests.jsonl"),
        [json!({"task_id": "p00001", "name": "big.txt", "input": "3\n", "output": "0\n"})]
    );
}

/// The one pair, as a row of RunBugRun.
fn runbugrun_row() -> String {
    let row = json!({
        "problem_id": "p00001",
        "buggy_submission_id": 1,
        "fixed_submission_id": 2,
        "buggy_code": REJECTED,
        "fixed_code": ACCEPTED,
    });
    row.to_string()
}

/// The bytes of `row` with a Latin-1 letter in the rejected program's comment, which is not UTF-8.
fn with_latin_1_comment(row: &str) -> Vec<u8> {
    let (before, after) = row.split_once("mine").unwrap();
    [before.as_bytes(), b"\xe9", after.as_bytes()].concat()
}

/// The one pair as a file of FixEval, but with a 4 where CodeNet's rejected program has a 3.
fn fixeval_file() -> String {
    let rows = json!([{
        "src_id": "p00001_s1",
        "tgt_id": "p00001_ok0",
        "src": fixeval_tokens("4"),
        "tgt": fixeval_tokens("2"),
        "src_verdict": "Wrong Answer",
    }]);
    rows.to_string()
}

fn fixeval_tokens(limit: &str) -> Vec<String> {
    let program = format!(
        "n = int ( input ( ) ) NEW_LINE \
         if n > {limit} : NEW_LINE \
         INDENT n = 0 NEW_LINE \
         DEDENT print ( n ) NEW_LINE"
    );
    program.split(' ').map(String::from).collect()
}

fn build_set(scratch: &Scratch, options: &str) -> Run {
    scratch.run(&format!("build fixeval --out set {options}"))
}

/// What the first instance's buggy prefix has in place of the accepted program's text.
fn changed_to(scratch: &Scratch) -> Value {
    scratch.rows("set/evidence.jsonl")[0]["change"]["to"].clone()
}

#[test]
fn a_runbugrun_file_is_recognised_and_needs_only_statements() {
    let scratch = with_one_pair();
    let row = runbugrun_row();
    let lines = [row.as_bytes(), b"\n", &with_latin_1_comment(&row)];
    scratch.write("rows", lines.concat());

    build_set(&scratch, "--pairs rows --codenet net/problem_descriptions")
        .expect(Exit::Done, "2 pairs have no dates");
    assert_eq!(changed_to(&scratch), "3");
    assert_eq!(drop_reasons(&scratch)["1"], "undecodable");

    scratch.write("rows", row.replace("fixed_code", "code"));
    scratch
        .run("build fixeval --codenet net --pairs rows")
        .expect(Exit::BadInput, "rows, line 1: missing field `fixed_code`");
}

#[test]
fn a_fixeval_file_is_recognised_and_needs_only_statements() {
    let scratch = with_one_pair();
    scratch.write("tokens", fixeval_file());

    build_set(
        &scratch,
        "--pairs tokens --codenet net/problem_descriptions",
    )
    .expect(Exit::Done, "not_last_rejection");
    assert_eq!(changed_to(&scratch), "4");

    build_set(&scratch, "--pairs tokens --codenet net").expect_exit(Exit::Done);
    assert_eq!(changed_to(&scratch), "3", "CodeNet's own text comes first");

    scratch.replace_in("tokens", "Wrong Answer", "WA");
    scratch
        .run("build fixeval --codenet net/problem_descriptions --pairs tokens")
        .expect(Exit::Done, "line 1: \"WA\" is not one of");
}

#[test]
fn statements_alone_are_refused() {
    with_one_pair()
        .run("build fixeval --codenet net/problem_descriptions")
        .expect(Exit::BadInput, "statements alone need --pairs");
}

#[test]
fn the_sample_builds_offline_and_says_that_it_is_made_up() {
    let scratch = Scratch::new();

    scratch
        .run("build fixeval --sample --out set")
        .expect(Exit::Done, "made up");

    assert!(scratch.rows("set/instances.jsonl").len() > 1);
    assert!(scratch.read("set/README.md").contains("made up"));
}

/// Builds from the real subset of CodeNet, and returns the instances.
fn build_real(scratch: &Scratch, options: &str) -> Vec<Value> {
    let codenet = reference_file("fixeval/codenet_subset.tar.gz");
    let tests = reference_file("fixeval/atcoder_test_cases.tar.gz");
    scratch.run_ok(&format!(
        "build fixeval --codenet {codenet} --tests {tests} --out set {options}"
    ));
    scratch.rows("set/instances.jsonl")
}

fn have_same_prefixes(one: &Value, other: &Value) -> bool {
    one["clean_prompt"] == other["clean_prompt"] && one["buggy_prompt"] == other["buggy_prompt"]
}

#[test]
#[ignore = "needs the reference data"]
fn the_real_corpus_yields_what_is_expected_in_each_layout() {
    // Every file is still read whole, but three builds of all problems would take minutes.
    const WIDE: &str = "--recipe wide --shard 0/4";
    let scratch = Scratch::new();

    let paper = build_real(&scratch, "");
    assert_eq!(paper.len(), 59);

    let wide = build_real(&scratch, WIDE);
    assert_eq!(wide.len(), 225);

    // RunBugRun gives some rejections several partners, where dates give one. So it has these rows
    // and a few more.
    let runbugrun = reference_file("fixeval/runbugrun_python_valid.jsonl.gz");
    let from_runbugrun = build_real(&scratch, &format!("{WIDE} --pairs {runbugrun}"));
    assert_eq!(from_runbugrun.len(), 227);
    for row in &wide {
        let is_there = from_runbugrun
            .iter()
            .any(|other| have_same_prefixes(row, other));
        assert!(is_there, "{row}");
    }

    let fixeval = reference_file("fixeval/fixeval_python_test.jsonl.gz");
    let from_fixeval = build_real(&scratch, &format!("{WIDE} --pairs {fixeval}"));
    assert_eq!(from_fixeval.len(), 227);
}
