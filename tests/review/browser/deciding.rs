//! What the buttons do, and what the page says of a decision.

use serde_json::json;

use super::{listed_keys, open, record_addresses};
use crate::review::{
    BUILD_CHOSEN_PAIRS, DECISIONS, assert_shows, serve_pairs, with_runtime_errors,
};
use crate::support::column;
use crate::support::review_server::ReviewServer;

const QUERY: &str = "show=kept";

#[test]
#[ignore = "needs Chromium"]
fn a_click_saves_the_reason_that_was_typed() {
    let (scratch, server) = serve_pairs();
    let records = record_addresses(&server.keys(QUERY), QUERY);
    let browser = open(&scratch, &server.host, &records[0]);

    // Without a reason, the button asks for one.
    browser.click("button.exclude");
    browser.press("too easy");
    browser.click("button.exclude");
    browser.click("#reason");
    browser.press("subtle");
    browser.click("button.keep");

    assert_eq!(browser.address(), records[2]);
    let decisions = scratch.rows(DECISIONS);
    assert_eq!(column(&decisions, "decision"), ["exclude", "keep"]);
    assert_eq!(column(&decisions, "reason"), ["too easy", "subtle"]);
}

#[test]
#[ignore = "needs Chromium"]
fn an_unsigned_decision_can_be_withdrawn_and_brought_back() {
    let (scratch, server) = serve_pairs();
    let keys = server.keys(QUERY);
    let records = record_addresses(&keys, QUERY);
    let unsigned = json!({"key": keys[0], "decision": "exclude", "reason": "by script"});
    scratch.write_rows(DECISIONS, &[unsigned]);
    let browser = open(&scratch, &server.host, &records[0]);

    browser.press_to_reach("w", &records[0]);
    assert!(server.keys("review=decided").is_empty());

    browser.press_to_reach("u", &records[0]);
    assert_eq!(browser.text(".decision").trim(), "exclude by script");
}

#[test]
#[ignore = "needs Chromium"]
fn making_a_dispute_gives_notice() {
    let (scratch, server) = serve_pairs();
    let keys = server.keys(QUERY);
    let records = record_addresses(&keys, QUERY);
    let other = ReviewServer::start(&scratch, "two");
    other.decide(&keys[0], "keep");
    other.decide(&keys[1], "keep");
    let browser = open(&scratch, &server.host, &records[0]);

    browser.press_to_reach("y", &records[1]);
    assert!(!browser.text("#toast").contains("disputed"));

    browser.press_to_reach("1", &records[2]);
    assert_shows(&browser.text("#toast"), "You disagree with two: keep.");
}

#[test]
#[ignore = "needs Chromium"]
fn keep_is_offered_only_where_it_can_work_and_refused_keeps_are_listed() {
    let scratch = with_runtime_errors();
    let server = ReviewServer::start(&scratch, "one");
    let [provable, same, harmless] =
        ["provable", "same", "harmless"].map(|id| server.keys(&format!("q={id}")).remove(0));

    let browser = open(&scratch, &server.host, &format!("/records/{same}"));
    assert_shows(&browser.text(".why"), "it also breaks same_prefix");
    assert!(browser.texts("button.keep").is_empty());

    for key in [&provable, &harmless] {
        browser.load(&format!("http://{}/records/{key}", server.host));
        browser.click("button.keep");
    }
    scratch.run_ok(BUILD_CHOSEN_PAIRS);

    browser.press_to_reach("o", "/");
    browser.click("a[href='/records?review=refused']");
    assert_eq!(listed_keys(&browser), [harmless]);
    assert_eq!(server.keys("show=kept"), [provable]);
}
