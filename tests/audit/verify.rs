//! `bugsmith verify`.

use serde_json::json;

use super::printed_json;
use crate::support::{Exit, Scratch, column, reference_file};

#[test]
fn both_kinds_of_set_verify_as_folders_and_as_bare_files() {
    let scratch = Scratch::with_mutants();
    scratch.run_ok("build fixeval --sample --out pairs");

    for dataset in [
        "set",
        "set/instances.jsonl",
        "pairs",
        "pairs/instances.jsonl",
    ] {
        scratch
            .run(&format!("verify {dataset} --timeout 0.2"))
            .expect(Exit::Done, "0  buggy prefixes that pass");
    }

    // Away from their folder, contest instances have no tests.
    scratch.write("alone.jsonl", scratch.read("pairs/instances.jsonl"));
    scratch
        .run("verify alone.jsonl")
        .expect(Exit::BadInput, "use the data set's whole folder");
}

#[test]
fn verify_finds_each_kind_of_fault() {
    let scratch = Scratch::with_mutants();
    let mut rows = scratch.rows("set/instances.jsonl");
    // The faults are made in the order of the findings below.
    rows[0]["buggy_prompt"] = rows[0]["clean_prompt"].clone();
    rows[1]["test"] = json!("def check(candidate): assert False");
    rows[2]["clean_prompt"] = json!("something else");
    rows[3]["buggy_prompt"] = json!("def f(n:");
    rows[4]["instance_id"] = rows[3]["instance_id"].clone();
    rows[6] = rows[5].clone();
    rows[6]["instance_id"] = json!("new");
    scratch.write_rows("bare.jsonl", &rows);

    let run = scratch
        .run("verify bare.jsonl --json")
        .expect_exit(Exit::Findings);

    let report = printed_json(&run);
    assert_eq!(
        column(report["findings"].as_array().unwrap(), "check"),
        [
            "buggy_passes",
            "clean_fails",
            "no_suffix",
            "buggy_syntax_error",
            "repeated_id",
            "repeated_row"
        ]
    );
}

#[test]
fn a_program_that_is_clean_in_one_row_and_buggy_in_another_gets_the_limits_of_each() {
    let scratch = Scratch::with_mutants();
    let row = scratch.rows("set/instances.jsonl").remove(0);
    let mut without_bug = row.clone();
    without_bug["instance_id"] = json!("other");
    without_bug["buggy_prompt"] = row["clean_prompt"].clone();
    scratch.write_rows("bare.jsonl", &[row, without_bug]);

    let run = scratch
        .run("--verbose verify bare.jsonl --jobs 1")
        .expect(Exit::Findings, "2 programs run");

    let runs: Vec<&str> = run.stderr.lines().collect();
    assert_eq!(runs.len(), 3, "{}", run.stderr);
    assert!(runs[0].contains(":clean: ") && runs[0].contains("max_call_cpu=60s"));
    assert!(runs[2].starts_with("instance{id=\"other\"}:buggy: "));
    assert!(!runs[2].contains("max_call_cpu=60s"));
}

#[test]
fn a_buggy_program_gets_as_much_memory_as_the_clean_one() {
    let scratch = Scratch::with_mutants();
    let mut row = scratch.rows("set/instances.jsonl").remove(0);
    // This takes 3 GiB of address space, and touches none of it.
    let start = "import mmap\ndef f(n):\n    room = mmap.mmap(-1, 3 << 30)\n";
    row["prompt"] = json!(start);
    row["canonical_solution"] = json!("    m = n + 0\n    return m + 3\n");
    row["clean_prompt"] = json!(format!("{start}    m = n + 0"));
    row["buggy_prompt"] = json!(format!("{start}    m = n - 0"));
    scratch.write_rows("bare.jsonl", &[row]);

    scratch
        .run("verify bare.jsonl")
        .expect(Exit::Findings, "0  clean prefixes that fail")
        .expect(Exit::Findings, "passes every test");
}

#[test]
fn a_damaged_file_is_found_by_its_hash() {
    let scratch = Scratch::with_mutants();
    let evidence = scratch.read("set/evidence.jsonl");
    scratch.write("set/evidence.jsonl", &evidence[..900]);

    scratch
        .run("verify set")
        .expect(Exit::Findings, "evidence.jsonl has SHA-256")
        .expect(Exit::Findings, "were not checked");
}

#[test]
#[ignore = "needs the reference data"]
fn the_published_file_has_29_repeats() {
    let published = reference_file("humaneval/humaneval_large_instances.jsonl.gz");

    let run = Scratch::new()
        .run(&format!("verify {published} --json --timeout 1"))
        .expect_exit(Exit::Findings);

    let report = printed_json(&run);
    assert_eq!(
        column(report["findings"].as_array().unwrap(), "check"),
        ["repeated_row"; 29]
    );
}
