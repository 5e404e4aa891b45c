//! `--shard` and `bugsmith merge`.

use serde_json::json;

use crate::support::{BINARY, Exit, Scratch, problem};

/// Runs `command` whole and in three shards, and asserts that the merge equals the whole.
#[track_caller]
fn assert_merges(scratch: &Scratch, command: &str) {
    scratch.run_ok(&format!("{command} --out whole"));
    scratch.run_in_shards(command, 3);
    assert_eq!(scratch.files("merged"), scratch.files("whole"));
}

/// A folder with twelve problems, whose ids are not in sorted order.
fn with_many_problems() -> Scratch {
    let scratch = Scratch::with_problems();
    let mut problems = Vec::new();
    for number in (1..=9).rev() {
        problems.push(problem(
            &format!("T/{number}"),
            "    n += 1\n    n *= 2\n    return n\n",
            "candidate(1) == 4",
        ));
    }
    problems.extend(scratch.rows("problems.jsonl"));
    scratch.write_rows("problems.jsonl", &problems);
    scratch
}

#[test]
fn a_merged_build_of_mutants_is_the_unsharded_one_with_its_decisions() {
    let scratch = with_many_problems();
    scratch.run_ok("build humaneval --input problems.jsonl --out first");
    let evidence = scratch.rows("first/evidence.jsonl");
    let decisions = [
        json!({"key": evidence[0]["key"], "decision": "exclude"}),
        json!({"key": evidence[5]["key"], "decision": "exclude"}),
        json!({"key": evidence[20]["key"], "decision": "exclude"}),
        json!({"key": "gone", "decision": "exclude"}),
    ];
    scratch.write_rows("decisions.jsonl", &decisions);

    assert_merges(
        &scratch,
        "build humaneval --input problems.jsonl --recipe wide --max-per-problem 6 \
         --decisions decisions.jsonl",
    );
}

#[test]
fn a_merged_build_with_generated_tests_is_the_unsharded_one() {
    let scratch = Scratch::new();

    assert_merges(&scratch, "build fixeval --sample --recipe plus --no-cache");

    assert!(scratch.read("merged/tests.jsonl").contains("generated 1"));
}

#[test]
fn a_merged_build_of_pairs_is_the_unsharded_one_also_from_a_saved_corpus() {
    let scratch = Scratch::new();

    assert_merges(&scratch, "build fixeval --sample --recipe wide");
    let without_corpus = scratch.files("whole");

    scratch.run_ok("build fixeval --sample --recipe wide --save-corpus corpus");
    assert_merges(&scratch, "build fixeval --corpus corpus --recipe wide");
    assert_eq!(scratch.files("merged"), without_corpus);
}

#[test]
fn a_merged_scoring_is_the_unsharded_one() {
    let scratch = with_many_problems();
    scratch.run_ok("build humaneval --input problems.jsonl --out set");
    let evidence = scratch.rows("set/evidence.jsonl");

    let mut samples = Vec::new();
    for index in 0..90 {
        // The samples visit 30 instances out of order, and differ in mode, verdict and gap.
        let row = &evidence[index * 7 % 30];
        let mode = if index % 2 == 0 { "clean" } else { "buggy" };
        let suffix = row["suffix"].as_str().unwrap();
        let completion = if index % 3 == 0 { "" } else { suffix };
        samples.push(json!({
            "instance_id": row["instance_id"],
            "mode": mode,
            "completion": completion,
            "gap": {"line": 3, "score": 0.1 + 0.2 / (index + 3) as f64},
        }));
    }
    scratch.write_rows("samples.jsonl", &samples);

    assert_merges(
        &scratch,
        "score samples.jsonl --dataset set -k 1,2,5 --timeout 0.2",
    );
}

#[track_caller]
fn assert_merge_is_refused(scratch: &Scratch, shards: &str, complaint: &str) {
    scratch
        .run(&format!("merge {shards} --out merged"))
        .expect(Exit::BadInput, complaint);
    assert!(!scratch.path("merged").exists());
}

#[test]
fn a_missing_repeated_unfinished_or_mismatched_shard_is_refused() {
    let scratch = with_many_problems();
    for (name, options) in [
        ("a", "--shard 0/2"),
        ("b", "--shard 1/2"),
        ("c", "--shard 1/3"),
        ("d", "--shard 1/2 --recipe published"),
        ("whole", ""),
    ] {
        scratch.run_ok(&format!(
            "build humaneval --input problems.jsonl --out {name} {options}"
        ));
    }

    for (shards, complaint) in [
        ("a", "these are missing: 1/2"),
        ("a absent", "absent: is missing"),
        ("a b a", "repeats shard 0/2"),
        ("a c", "differs from a in its number of shards"),
        ("a d", "differs from a in its recipe or settings"),
        ("whole", "is no shard"),
    ] {
        assert_merge_is_refused(&scratch, shards, complaint);
    }

    scratch.write("b/dropped.jsonl", "{}");
    assert_merge_is_refused(&scratch, "a b", "b: is damaged");

    std::fs::remove_file(scratch.path("b/manifest.json")).unwrap();
    assert_merge_is_refused(&scratch, "a b", "not a finished output");
}

#[test]
fn shards_are_numbered_from_zero() {
    Scratch::new()
        .run("build humaneval --shard 2/2")
        .expect(Exit::BadInput, "K from 0 to N - 1");
}

#[test]
fn more_shards_are_merged_than_files_may_be_open() {
    const SHARDS: usize = 24;
    let scratch = Scratch::of_problem("T/1", "    n += 1\n    return n\n", "candidate(1) == 2");
    let build = "build humaneval --input problems.jsonl";
    scratch.run_ok(&format!("{build} --out whole"));
    for shard in 0..SHARDS {
        scratch.run_ok(&format!(
            "{build} --shard {shard}/{SHARDS} --out parts/{shard}"
        ));
    }

    // This lowers the hard limit too, so the merge cannot raise it again.
    let script = "ulimit -n 16; exec \"$0\" merge parts/* --out merged";
    scratch.run_program_ok("sh", &["-c", script, BINARY]);

    assert_eq!(scratch.files("merged"), scratch.files("whole"));
}
