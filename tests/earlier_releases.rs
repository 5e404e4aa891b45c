//! What earlier releases wrote must open whole in this one.
//!
//! Their files are under `stored/`, and are never regenerated.

use crate::support::review_server::ReviewServer;
use crate::support::{Exit, Scratch};

const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/stored");
const SAME_HASHES: &str = "Every file of rows has the hash";

/// A folder with a copy of the files of a format version.
fn with_version(version: u32) -> Scratch {
    let scratch = Scratch::new();
    scratch.run_program_ok("cp", &["-R", &format!("{STORED}/v{version}/."), "."]);
    scratch
}

#[test]
fn stored_data_sets_verify_and_export() {
    let scratch = with_version(1);

    for (set, rows) in [
        ("mutants", 3),
        ("pairs", 7),
        ("mutants-plus", 19),
        ("pairs-plus", 16),
        ("subset", 4),
        ("audit", 12),
    ] {
        scratch
            .run(&format!("verify {set}"))
            .expect(Exit::Done, &format!("{rows}  instances"));
        scratch
            .run(&format!("export {set} --out {set}.csv"))
            .expect(Exit::Done, &format!("{rows} rows"));
    }
}

#[test]
fn stored_data_sets_are_rebuilt_and_published() {
    let scratch = with_version(1);

    for set in [
        "mutants",
        "pairs",
        "mutants-plus",
        "pairs-plus",
        "subset",
        "audit",
    ] {
        scratch
            .run(&format!(
                "rebuild {set}/manifest.json --inputs . --out new-{set}"
            ))
            .expect(Exit::Done, SAME_HASHES);
        scratch.run_ok(&format!("subset {set} --size 2 --out part-{set}"));
        scratch
            .run(&format!("export part-{set} --format hub --out hub-{set}"))
            .expect(Exit::Done, "2 rows");
    }

    scratch.replace_in(
        "pairs/manifest.json",
        "\"problems.jsonl\": \"2",
        "\"problems.jsonl\": \"3",
    );
    scratch
        .run("rebuild pairs --inputs . --out new-pairs")
        .expect(Exit::Findings, "problems.jsonl has SHA-256");
}

#[test]
#[ignore = "needs pytest"]
fn a_stored_project_and_its_split_verify_and_are_rebuilt() {
    let scratch = with_version(1);

    for (set, rows) in [
        ("project", "2 rows"),
        ("project-split/train", "1 row"),
        ("project-split/test", "1 row"),
    ] {
        scratch.run_ok(&format!("verify {set}"));
        scratch
            .run(&format!(
                "export {set} --format swe-smith --out tasks.jsonl"
            ))
            .expect(Exit::Done, rows);
        // The manifest and the project's own folder are enough.
        scratch.write(
            "alone/manifest.json",
            scratch.read(&format!("{set}/manifest.json")),
        );
        scratch
            .run(&format!(
                "rebuild alone/manifest.json --inputs project-source --out new-{set}"
            ))
            .expect(Exit::Done, SAME_HASHES);
    }
}

#[test]
fn a_stored_audit_keeps_its_sample_and_its_result() {
    let scratch = with_version(1);
    // One of its four records is disputed.
    let result = "95% interval 4.6% to 85.0%";

    let server = ReviewServer::start_on(&scratch, "audit", "third");
    assert_eq!(
        server
            .keys("show=kept&sample=4&seed=1&review=decided")
            .len(),
        4
    );
    assert!(server.page("/").contains(result));
    scratch.run_ok("export audit --format hub --out hub");
    assert!(
        scratch
            .read("hub/README.md")
            .contains("95% interval 15.0% to 85.0%")
    );
    scratch
        .run("build humaneval --input problems.jsonl --recipe wide --out audit")
        .expect(Exit::Done, result);
}

#[test]
fn a_stored_data_set_opens_for_review_with_its_decisions() {
    let scratch = with_version(1);
    std::fs::rename(scratch.path("pairs"), scratch.path("set")).unwrap();

    let server = ReviewServer::start(&scratch, "third");

    assert_eq!(server.keys("review=decided").len(), 2);
}

#[test]
fn stored_decisions_still_find_their_candidates() {
    struct Case {
        set: &'static str,
        build: &'static str,
        effect: &'static str,
    }
    let cases = [
        Case {
            set: "mutants",
            build: "humaneval --input problems.jsonl",
            effect: "decisions: 1 excluded\n",
        },
        Case {
            set: "pairs",
            build: "fixeval --sample",
            effect: "decisions: 1 excluded, 1 kept over a rule\n",
        },
    ];
    let scratch = with_version(1);

    for Case { set, build, effect } in cases {
        let elsewhere = format!("build {build} --decisions {set}/decisions.jsonl --out new-{set}");
        scratch.run(&elsewhere).expect(Exit::Done, effect);
        scratch.run_ok(&format!("diff {set} new-{set}"));

        let in_place = format!("build {build} --out {set}");
        scratch.run(&in_place).expect(Exit::Done, effect);
    }
}

#[test]
fn stored_samples_score_alike_and_stored_scores_are_reported() {
    let scratch = with_version(1);

    scratch.run_ok("score samples.jsonl --dataset mutants -k 1 --out new");
    let mut results = scratch.rows("new/results.jsonl");
    for result in &mut results {
        // The first release did not write these fields.
        for field in ["failing_test", "isolated"] {
            result.as_object_mut().unwrap().remove(field).unwrap();
        }
    }
    assert_eq!(results, scratch.rows("scores/results.jsonl"));

    let stored_report = scratch.run_ok("report scores --out report");
    let new_report = scratch.run_ok("report new --out report");
    assert_eq!(stored_report.stdout, new_report.stdout);
}

#[test]
fn data_sets_of_version_2_verify_and_are_rebuilt_with_their_ids() {
    let scratch = with_version(2);

    for set in ["mutants", "published", "pairs", "repairs"] {
        scratch.run_ok(&format!("verify {set}"));
        scratch
            .run(&format!("rebuild {set} --inputs . --out new-{set}"))
            .expect(Exit::Done, SAME_HASHES);
    }
}

#[test]
#[ignore = "needs node"]
fn a_set_of_version_2_in_another_language_verifies_and_is_rebuilt() {
    let scratch = with_version(2);

    scratch.run_ok("verify javascript");
    scratch
        .run("rebuild javascript --inputs javascript-source --out new")
        .expect(Exit::Done, SAME_HASHES);
}

#[test]
fn scores_of_version_2_keep_what_they_rest_on() {
    let scratch = with_version(2);

    scratch.run_ok("score samples.jsonl --dataset mutants -k 1 --out new");

    let stored_report = scratch.run_ok("report scores --out report");
    let new_report = scratch.run_ok("report new --out report");
    assert!(stored_report.stdout.contains("Unanswered"));
    assert_eq!(stored_report.stdout, new_report.stdout);
}

#[test]
#[ignore = "needs pytest"]
fn a_split_by_file_of_version_2_verifies_and_is_rebuilt() {
    let scratch = with_version(2);

    for part in ["project-split/train", "project-split/test"] {
        scratch.run_ok(&format!("verify {part}"));
        scratch
            .run(&format!(
                "rebuild {part} --inputs project-source --out new-{part}"
            ))
            .expect(Exit::Done, SAME_HASHES);
    }
}
