//! An audit's sample stays the same, and its result reaches the card.

use std::fs;

use serde_json::json;

use super::{BUILD_MUTANTS, DECISIONS, assert_shows, with_many_mutants};
use crate::support::review_server::ReviewServer;
use crate::support::{Exit, Scratch};

const SAMPLE: &str = "show=kept&sample=10&seed=3";

/// Judges the whole sample, and excludes the records at these places in it.
fn judge(scratch: &Scratch, reviewer: &str, excluded: &[usize]) {
    let server = ReviewServer::start(scratch, reviewer);
    for (index, key) in server.keys(SAMPLE).iter().enumerate() {
        let mut asked = json!({"decision": "keep"});
        if excluded.contains(&index) {
            asked = json!({"decision": "exclude", "reason": "a | <b>"});
        }
        assert_eq!(server.post(&format!("{key}?{SAMPLE}"), &asked).status, 200);
    }
}

#[test]
fn a_sample_depends_on_its_filter_size_and_seed_alone() {
    let scratch = with_many_mutants();
    let server = ReviewServer::start(&scratch, "one");
    let sample = server.keys(SAMPLE);

    assert_eq!(sample.len(), 10);
    assert_eq!(server.keys("show=kept&sample=4&seed=3"), sample[..4]);
    assert_ne!(server.keys("show=kept&sample=10&seed=4"), sample);
    assert_eq!(server.keys("sample=5"), server.keys("sample=5&seed=0"));
    assert_eq!(server.keys("sample=500").len(), 40);
    assert!(server.keys("show=dropped&sample=5").is_empty());
    for size in ["0", "10001", "-1", "ten"] {
        assert_eq!(server.get(&format!("/records?sample={size}")).status, 400);
    }

    // A decision takes a record off the list of work, and brings no other in.
    server.post(&sample[0], &json!({"decision": "exclude", "reason": "odd"}));
    assert_eq!(server.keys(SAMPLE), sample);
    let undecided = format!("{SAMPLE}&review=undecided");
    assert_eq!(server.keys(&undecided), sample[1..]);
    assert!(server.keys("q=odd&sample=5").is_empty());
}

#[test]
fn the_next_builds_card_has_the_result_and_the_sample_outlasts_it() {
    let scratch = with_many_mutants();
    let sample = ReviewServer::start(&scratch, "one").keys(SAMPLE);
    // Two reviewers work apart, and join their files.
    judge(&scratch, "one", &[0, 1]);
    let first_file = scratch.read(DECISIONS);
    fs::remove_file(scratch.path(DECISIONS)).unwrap();
    judge(&scratch, "two", &[0, 1, 2]);
    scratch.write(DECISIONS, first_file + &scratch.read(DECISIONS));

    scratch
        .run(BUILD_MUTANTS)
        .expect(Exit::Done, "3 of 10 judged records are excluded");

    let card = scratch.read("set/README.md");
    for text in [
        "## Audit of `show=kept&sample=10&seed=3`",
        "judged 10 of 10 records drawn at random from 40, and excluded 3",
        "30.0% (95% interval 10.8% to 60.3%)",
        r"| a \| \<b> | 3 |",
        "one and two agree on 9 of the 10 that both judged. Cohen's kappa is 0.74.",
    ] {
        assert_shows(&card, text);
    }
    let server = ReviewServer::start(&scratch, "three");
    assert_eq!(server.keys("reason=excluded").len(), 3);
    assert_eq!(server.keys(SAMPLE), sample);
    assert_shows(&server.page("/"), "95% interval 10.8% to 60.3%");
}

#[test]
fn merged_shards_get_the_audit_and_another_data_set_does_not() {
    let scratch = with_many_mutants();
    judge(&scratch, "one", &[0]);
    let build = format!("build humaneval --input problems.jsonl --decisions {DECISIONS}");

    scratch.run_ok(&format!("{build} --out whole"));
    scratch.run_in_shards(&build, 2);
    let card = scratch.read("whole/README.md");
    assert_shows(&card, "## Audit");
    assert_eq!(scratch.read("merged/README.md"), card);

    scratch.replace_in("problems.jsonl", "Problems/long", "Other/0");
    let run = scratch.run_ok(&format!("{build} --out other"));
    assert!(!run.stdout.contains("Audit"));
    assert!(!scratch.read("other/README.md").contains("Audit"));
}
