//! Decisions made through the review page: that none is lost, and that the next build follows them.

use std::fs;

use serde_json::json;

use super::{BUILD, dropped_key, with_pairs};
use crate::support::column;
use crate::support::review_server::Server;

const FILE: &str = "set/decisions.jsonl";

#[test]
fn deciding_moves_on_inside_the_filter() {
    let place = with_pairs();
    let server = Server::start(&place, "one");
    let query = "show=kept&review=undecided";
    let keys = server.keys(query);
    assert!(
        server
            .get(&format!("/first?{query}"))
            .head
            .contains(&format!("location: /records/{}?{query}", keys[0]))
    );
    for (at, key) in keys.iter().enumerate() {
        let answer = server.decide(&format!("{key}?{query}"), Some("keep"));
        assert_eq!(
            answer["next"],
            json!(
                keys.get(at + 1)
                    .map(|next| format!("/records/{next}?{query}"))
            )
        );
    }
    assert_eq!(
        (server.keys(query), server.keys("review=keep")),
        (vec![], keys)
    );
    let line = &place.rows(FILE)[0];
    assert_eq!(
        (&line["decision"], &line["reviewer"]),
        (&json!("keep"), &json!("one"))
    );
    assert!(line["time"].as_str().unwrap().ends_with('Z'));
}

#[test]
fn two_tabs_and_two_processes_lose_nothing() {
    let place = with_pairs();
    let servers = [Server::start(&place, "one"), Server::start(&place, "two")];
    let keys = servers[0].keys("");
    std::thread::scope(|scope| {
        for (tab, part) in keys.chunks(keys.len().div_ceil(4)).enumerate() {
            let server = &servers[tab % 2];
            scope.spawn(move || {
                part.iter()
                    .for_each(|key| _ = server.decide(key, Some("exclude")))
            });
        }
    });
    assert_eq!(place.rows(FILE).len(), keys.len());
    servers
        .iter()
        .for_each(|server| assert_eq!(server.keys("review=exclude"), keys));
}

#[test]
fn a_kill_and_a_torn_line_lose_nothing_that_was_confirmed() {
    let place = with_pairs();
    let server = Server::start(&place, "one");
    let keys = server.keys("");
    server.decide(&keys[0], Some("exclude"));
    drop(server);
    place.write(
        FILE,
        format!("{}{{\"key\": \"{}\", \"decis", place.read(FILE), keys[1]),
    );

    let server = Server::start(&place, "one");
    assert!(server.page("/").contains("passed over: line 2"));
    server.decide(&keys[2], Some("keep"));
    drop(server);
    assert_eq!(
        Server::start(&place, "one").keys("review=decided"),
        [&*keys[0], &keys[2]]
    );
}

#[test]
fn joined_files_list_their_disagreements_and_an_undo_uncovers_the_other_reviewer() {
    let place = with_pairs();
    let mut joined = String::from("{\"key\": \"matchless\", \"decision\": \"keep\"}\n");
    for (reviewer, choice) in [("one", "exclude"), ("two", "keep")] {
        let server = Server::start(&place, reviewer);
        let keys = server.keys("show=kept");
        server.post(
            &keys[0],
            &json!({"decision": choice, "reason": format!("says {reviewer}")}),
        );
        server.decide(&keys[1], Some("keep"));
        joined += &place.read(FILE);
        fs::remove_file(place.path(FILE)).unwrap();
    }
    let server = Server::start(&place, "two");
    place.write(FILE, joined);
    let keys = server.keys("show=kept");
    assert_eq!(server.keys("review=disputed"), keys[..1]);
    assert_eq!(server.keys("q=says+one"), keys[..1]);
    let overview = server.page("/");
    assert!(
        ["Disagreements", "says one", "says two", "matchless"]
            .iter()
            .all(|text| overview.contains(text))
    );

    assert_eq!(
        server.decide(&keys[0], None)["undo"],
        json!({"decision": "keep", "reason": "says two"})
    );
    assert_eq!(
        (
            server.keys("review=disputed").len(),
            server.keys("review=exclude")
        ),
        (0, keys[..1].to_vec())
    );
    let last = place.rows(FILE).pop().unwrap();
    assert_eq!(
        (&last["decision"], &last["undone"]),
        (&json!("exclude"), &json!(true))
    );
}

#[test]
fn the_open_page_follows_a_build_that_applies_its_decisions() {
    let place = with_pairs();
    let server = Server::start(&place, "one");
    let (kept, order) = (server.keys("show=kept").remove(0), server.keys(""));
    let (heuristic, unproved) = (
        dropped_key(&place, "runtime_error"),
        dropped_key(&place, "same_prefix"),
    );
    server.decide(&kept, Some("exclude"));
    assert_eq!(server.decide(&heuristic, Some("keep"))["is_in_vain"], false);
    assert_eq!(server.decide(&unproved, Some("keep"))["is_in_vain"], true);
    assert_eq!(server.keys("review=pending").len(), 2);

    place.ok(BUILD);
    assert_eq!(
        (server.keys("reason=excluded"), server.keys("")),
        (vec![kept.clone()], order)
    );
    assert_eq!(server.keys("show=kept&review=keep"), [&*heuristic]);
    assert!(
        server
            .page(&format!("/records/{heuristic}"))
            .contains("A reviewer overruled")
    );
    assert!(server.keys("review=pending").is_empty());

    server.decide(&kept, None);
    assert_eq!(server.keys("review=pending"), [&*kept]);
    place.ok(BUILD);
    assert!(column(&place.rows("set/evidence.jsonl"), "key").contains(&&*kept));
}

#[test]
fn a_folder_that_breaks_is_still_shown_and_no_decision_is_falsely_confirmed() {
    let place = with_pairs();
    let server = Server::start(&place, "one");
    let (keys, keep) = (server.keys(""), json!({"decision": "keep"}));
    place.write(FILE, "{\"key\": \"k\", \"decision\": \"drop\"}\n");
    assert!(server.page("/").contains("decisions.jsonl, line 1"));
    assert_eq!(server.post(&keys[0], &keep).status, 409);
    place.write(FILE, "");
    server.decide(&keys[0], Some("keep"));

    fs::remove_dir_all(place.path("set")).unwrap();
    assert!(
        server
            .page(&format!("/records/{}", keys[1]))
            .contains("what was last read")
    );
    let reply = server.post(&keys[1], &keep);
    assert!(
        reply.status == 500 && reply.body.contains("cannot write"),
        "{reply:?}"
    );
    place.ok(BUILD);
    assert!(!server.page("/").contains("what was last read"));
}
