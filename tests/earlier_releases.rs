//! What earlier releases wrote must open whole in this one. The files under `stored/` are never regenerated.

use crate::support::review_server::Server;
use crate::support::{Place, Run};

fn version_1() -> Place {
    let place = Place::new();
    Run::of(place.program("cp").args([
        "-R",
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/stored/v1/."),
        ".",
    ]))
    .expect(0, "");
    place
}

#[test]
fn stored_data_sets_verify_and_export() {
    let place = version_1();
    for (set, rows) in [("mutants", 3), ("pairs", 7)] {
        place
            .run(&format!("verify {set}"))
            .expect(0, &format!("{rows}  instances"));
        place
            .run(&format!("export {set} --out {set}.csv"))
            .expect(0, &format!("{rows} rows"));
    }
}

#[test]
fn a_stored_data_set_opens_for_review_with_its_decisions() {
    let place = version_1();
    std::fs::rename(place.path("pairs"), place.path("set")).unwrap();
    assert_eq!(
        Server::start(&place, "third").keys("review=decided").len(),
        2
    );
}

#[test]
fn stored_decisions_still_find_their_candidates() {
    let place = version_1();
    for (set, build, effect) in [
        (
            "mutants",
            "humaneval --input problems.jsonl",
            "decisions: 1 excluded\n",
        ),
        (
            "pairs",
            "fixeval --sample",
            "decisions: 1 excluded, 1 kept over a rule\n",
        ),
    ] {
        place
            .run(&format!(
                "build {build} --decisions {set}/decisions.jsonl --out new-{set}"
            ))
            .expect(0, effect);
        place.ok(&format!("diff {set} new-{set}"));
        place
            .run(&format!("build {build} --out {set}"))
            .expect(0, effect);
    }
}

#[test]
fn stored_samples_score_alike_and_stored_scores_are_reported() {
    let place = version_1();
    place.ok("score samples.jsonl --dataset mutants -k 1 --out new");
    assert_eq!(
        place.rows("new/results.jsonl"),
        place.rows("scores/results.jsonl")
    );
    assert_eq!(
        place.ok("report scores --out report").stdout,
        place.ok("report new --out report").stdout
    );
}
