//! What a build makes of reviewers' decisions.

use serde_json::{Value, json};

use crate::support::{BUILD_MUTANTS, BUILD_PAIRS, Exit, Scratch, column};

/// A line of `decisions.jsonl` about the candidate of `row`.
fn decision_on(row: &Value, decision: &str) -> Value {
    json!({"key": row["key"], "decision": decision})
}

#[test]
fn excluding_a_mutant_removes_all_its_cuts_and_keep_cannot_save_a_survivor() {
    let scratch = Scratch::with_mutants();
    let kept = scratch.rows("set/evidence.jsonl");
    let survivor = &scratch.rows("set/dropped.jsonl")[0];
    let decisions = [
        decision_on(&kept[0], "keep"),
        decision_on(&kept[0], "exclude"),
        decision_on(survivor, "keep"),
        decision_on(&kept[6], "keep"),
        json!({"key": "0123", "decision": "keep"}),
    ];
    scratch.write_rows("set/decisions.jsonl", &decisions);
    let with_torn_line = scratch.read("set/decisions.jsonl") + "{\"key\": \"to";
    scratch.write("set/decisions.jsonl", &with_torn_line);

    let summary =
        "1 excluded, 1 to keep that cannot be, 1 in line with the rules, 1 matching nothing";
    let stale_warning = "match nothing in this build, and stay in their file (1): 0123";
    let torn_warning = "line 6 of the decisions is incomplete and is not applied";
    scratch
        .run(BUILD_MUTANTS)
        .expect(Exit::Done, summary)
        .expect(Exit::Done, "5  instances")
        .expect(Exit::Done, stale_warning)
        .expect(Exit::Done, torn_warning);

    assert_eq!(
        column(&scratch.rows("set/dropped.jsonl"), "reason"),
        ["excluded", "survived", "last_line", "reference_fails"]
    );
    assert!(scratch.read("set/README.md").contains(summary));
    assert_eq!(scratch.read("set/decisions.jsonl"), with_torn_line);

    // The decisions may also be named on the command line.
    scratch
        .run("build humaneval --input problems.jsonl --out other --decisions set/decisions.jsonl")
        .expect(Exit::Done, summary);
    scratch
        .run(&format!("{BUILD_MUTANTS} --decisions absent.jsonl"))
        .expect(Exit::BadInput, "absent.jsonl");
}

#[test]
fn decisions_are_read_as_a_spreadsheet_gives_them_back() {
    let scratch = Scratch::with_mutants();
    let kept = scratch.rows("set/evidence.jsonl");
    let decisions = [
        json!({"key": kept[0]["key"], "decision": " EXCLUDE", "reason": "", "undone": null}),
        json!({"key": kept[0]["key"], "decision": "", "reviewer": null}),
        json!({"key": kept[6]["key"], "decision": "Keep", "reviewer": 7, "undone": 0.0}),
        json!({"key": null, "decision": null}),
    ];
    scratch.write_rows("set/decisions.jsonl", &decisions);

    scratch.run(BUILD_MUTANTS).expect(
        Exit::Done,
        "decisions: 1 excluded, 1 in line with the rules\n",
    );
}

/// Of the pairs that were dropped for `reason`, the one with the least distance.
fn closest_pair<'a>(dropped: &'a [Value], reason: &str) -> &'a Value {
    dropped
        .iter()
        .filter(|row| row["reason"] == reason)
        .min_by_key(|row| row["distance"].as_u64())
        .unwrap()
}

#[test]
fn keep_overrides_a_heuristic_but_not_the_proof() {
    let scratch = Scratch::with_pairs();
    let count_before = scratch.rows("set/evidence.jsonl").len();
    let dropped = scratch.rows("set/dropped.jsonl");
    let too_distant = closest_pair(&dropped, "distance");
    let decisions = [
        decision_on(too_distant, "keep"),
        decision_on(closest_pair(&dropped, "rejected_passes"), "keep"),
        decision_on(closest_pair(&dropped, "duplicate"), "exclude"),
    ];
    scratch.write_rows("set/decisions.jsonl", &decisions);

    let summary = "1 excluded, 1 kept over a rule, 1 to keep that cannot be";
    scratch.run(BUILD_PAIRS).expect(Exit::Done, summary);

    let kept = scratch.rows("set/evidence.jsonl");
    assert_eq!(
        kept.len(),
        count_before,
        "one came in and one went, with no repeat in its place"
    );
    let restored = kept.iter().find(|row| row["key"] == too_distant["key"]);
    assert_eq!(restored.unwrap()["overruled"], "distance");
    scratch.run_ok("verify set");
}
