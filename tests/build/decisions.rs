//! What a build makes of reviewers' decisions.

use serde_json::{Value, json};

use crate::support::{Place, column};

fn decide(row: &Value, decision: &str) -> Value {
    json!({"key": row["key"], "decision": decision})
}

#[test]
fn excluding_a_mutant_removes_all_its_cuts_and_keep_cannot_save_a_survivor() {
    const BUILD: &str = "build humaneval --input problems.jsonl --out set";
    let place = Place::with_problems();
    place.ok(BUILD);
    let (kept, dropped) = (
        place.rows("set/evidence.jsonl"),
        place.rows("set/dropped.jsonl"),
    );
    let stale = json!({"key": "0123", "decision": "keep"});
    let lines = [
        decide(&kept[0], "keep"),
        decide(&kept[0], "exclude"),
        decide(&dropped[0], "keep"),
        decide(&kept[6], "keep"),
        stale,
    ];
    place.write_rows("set/decisions.jsonl", &lines);
    let written = place.read("set/decisions.jsonl") + "{\"key\": \"to";
    place.write("set/decisions.jsonl", &written);

    let summary =
        "1 excluded, 1 to keep that cannot be, 1 in line with the rules, 1 matching nothing";
    let run = place
        .run(BUILD)
        .expect(0, summary)
        .expect(0, "5  instances");
    run.expect(
        0,
        "match nothing in this build, and stay in their file (1): 0123",
    )
    .expect(
        0,
        "line 6 of the decisions is incomplete and is not applied",
    );
    assert_eq!(
        column(&place.rows("set/dropped.jsonl"), "reason"),
        ["excluded", "survived", "last_line", "reference_fails"]
    );
    assert!(place.read("set/README.md").contains(summary));
    assert_eq!(place.read("set/decisions.jsonl"), written);
    place
        .run("build humaneval --input problems.jsonl --out other --decisions set/decisions.jsonl")
        .expect(0, summary);
    place
        .run(&format!("{BUILD} --decisions absent.jsonl"))
        .expect(2, "absent.jsonl");
}

#[test]
fn keep_overrides_a_heuristic_but_not_the_proof() {
    const BUILD: &str = "build fixeval --sample --out set";
    let place = Place::new();
    place.ok(BUILD);
    let dropped = place.rows("set/dropped.jsonl");
    let with = |reason: &str| {
        dropped
            .iter()
            .filter(|row| row["reason"] == reason)
            .min_by_key(|row| row["distance"].as_u64())
            .unwrap()
    };
    let before = place.rows("set/evidence.jsonl").len();
    let lines = [
        decide(with("distance"), "keep"),
        decide(with("rejected_passes"), "keep"),
        decide(with("duplicate"), "exclude"),
    ];
    place.write_rows("set/decisions.jsonl", &lines);

    place.run(BUILD).expect(
        0,
        "1 excluded, 1 kept over a rule, 1 to keep that cannot be",
    );
    let kept = place.rows("set/evidence.jsonl");
    assert_eq!(
        kept.len(),
        before,
        "one came in and one went, with no repeat in its place"
    );
    assert_eq!(
        kept.iter()
            .find(|row| row["key"] == with("distance")["key"])
            .unwrap()["overruled"],
        "distance"
    );
    place.ok("verify set");
}
