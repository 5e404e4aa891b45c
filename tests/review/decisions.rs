//! No decision made on the review page is lost, and the next build follows them.

use std::fs;

use serde_json::{Value, json};

use super::{BUILD_PAIRS, DECISIONS, assert_shows, dropped_key, serve_pairs};
use crate::support::review_server::ReviewServer;
use crate::support::{Scratch, column};

#[test]
fn deciding_moves_on_inside_the_filter() {
    let (scratch, server) = serve_pairs();
    let query = "show=kept&review=undecided";
    let keys = server.keys(query);

    let redirect = server.get(&format!("/first?{query}"));
    let to_first_record = format!("location: /records/{}?{query}", keys[0]);
    assert_shows(&redirect.head, &to_first_record);

    for (index, key) in keys.iter().enumerate() {
        let answer = server.decide(&format!("{key}?{query}"), "keep");
        let next_record = match keys.get(index + 1) {
            Some(next) => json!(format!("/records/{next}?{query}")),
            None => Value::Null,
        };
        assert_eq!(answer["next"], next_record);
    }
    assert!(server.keys(query).is_empty());
    assert_eq!(server.keys("review=keep"), keys);

    let first_line = &scratch.rows(DECISIONS)[0];
    assert_eq!(first_line["decision"], "keep");
    assert_eq!(first_line["reviewer"], "one");
    assert!(first_line["time"].as_str().unwrap().ends_with('Z'));
}

#[test]
fn two_tabs_and_two_processes_lose_nothing() {
    let scratch = Scratch::with_pairs();
    let servers = [
        ReviewServer::start(&scratch, "one"),
        ReviewServer::start(&scratch, "two"),
    ];
    let keys = servers[0].keys("");

    // Four tabs, two on each server, each exclude a quarter of the records at the same time.
    let quarters = keys.chunks(keys.len().div_ceil(4));
    std::thread::scope(|scope| {
        for (tab, quarter) in quarters.enumerate() {
            let server = &servers[tab % 2];
            scope.spawn(move || {
                for key in quarter {
                    server.decide(key, "exclude");
                }
            });
        }
    });

    assert_eq!(scratch.rows(DECISIONS).len(), keys.len());
    for server in &servers {
        assert_eq!(server.keys("review=exclude"), keys);
    }
}

#[test]
fn a_kill_and_a_torn_line_lose_nothing_that_was_confirmed() {
    let (scratch, server) = serve_pairs();
    let keys = server.keys("");
    server.decide(&keys[0], "exclude");
    drop(server);
    let torn_line = format!("{{\"key\": \"{}\", \"decis", keys[1]);
    scratch.write(DECISIONS, scratch.read(DECISIONS) + &torn_line);

    let server = ReviewServer::start(&scratch, "one");
    assert_shows(&server.page("/"), "passed over: line 2");
    server.decide(&keys[2], "keep");
    drop(server);

    let server = ReviewServer::start(&scratch, "one");
    assert_eq!(
        server.keys("review=decided"),
        [keys[0].as_str(), keys[2].as_str()]
    );
}

/// Has a reviewer make `choice` on the first kept record and keep the second.
///
/// Returns the text of the decisions file, and removes the file.
fn review_alone(scratch: &Scratch, reviewer: &str, choice: &str) -> String {
    let server = ReviewServer::start(scratch, reviewer);
    let keys = server.keys("show=kept");
    let reason = format!("says {reviewer}");
    server.post(&keys[0], &json!({"decision": choice, "reason": reason}));
    server.decide(&keys[1], "keep");

    let decisions = scratch.read(DECISIONS);
    fs::remove_file(scratch.path(DECISIONS)).unwrap();
    decisions
}

#[test]
fn joined_files_list_their_disagreements_and_an_undo_uncovers_the_other_reviewer() {
    let scratch = Scratch::with_pairs();
    let mut joined = String::from("{\"key\": \"matchless\", \"decision\": \"keep\"}\n");
    joined += &review_alone(&scratch, "one", "exclude");
    joined += &review_alone(&scratch, "two", "keep");
    let server = ReviewServer::start(&scratch, "two");
    scratch.write(DECISIONS, joined);
    let disputed = server.keys("show=kept").remove(0);

    assert_eq!(server.keys("review=disputed"), [disputed.as_str()]);
    assert_eq!(server.keys("q=says+one&in=reasons"), [disputed.as_str()]);
    let overview = server.page("/");
    for text in ["Disagreements", "says one", "says two", "matchless"] {
        assert_shows(&overview, text);
    }

    let answer = server.withdraw(&disputed);

    assert_eq!(
        answer["undo"],
        json!({"decision": "keep", "reason": "says two"})
    );
    assert!(server.keys("review=disputed").is_empty());
    assert_eq!(server.keys("review=exclude"), [disputed.as_str()]);
    let last_line = scratch.rows(DECISIONS).pop().unwrap();
    assert_eq!(last_line["decision"], "exclude");
    assert_eq!(last_line["undone"], true);
}

#[test]
fn the_open_page_follows_a_build_that_applies_its_decisions() {
    let (scratch, server) = serve_pairs();
    let order = server.keys("");
    let kept = server.keys("show=kept").remove(0);
    let dropped_by_heuristic = dropped_key(&scratch, "runtime_error");
    let unprovable = dropped_key(&scratch, "same_prefix");

    server.decide(&kept, "exclude");
    let answer = server.decide(&dropped_by_heuristic, "keep");
    assert_eq!(answer["is_in_vain"], false);
    let answer = server.decide(&unprovable, "keep");
    assert_eq!(answer["is_in_vain"], true);
    assert_eq!(server.keys("review=pending").len(), 2);

    scratch.run_ok(BUILD_PAIRS);
    assert_eq!(server.keys("reason=excluded"), [kept.as_str()]);
    assert_eq!(server.keys(""), order);
    assert_eq!(
        server.keys("show=kept&review=keep"),
        [dropped_by_heuristic.as_str()]
    );
    let restored_page = server.record_page(&dropped_by_heuristic);
    assert_shows(&restored_page, "A reviewer overruled");
    assert!(server.keys("review=pending").is_empty());

    server.withdraw(&kept);
    assert_eq!(server.keys("review=pending"), [kept.as_str()]);

    scratch.run_ok(BUILD_PAIRS);
    let evidence = scratch.rows("set/evidence.jsonl");
    assert!(column(&evidence, "key").contains(&kept.as_str()));
}

#[test]
fn a_folder_that_breaks_is_still_shown_and_no_decision_is_falsely_confirmed() {
    let (scratch, server) = serve_pairs();
    let keys = server.keys("");
    let keep = json!({"decision": "keep"});

    scratch.write(DECISIONS, "{\"key\": \"k\", \"decision\": \"drop\"}\n");
    assert_shows(&server.page("/"), "decisions.jsonl, line 1");
    assert_eq!(server.post(&keys[0], &keep).status, 409);

    scratch.write(DECISIONS, "");
    server.decide(&keys[0], "keep");

    fs::remove_dir_all(scratch.path("set")).unwrap();
    assert_shows(&server.record_page(&keys[1]), "what was last read");
    let response = server.post(&keys[1], &keep);
    assert_eq!(response.status, 500, "{response:?}");
    assert_shows(&response.body, "cannot write");

    scratch.run_ok(BUILD_PAIRS);
    assert!(!server.page("/").contains("what was last read"));
}
