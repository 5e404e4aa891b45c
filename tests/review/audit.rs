//! An audit's sample stays the same, and its result reaches the card.

use std::fs;

use serde_json::json;

use super::{BUILD_MUTANTS, BUILD_PAIRS, DECISIONS, assert_shows, with_many_mutants};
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
    assert!(server.keys("among=odd&in=reasons&sample=5").is_empty());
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
        .expect(Exit::Done, "2 to 3 of 10 judged records are excluded");

    let card = scratch.read("set/README.md");
    for text in [
        "## Audit of `show=kept&sample=10&seed=3`",
        "judged 10 of 10 records drawn at random from 40.",
        "They excluded 2 to 3 of 10",
        "20.0% to 30.0% (95% interval 5.7% to 60.3%)",
        r"| a \| \<b> | 2 |",
        "one and two agree on 9 of the 10 that both judged. Cohen's kappa is 0.74.",
    ] {
        assert_shows(&card, text);
    }
    let server = ReviewServer::start(&scratch, "three");
    assert_eq!(server.keys("reason=excluded").len(), 3);
    assert_eq!(server.keys(SAMPLE), sample);
    assert_shows(&server.page("/"), "95% interval 5.7% to 60.3%");
}

/// The card of a build from these lines of decisions.
fn card_from(scratch: &Scratch, decisions: &str) -> String {
    scratch.write("joined.jsonl", decisions);
    scratch.run_ok("build humaneval --input problems.jsonl --decisions joined.jsonl --out joined");
    let card = scratch.read("joined/README.md");
    let (_, from_audit) = card.split_once("## Audit").unwrap();
    from_audit.split("\n## ").next().unwrap().to_owned()
}

#[test]
fn the_order_of_joined_files_changes_no_figure_before_or_after_a_third_reviewer_settles() {
    let scratch = with_many_mutants();
    judge(&scratch, "one", &[0]);
    let one = scratch.read(DECISIONS);
    fs::remove_file(scratch.path(DECISIONS)).unwrap();
    judge(&scratch, "two", &[0, 1, 2]);
    let two = scratch.read(DECISIONS);

    let open = card_from(&scratch, &format!("{one}{two}"));
    assert_eq!(card_from(&scratch, &format!("{two}{one}")), open);
    assert_shows(&open, "10.0% to 30.0% (95% interval 1.8% to 60.3%)");
    assert_shows(&open, "2 disputes are open");

    scratch.write(DECISIONS, format!("{one}{two}"));
    let third = ReviewServer::start(&scratch, "three");
    let disputed = third.keys(&format!("{SAMPLE}&review=disputed"));
    third.decide(&disputed[0], "exclude");
    third.decide(&disputed[1], "keep");
    assert!(third.keys("review=disputed").is_empty());
    let three = scratch.read(DECISIONS).split_off(one.len() + two.len());

    let settled = card_from(&scratch, &format!("{one}{two}{three}"));
    let rows = scratch.read("joined/instances.jsonl");
    assert_eq!(card_from(&scratch, &format!("{three}{two}{one}")), settled);
    assert_eq!(scratch.read("joined/instances.jsonl"), rows);
    assert_shows(&settled, "**20.0% (95% interval 5.7% to 51.0%)**");
    assert_shows(
        &settled,
        "kappa is 0.41. Since then 2 disputes have been settled",
    );
    assert!(!settled.contains("three"));
}

#[test]
fn three_reviewers_who_work_apart_get_their_majority_in_any_order() {
    let scratch = with_many_mutants();
    let mut files = Vec::new();
    for (reviewer, excluded) in [("one", &[0, 3][..]), ("two", &[0]), ("three", &[1, 3])] {
        judge(&scratch, reviewer, excluded);
        files.push(scratch.read(DECISIONS));
        fs::remove_file(scratch.path(DECISIONS)).unwrap();
    }

    let card = card_from(&scratch, &files.concat());

    assert_shows(&card, "**20.0% (");
    for _ in 0..2 {
        files.rotate_left(1);
        assert_eq!(card_from(&scratch, &files.concat()), card);
    }
}

#[test]
fn a_sample_that_was_drawn_again_after_a_build_does_not_replace_the_first() {
    let scratch = with_many_mutants();
    judge(&scratch, "one", &[0, 1, 2]);
    scratch.run_ok(BUILD_MUTANTS);
    let one = scratch.read(DECISIONS);
    fs::remove_file(scratch.path(DECISIONS)).unwrap();
    let list = ReviewServer::start(&scratch, "two").page(&format!("/records?{SAMPLE}"));
    assert_shows(&list, "copy its decisions.jsonl into this folder");
    judge(&scratch, "two", &[]);
    let second_sample = ReviewServer::start(&scratch, "two").keys(SAMPLE);
    let two = scratch.read(DECISIONS);

    let card = card_from(&scratch, &format!("{two}{one}"));

    assert_shows(&card, "**30.0% (");
    assert_eq!(card_from(&scratch, &format!("{one}{two}")), card);
    scratch
        .run("build humaneval --input problems.jsonl --decisions joined.jsonl --out joined")
        .expect(Exit::Done, "reviewers drew different samples");

    // The second sample keeps its result too, on the card and on the page.
    let whole_card = scratch.read("joined/README.md");
    assert_shows(
        &whole_card,
        "judged 10 of 10 records drawn at random from 37.",
    );
    assert_shows(&whole_card, "**0.0% (");
    scratch.write(DECISIONS, format!("{two}{one}"));
    let server = ReviewServer::start(&scratch, "three");
    assert_shows(&server.page("/"), "seed=3&amp;draw=1");
    assert_eq!(server.keys(&format!("{SAMPLE}&draw=1")), second_sample);
    assert_ne!(server.keys(SAMPLE), second_sample);
}

#[test]
fn kappa_is_of_first_decisions_and_only_an_undo_takes_one_back() {
    let scratch = with_many_mutants();
    judge(&scratch, "one", &[0]);
    let two = ReviewServer::start(&scratch, "two");
    let sample = two.keys(SAMPLE);
    let slip = two.decide(&sample[5], "exclude");
    two.post(
        &sample[5],
        &json!({"decision": null, "receipt": slip["receipt"]}),
    );
    judge(&scratch, "two", &[0, 1, 2]);

    two.decide(&sample[1], "keep");
    two.withdraw(&sample[2]);
    two.decide(&sample[2], "keep");

    let card = card_from(&scratch, &scratch.read(DECISIONS));
    assert_shows(
        &card,
        "agree on 8 of the 10 that both judged. Cohen's kappa is 0.41.",
    );
    assert_shows(&card, "so 10 of the 10 have one result");
    assert_shows(&card, "**10.0% (");
}

#[test]
fn an_audit_of_dropped_records_counts_those_that_reviewers_would_keep() {
    let scratch = Scratch::with_pairs();
    let server = ReviewServer::start(&scratch, "one");
    let kept = server.keys("show=kept");
    let all = server.keys("sample=100");
    let dropped = all.len() - kept.len();
    let objected = [&kept[0], &server.keys("reason=distance")[0]];
    for key in &all {
        let keeps = kept.contains(key) != objected.contains(&key);
        let choice = if keeps { "keep" } else { "exclude" };
        server.decide(&format!("{key}?sample=100"), choice);
    }

    let run = scratch.run_ok(BUILD_PAIRS);

    let of_kept = format!("1 of {} judged records are excluded", kept.len());
    assert_shows(&run.stdout, &of_kept);
    assert_shows(
        &run.stdout,
        &format!("would keep 1 of {dropped} dropped records"),
    );
}

#[test]
fn a_key_that_a_sample_lists_five_times_counts_once() {
    let scratch = with_many_mutants();
    let keys = ReviewServer::start(&scratch, "one").keys("");
    let mut listed = vec![keys[0].clone(); 4];
    listed.extend([keys[0].to_uppercase(), keys[1].clone()]);
    let sample = json!({"filter": "show=kept&sample=6&seed=0", "population": 40, "keys": listed});
    let first = json!({"key": keys[0], "decision": "exclude", "audit_sample": sample});
    let second = json!({"key": keys[1], "decision": "keep"});

    let card = card_from(&scratch, &format!("{first}\n{second}\n"));

    assert_shows(&card, "judged 2 of 2 records");
    assert_shows(&card, "**50.0% (");
}

#[test]
fn records_that_were_decided_before_an_audit_count_only_in_their_turn() {
    let scratch = with_many_mutants();
    let server = ReviewServer::start(&scratch, "one");
    let sample = server.keys(SAMPLE);
    for place in [1, 6, 7, 8] {
        server.decide(&sample[place], "exclude");
    }

    server.decide(&format!("{}?{SAMPLE}", sample[0]), "keep");

    assert_shows(&server.page("/"), "(1 of 2)");
}

#[test]
fn after_a_build_the_same_seed_does_not_open_with_the_records_that_passed() {
    let scratch = with_many_mutants();
    judge(&scratch, "one", &[0, 1, 2]);
    let server = ReviewServer::start(&scratch, "one");
    let first = server.keys(SAMPLE);
    let larger = "show=kept&sample=15&seed=3";
    assert_eq!(server.keys(larger)[..10], first);

    scratch.run_ok(BUILD_MUTANTS);

    let second = server.keys(larger);
    let passed = second[..7].iter().filter(|key| first.contains(key));
    assert!(passed.count() < 5, "{second:?}");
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
