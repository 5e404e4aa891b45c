//! Slips of the hand, which must decide nothing.

use super::{open, record_addresses};
use crate::review::{DECISIONS, assert_shows, with_many_mutants};
use crate::support::browser::{Browser, ENTER, ESCAPE};
use crate::support::review_server::ReviewServer;
use crate::support::{Scratch, column};

const QUERY: &str = "show=kept";

/// A browser on the first of many records.
struct Review {
    browser: Browser,
    server: ReviewServer,
    scratch: Scratch,
    keys: Vec<String>,
    records: Vec<String>,
}

fn start_review() -> Review {
    let scratch = with_many_mutants();
    let server = ReviewServer::start(&scratch, "one");
    let keys = server.keys(QUERY);
    let records = record_addresses(&keys, QUERY);
    Review {
        browser: open(&scratch, &server.host, &records[0]),
        server,
        scratch,
        keys,
        records,
    }
}

fn typed_reason(browser: &Browser) -> String {
    let value = browser
        .eval("document.querySelector('#reason').value")
        .unwrap();
    value.as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs Chromium"]
fn a_double_click_keeps_one_record() {
    let review = start_review();
    let browser = &review.browser;

    for (index, milliseconds) in [0, 120, 250].into_iter().enumerate() {
        browser.load(&format!(
            "http://{}{}",
            review.server.host, review.records[index]
        ));
        browser.click_repeatedly("button.keep", 2, milliseconds);
        assert_eq!(review.server.keys("review=keep"), review.keys[..=index]);
        assert_shows(&browser.text("#toast"), "A second click was ignored.");
    }

    browser.load(&format!(
        "http://{}{}",
        review.server.host, review.records[3]
    ));
    browser.click_repeatedly("button.keep", 2, 2000);
    assert_eq!(review.server.keys("review=keep"), review.keys[..5]);
}

#[test]
#[ignore = "needs Chromium"]
fn words_decide_and_undo_nothing_and_end_up_in_the_field() {
    let review = start_review();
    let browser = &review.browser;
    browser.press_to_reach("yyyk", &review.records[2]);
    let decisions = review.scratch.read(DECISIONS);

    for (words, milliseconds) in [
        ("output format", 0),
        ("typo in statement", 40),
        ("typo", 0),
        ("you", 200),
        ("wrong", 0),
        ("uuid", 0),
        ("just 1 test", 0),
        ("2 answers", 0),
        ("42", 0),
        ("y1 is unused", 0),
        ("not x", 0),
        ("out", 800),
    ] {
        browser.press_with_pauses(words, milliseconds);
        browser.settle();
        browser.press_to_reach(ENTER, &review.records[2]);
        assert_eq!(typed_reason(browser), words);
        assert_eq!(review.scratch.read(DECISIONS), decisions, "{words}");
        browser.assert("!document.documentElement.dataset.theme");
        browser.press(ESCAPE);
    }
    assert_shows(&browser.text("#toast"), "went into the field");

    // A page without a field ignores them.
    browser.click(".brand");
    browser.press_to_reach("output unclear", "/");
    assert_eq!(review.scratch.read(DECISIONS), decisions);
    browser.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium"]
fn the_messages_name_every_decision_and_every_undo() {
    let review = start_review();
    let browser = &review.browser;

    browser.press_to_reach("y1", &review.records[2]);
    assert_eq!(
        browser.texts("#toast p"),
        [
            "Saved: keep Problems/long.",
            "Saved: exclude Problems/long (not a bug)."
        ]
    );

    browser.press_to_reach("uu", &review.records[0]);
    assert_eq!(browser.text("#toast").matches("Undid").count(), 2);
}

#[test]
#[ignore = "needs Chromium"]
fn an_undo_gives_the_reason_back_and_a_note_is_never_a_reason() {
    let review = start_review();
    let browser = &review.browser;

    browser.press_to_reach(&format!("xa long reason{ENTER}u"), &review.records[0]);
    assert_eq!(typed_reason(browser), "a long reason");

    browser.press("xsubtle");
    browser.click("button.keep");
    browser.press_to_reach("k", &review.records[0]);
    browser.click("button.exclude");
    assert_eq!(typed_reason(browser), "");

    browser.press_to_reach(&format!("{ESCAPE}u"), &review.records[0]);
    assert_eq!(typed_reason(browser), "subtle");
    browser.click("#reason");
    browser.click("button.exclude");
    assert_eq!(typed_reason(browser), "");
    assert!(review.server.keys("review=decided").is_empty());
}

#[test]
#[ignore = "needs Chromium"]
fn w_says_so_if_there_is_nothing_to_withdraw() {
    let review = start_review();
    let browser = &review.browser;
    browser.press_to_reach("w", &review.records[0]);
    assert_shows(&browser.text("#toast"), "Nothing was withdrawn");

    // Another tab has withdrawn the decision that this one still shows.
    browser.press_to_reach("yk", &review.records[0]);
    review.server.withdraw(&review.keys[0]);
    browser.press_to_reach("w", &review.records[0]);

    let messages = browser.text("#toast");
    assert_shows(&messages, "You have no decision here to withdraw.");
    assert!(!messages.contains("Withdrew"));
    assert_eq!(column(&review.scratch.rows(DECISIONS), "key").len(), 2);
}
