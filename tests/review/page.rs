//! What the review page shows, over plain HTTP.

use std::collections::BTreeSet;

use super::{assert_shows, dropped_key, serve_pairs};
use crate::support::review_server::ReviewServer;
use crate::support::{Exit, Run, Scratch, column, problem};

#[test]
fn each_bar_of_the_funnel_opens_its_records() {
    let (scratch, server) = serve_pairs();
    let dropped = scratch.rows("set/dropped.jsonl");

    let overview = server.page("/");

    for reason in BTreeSet::from_iter(column(&dropped, "reason")) {
        assert_shows(&overview, &format!("href=\"/records?reason={reason}\""));
        let listed = BTreeSet::from_iter(server.keys(&format!("reason={reason}")));
        let expected: BTreeSet<String> = dropped
            .iter()
            .filter(|row| row["reason"] == reason)
            .map(|row| row["key"].as_str().unwrap().to_owned())
            .collect();
        assert_eq!(listed, expected, "{reason}");
    }
    assert_shows(&overview, "limit 20");
    assert_shows(&overview, "Instances by verdict");
    assert_shows(&overview, "reason=distance&amp;order=distance");

    // Every record has a page.
    for key in server.keys("") {
        server.record_page(&key);
    }
}

/// The key of the sample's pair whose prefixes are the farthest apart.
fn most_distant_key(scratch: &Scratch) -> String {
    let dropped = scratch.rows("set/dropped.jsonl");
    let row = dropped.iter().find(|row| row["distance"] == 50).unwrap();
    row["key"].as_str().unwrap().to_owned()
}

#[test]
fn filters_narrow_and_order_the_list() {
    let (scratch, server) = serve_pairs();

    let kept = server.keys("show=kept").len();
    let dropped = server.keys("show=dropped").len();
    assert_eq!(kept, scratch.rows("set/evidence.jsonl").len());
    assert_eq!(kept + dropped, server.keys("q=&min=").len());

    let most_distant = most_distant_key(&scratch);
    assert_eq!(
        server.keys("problem=P90004&min=50&max=50"),
        [most_distant.as_str()]
    );
    assert_eq!(server.keys("order=distance").last(), Some(&most_distant));
    // Keys are hashes, so their sorted order is a shuffle.
    assert!(server.keys("order=shuffled").is_sorted());

    for (path, status) in [
        ("/records?min=x", 400),
        ("/records?shwo=kept", 400),
        ("/records/0", 404),
        ("/x", 404),
    ] {
        assert_eq!(server.get(path).status, status, "{path}");
    }
}

#[test]
fn search_looks_in_code_ids_and_statements() {
    let (scratch, server) = serve_pairs();

    // These come from a dropped pair's clean prefix, its buggy one, each suffix, and an id.
    let most_distant = most_distant_key(&scratch);
    for text in [
        "LAYERS+%2B+1",
        "for+width",
        "product+//+6",
        "len(flat)",
        "s900000036",
    ] {
        let found = server.keys(&format!("q={text}"));
        assert!(found.contains(&most_distant), "{text}");
    }

    // These are a kept pair's buggy prefix, and the id of its identical twin.
    let evidence = scratch.rows("set/evidence.jsonl");
    let first_kept = evidence[0]["key"].as_str().unwrap();
    for text in ["if+a+%3C+12", "s900000005"] {
        let found = server.keys(&format!("q={text}&show=kept"));
        assert_eq!(found, [first_kept], "{text}");
    }

    assert_eq!(server.keys("q=ferry"), server.keys("problem=p90001"));
    assert_shows(&server.page("/records?q=nowhere&page=99"), "No record fits");
}

#[test]
fn a_pair_is_shown_with_its_evidence_and_whether_keep_can_restore_it() {
    let (scratch, server) = serve_pairs();

    let evidence = scratch.rows("set/evidence.jsonl");
    let kept = server.record_page(evidence[0]["key"].as_str().unwrap());
    for text in [
        "A ferry ride costs",
        "<mark>&lt;</mark>",
        "<mark>&lt;=</mark>",
        "how the rejected program",
        "12 100",
        "\"expected\">\n50\n",
        "\"actual\">\n100\n",
        "s900000005 → s900000006",
    ] {
        assert_shows(&kept, text);
    }

    let too_distant = server.record_page(&dropped_key(&scratch, "distance"));
    assert_shows(&too_distant, "is a heuristic");
    assert_shows(&too_distant, "limit 20");

    let unprovable = server.record_page(&dropped_key(&scratch, "same_prefix"));
    assert_shows(&unprovable, "cannot restore it");
}

#[test]
fn a_mutants_cuts_are_one_record_and_long_lists_have_pages() {
    let solution = format!("{}    return n\n", "    n += 1\n".repeat(26));
    let problems = [
        problem("T/10", &solution, "candidate(0) == 26"),
        problem("T/9", &solution, "candidate(0) == 26"),
    ];
    let scratch = Scratch::of_problems(&problems);
    scratch.run_ok("build humaneval --input problems.jsonl --out set");
    let server = ReviewServer::start(&scratch, "one");

    let first_page = server.keys("");
    let second_page = server.keys("page=2");
    assert_eq!(first_page.len(), 50);
    assert_eq!(second_page.len(), 2);
    assert_eq!(server.keys("problem=T/9"), first_page[..26]);
    assert_eq!(server.keys("change=%2B%3D+-%3D"), first_page);

    let record = server.record_page(&first_page[0]);
    assert_shows(&record, "all 26 cuts");
    assert_shows(&record, "<div class=\"statement\">Do it.</div>");
    assert_shows(&record, "1 of 52");
    assert_eq!(record.matches('✂').count(), 26);

    // A record links back to its own page of the list.
    assert_shows(&server.record_page(&second_page[0]), "records?page=2#");

    let overview = server.page("/");
    assert_shows(&overview, "Instances by operator");
    assert_shows(&overview, "+= → -=");
}

/// Runs a `bugsmith review` that is expected to end by itself.
fn try_to_review(scratch: &Scratch, folder: &str) -> Run {
    scratch.run(&format!("review {folder} --port 0 --reviewer one"))
}

#[test]
fn what_cannot_be_reviewed_is_named() {
    let scratch = Scratch::with_pairs();

    try_to_review(&scratch, "absent").expect(Exit::BadInput, "absent");
    try_to_review(&scratch, "set/instances.jsonl").expect(Exit::BadInput, "name the folder");
    try_to_review(&scratch, "tmp").expect(Exit::BadInput, "has no manifest.json");

    let unknown_decision = "{\"key\": \"k\", \"decision\": \"drop\"}\n";
    scratch.write("set/decisions.jsonl", unknown_decision);
    try_to_review(&scratch, "set").expect(Exit::BadInput, "decisions.jsonl, line 1");

    let dropped = scratch.read("set/dropped.jsonl");
    scratch.write("set/dropped.jsonl", &dropped.as_bytes()[..1000]);
    try_to_review(&scratch, "set").expect(Exit::BadInput, "dropped.jsonl, line 2");

    scratch.write("set/instances.jsonl", "");
    let complaint = "evidence.jsonl, line 1: has no line in instances.jsonl";
    try_to_review(&scratch, "set").expect(Exit::BadInput, complaint);
}

#[test]
fn a_port_in_use_is_met_with_advice() {
    let (scratch, server) = serve_pairs();
    let (_, port) = server.host.split_once(':').unwrap();

    scratch
        .run(&format!("review set --port {port}"))
        .expect(Exit::Fault, "--port 0 picks a free one");
}
