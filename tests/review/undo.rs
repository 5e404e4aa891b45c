//! Undoing over plain HTTP, and what it leaves in the file.

use serde_json::{Value, json};

use super::{DECISIONS, serve_pairs};
use crate::support::Scratch;
use crate::support::review_server::ReviewServer;

/// What the page posts to undo the decision that got this answer.
fn undo_of(answer: &Value) -> Value {
    let mut undo = answer["undo"].clone();
    undo["receipt"] = answer["receipt"].clone();
    undo
}

#[test]
fn an_undo_restores_who_is_ahead_for_the_page_and_for_a_script() {
    let scratch = Scratch::with_pairs();
    let one = ReviewServer::start(&scratch, "one");
    let two = ReviewServer::start(&scratch, "two");
    let keys = one.keys("show=kept");

    // The other reviewer decides before the slip. Here `undo` alone is enough.
    one.decide(&keys[0], "keep");
    two.decide(&keys[0], "exclude");
    let slip = one.decide(&keys[0], "keep");
    assert_eq!(one.post(&keys[0], &slip["undo"]).status, 200);
    assert_eq!(scratch.rows(DECISIONS)[3]["decision"], "exclude");

    // The other reviewer decides after the slip.
    one.decide(&keys[1], "keep");
    let slip = one.decide(&keys[1], "exclude");
    two.decide(&keys[1], "exclude");
    assert_eq!(one.post(&keys[1], &undo_of(&slip)).status, 200);
    assert_eq!(scratch.rows(DECISIONS)[7]["decision"], "exclude");

    for server in [&one, &two] {
        assert_eq!(server.keys("review=exclude"), keys[..2]);
        assert_eq!(server.keys("review=disputed"), keys[..2]);
    }
}

#[test]
fn a_receipt_works_once_and_only_for_the_last_line_of_its_own_review() {
    let (scratch, server) = serve_pairs();
    let keys = server.keys("show=kept");
    let first = undo_of(&server.decide(&keys[0], "exclude"));
    let second = undo_of(&server.decide(&keys[0], "keep"));
    let other_reviewer = ReviewServer::start(&scratch, "two");

    assert_eq!(server.post(&keys[0], &first).status, 410);
    assert_eq!(server.post(&keys[1], &second).status, 410);
    assert_eq!(other_reviewer.post(&keys[0], &second).status, 410);
    let of_another_review = json!({"decision": "keep", "review_id": "other"});
    assert_eq!(server.post(&keys[0], &of_another_review).status, 409);
    assert_eq!(scratch.rows(DECISIONS).len(), 2);

    assert_eq!(server.post(&keys[0], &second).status, 200);
    assert_eq!(server.post(&keys[0], &second).status, 410);
    assert_eq!(server.keys("review=exclude"), keys[..1]);
    assert_eq!(server.post(&keys[0], &first).status, 200);
    assert!(server.keys("review=decided").is_empty());

    let last_line = scratch.rows(DECISIONS).pop().unwrap();
    assert_eq!(last_line["decision"], "keep");
    assert_eq!(last_line["undone"], true);
}
