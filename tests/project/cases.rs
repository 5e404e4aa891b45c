//! The small projects of `cases/projects`, each of which stands for a kind of everyday suite.

use std::collections::BTreeSet;

use serde_json::json;

use super::{functions, newest_python, set_aside, with_case, with_environment};
use crate::support::{Exit, Scratch, column, count_processes_in};

/// Builds a case with the newest Python, which has the common plugins installed.
fn built_with_plugins(case: &str) -> Scratch {
    let scratch = with_case(case);
    scratch.run_ok(&format!(
        "build repo project --out set --python {}",
        newest_python()
    ));
    scratch
}

fn assert_kept(scratch: &Scratch, expected: &[&str]) {
    let rows = scratch.rows("set/evidence.jsonl");
    assert_eq!(
        functions(&rows),
        BTreeSet::from_iter(expected.iter().copied())
    );
}

#[test]
#[ignore = "needs pytest and namespaces"]
fn everyday_tests_are_all_used() {
    let scratch = with_case("everyday");

    scratch
        .run("build repo project --out set")
        .expect(Exit::Done, "pytest passes 15, we use 15");

    let problem = scratch.rows("set/instances.jsonl").remove(0);
    assert_eq!(
        problem["test"].as_str().unwrap().matches("::test_").count(),
        15
    );
    let manifest = scratch.json("set/manifest.json");
    assert_eq!(manifest["isolation"][3], "namespaces");
    scratch.run_ok("verify set");
}

#[test]
#[ignore = "needs the newest Python with its plugins"]
fn skipped_modules_count_and_plugins_that_fork_or_measure_are_stood_in_for() {
    let scratch = built_with_plugins("skips_and_markers");

    let cause = "could not import 'not_installed': No module named 'not_installed'";
    assert_eq!(
        set_aside(&scratch),
        [format!("tests/test_optional.py skipped: {cause}")]
    );
    assert_kept(
        &scratch,
        &[
            "doc", "generic", "later", "nocover", "stored", "sub", "usub",
        ],
    );
    let dropped = scratch.rows("set/dropped.jsonl");
    assert_eq!(functions(&dropped), ["generic_untested", "optional"].into());
    assert_eq!(column(&dropped, "reason"), ["unreached"; 2]);

    let manifest = scratch.json("set/manifest.json");
    let plugins = column(manifest["project"]["plugins"].as_array().unwrap(), "name");
    assert_eq!(
        plugins,
        [
            "hypothesis",
            "pytest-asyncio",
            "pytest-mock",
            "pytest-xdist"
        ]
    );
    let version = manifest["packages"]["pytest_mock"]["version"]
        .as_str()
        .unwrap();
    assert!(
        scratch
            .read("set/README.md")
            .contains(&format!("`pytest-mock=={version}`"))
    );
    // It is installed there, and no test loads it.
    assert!(manifest["packages"].get("numpy").is_none());
}

#[test]
#[ignore = "needs the newest Python with its plugins"]
fn a_missing_plugin_is_named_and_no_right_answer_fails_for_it() {
    let scratch = built_with_plugins("skips_and_markers");
    let rows = scratch.rows("set/instances.jsonl");
    let later = rows
        .iter()
        .find(|row| row["entry_point"] == "later")
        .unwrap();
    let sample = json!({"instance_id": later["instance_id"], "mode": "clean", "completion": "\n    return result"});
    scratch.write_rows("samples.jsonl", &[sample]);
    with_environment(&scratch, &newest_python());

    for command in [
        "score samples.jsonl --dataset set --out scores",
        "verify set",
        "export set --format swe-smith --out tasks.jsonl",
    ] {
        scratch
            .run(&format!("{command} --python env/bin/python"))
            .expect(Exit::Fault, "pytest-asyncio==");
    }
}

#[test]
#[ignore = "needs the newest Python with its plugins"]
fn annotations_are_no_calls_and_their_functions_are_swapped() {
    let scratch = with_case("annotations");
    let build = format!(
        "build repo project --out set --verbose --python {}",
        newest_python()
    );
    let log = scratch.run_ok(&build).stderr;

    assert_kept(&scratch, &["double", "triple"]);
    assert!(
        !scratch
            .read("set/instances.jsonl")
            .contains(r#"\"runs_at_import\":true"#)
    );
    assert!(
        log.contains("start=collected") && !log.contains("start=fresh"),
        "{log}"
    );
}

#[test]
#[ignore = "needs the newest Python with its plugins"]
fn hypothesis_gives_the_same_rows_every_time() {
    let scratch = with_case("hypothesis");
    let build = format!(
        "build repo project --recipe wide --no-cache --python {}",
        newest_python()
    );
    scratch.run_ok(&format!("{build} --out set"));
    scratch.run_ok(&format!("{build} --out again --jobs 1"));

    assert_eq!(scratch.files("set"), scratch.files("again"));
    assert_kept(&scratch, &["band", "double", "fee", "grade", "tax"]);
    scratch.run_ok("verify set");
}

#[test]
#[ignore = "needs pytest"]
fn a_file_that_pytest_collects_is_not_mutated() {
    let scratch = with_case("python_files");
    scratch.run_ok("build repo project --recipe wide --out set");

    assert_kept(&scratch, &["double"]);
    assert_eq!(
        scratch.json("set/manifest.json")["funnel"]["problems_read"],
        1
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_test_that_fails_under_another_id_kills_its_mutant() {
    let scratch = with_case("changing_ids");
    scratch.run_ok("build repo project --out set");

    let tests = json!(["test_core.py::test_bump[12]"]);
    assert_eq!(
        scratch.rows("set/evidence.jsonl")[0]["failing_test"]["tests"],
        tests
    );
    scratch.run_ok("verify set");
    scratch.run_ok("export set --format swe-smith --out tasks.jsonl");
    assert_eq!(scratch.rows("tasks.jsonl")[0]["FAIL_TO_PASS"], tests);
}

#[test]
#[ignore = "needs pytest"]
fn a_sample_that_skips_its_subtests_does_not_pass() {
    let scratch = with_case("subtests");
    scratch.run_ok("build repo project --out set");
    let id = &scratch.rows("set/instances.jsonl")[0]["instance_id"];
    let completion = "\n    raise __import__('unittest').SkipTest";
    let sample = json!({"instance_id": id, "mode": "clean", "completion": completion});
    scratch.write_rows("samples.jsonl", &[sample]);

    scratch.run_ok("score samples.jsonl --dataset set --out scores");

    assert_eq!(
        scratch.rows("scores/results.jsonl")[0]["verdict"],
        "early_exit"
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_mutant_whose_child_never_ends_is_unfinished() {
    let scratch = with_case("looping_child");

    scratch
        .run("build repo project --out set")
        .expect(Exit::Done, "-1  unfinished");

    assert_eq!(count_processes_in(&scratch.path("")), 0);
}
