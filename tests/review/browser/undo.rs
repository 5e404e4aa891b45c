//! `u` takes back this tab's own slip, and nothing else.

use super::{open, record_addresses};
use crate::review::{BUILD_PAIRS, DECISIONS, assert_shows, serve_pairs};
use crate::support::delaying_proxy::DelayingProxy;
use crate::support::review_server::ReviewServer;

const QUERY: &str = "show=kept";

#[test]
#[ignore = "needs Chromium"]
fn an_undone_slip_in_a_dispute_leaves_the_other_reviewer_ahead() {
    let (scratch, server) = serve_pairs();
    let keys = server.keys(QUERY);
    let records = record_addresses(&keys, QUERY);
    server.decide(&keys[0], "keep");
    ReviewServer::start(&scratch, "two").decide(&keys[0], "exclude");
    let browser = open(&scratch, &server.host, &records[0]);
    let before = browser.texts(".decision");

    browser.press_to_reach("3u", &records[0]);

    assert_eq!(browser.texts(".decision"), before);
    scratch.run_ok(BUILD_PAIRS);
    assert_eq!(server.keys("reason=excluded"), keys[..1]);
}

#[test]
#[ignore = "needs Chromium"]
fn undo_belongs_to_a_folder_and_a_reviewer_and_not_to_the_port() {
    let (scratch, server) = serve_pairs();
    let proxy = DelayingProxy::start(&server.host);
    let keys = server.keys(QUERY);
    let records = record_addresses(&keys, QUERY);
    let browser = open(&scratch, &proxy.host, &records[0]);
    browser.press_to_reach("y", &records[1]);
    let decisions = scratch.read(DECISIONS);
    scratch.run_program("cp", &["-R", "set", "copy"]);

    for (folder, reviewer) in [("copy", "one"), ("set", "two")] {
        let other = ReviewServer::start_on(&scratch, folder, reviewer);
        proxy.switch_to(&other.host);
        // The page on the screen is still the earlier server's.
        browser.press_to_reach("y", &records[1]);
        assert_shows(&browser.text("#toast"), "another folder or reviewer");

        browser.load(&format!("http://{}{}", proxy.host, records[1]));
        browser.press_to_reach("u", &records[1]);
        assert_shows(&browser.text("#toast"), "nothing to undo");
        assert_eq!(scratch.read("copy/decisions.jsonl"), decisions);
        assert_eq!(scratch.read(DECISIONS), decisions);
    }

    let restarted = ReviewServer::start(&scratch, "one");
    proxy.switch_to(&restarted.host);
    browser.load(&format!("http://{}{}", proxy.host, records[1]));
    browser.press_to_reach("u", &records[0]);
    assert!(restarted.keys("review=decided").is_empty());
}

#[test]
#[ignore = "needs Chromium"]
fn an_older_tab_does_not_undo_a_newer_decision() {
    let (scratch, server) = serve_pairs();
    let keys = server.keys(QUERY);
    let records = record_addresses(&keys, QUERY);
    let browser = open(&scratch, &server.host, &records[0]);
    browser.press_to_reach("yy", &records[2]);
    // This is what another tab sends.
    server.decide(&keys[1], "exclude");

    browser.press_to_reach("u", &records[2]);
    assert_shows(&browser.text("#toast"), "changed since");
    browser.press_to_reach("u", &records[0]);

    assert_eq!(server.keys("review=decided"), keys[1..2]);
    assert_eq!(server.keys("review=exclude"), keys[1..2]);
}
