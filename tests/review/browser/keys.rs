//! The keys, one at a time.

use serde_json::Value;

use super::{open, record_addresses};
use crate::review::{MARKUP, assert_shows, serve_pairs, with_markup};
use crate::support::browser::{Browser, ENTER, ESCAPE};
use crate::support::review_server::ReviewServer;
use crate::support::{Scratch, column};

fn background_colour(browser: &Browser) -> Value {
    let expression = "getComputedStyle(document.body).backgroundColor";
    browser.eval(expression).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn a_review_is_made_and_undone_by_keyboard() {
    let scratch = Scratch::with_pairs();
    let browser = Browser::chromium(&scratch);
    let server = review_and_undo(&scratch, &browser);
    browser.assert_no_errors();

    drop(server);
    browser.press("y");
    browser.wait_until("document.querySelector('#toast').innerText.includes('Not saved')");
}

#[test]
#[ignore = "needs Firefox"]
fn a_review_is_made_and_undone_in_firefox() {
    let scratch = Scratch::with_pairs();
    review_and_undo(&scratch, &Browser::firefox(&scratch));
}

fn review_and_undo(scratch: &Scratch, browser: &Browser) -> ReviewServer {
    let server = ReviewServer::start(scratch, "one");
    let query = "show=kept&review=undecided";
    let keys = server.keys(query);
    let records = record_addresses(&keys, query);
    browser.load(&format!("http://{}/", server.host));

    // `j` moves on, `k` moves back, and `y` keeps.
    browser.press_to_reach("j", &records[0]);
    browser.press_to_reach("j", &records[1]);
    browser.press_to_reach("k", &records[0]);
    browser.press_to_reach("y", &records[1]);
    assert!(browser.text("#toast").starts_with("Saved: keep"));

    // `x` asks for a reason, whose letters are no commands until Escape gives the keys back.
    browser.press(&format!("xjy{ESCAPE}"));
    browser.press_to_reach(&format!("xjust a typo, 1{ENTER}"), &records[2]);
    // A digit excludes with a ready reason.
    browser.press_to_reach("1", &records[3]);

    let decisions = scratch.rows("set/decisions.jsonl");
    assert_eq!(column(&decisions, "key"), keys[..3]);
    assert_eq!(
        column(&decisions, "decision"),
        ["keep", "exclude", "exclude"]
    );
    assert_eq!(
        column(&decisions[1..], "reason"),
        ["just a typo, 1", "not a bug"]
    );

    // `u` undoes.
    browser.press_to_reach("u", &records[2]);
    browser.press_to_reach("u", &records[1]);
    assert_eq!(server.keys("review=decided"), keys[..1]);
    server
}

#[test]
#[ignore = "needs Chromium"]
fn the_list_search_and_theme_answer_to_keys() {
    let (scratch, server) = serve_pairs();
    let query = "q=ferry";
    let keys = server.keys(query);
    let records = record_addresses(&keys, query);
    let browser = open(&scratch, &server.host, "/");

    // `/` searches, and `j` and `k` move in the list.
    browser.press_to_reach("/", "/records");
    browser.wait_until("document.activeElement.id == 'search'");
    browser.press_to_reach(&format!("ferry{ENTER}"), "/records?q=ferry");
    browser.press_to_reach(&format!("jjjk{ENTER}"), &records[1]);

    // Undoing a change of mind brings back the first decision.
    browser.press_to_reach("2", &records[2]);
    browser.press_to_reach("k", &records[1]);
    browser.press_to_reach("y", &records[2]);
    browser.press_to_reach("u", &records[1]);
    let decision = browser.text(".decision");
    assert_shows(&decision, "exclude bug is outside the prefix");

    // `w` withdraws the decision, and `l` returns to the record's row in the list.
    browser.press_to_reach("w", &records[1]);
    assert!(server.keys("review=decided").is_empty());
    browser.press_to_reach("l", "/records?q=ferry");
    browser.wait_until(&format!(
        "document.activeElement.closest('tr')?.id == '{}'",
        keys[1]
    ));

    // `t` changes the theme, which lasts when `o` opens the overview.
    let before = background_colour(&browser);
    browser.press_to_reach("to", "/");
    assert_ne!(background_colour(&browser), before);

    browser.press("?");
    browser.wait_until("document.querySelector('#help').open");
    browser.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium"]
fn markup_shows_as_typed() {
    let scratch = with_markup();
    let server = ReviewServer::start(&scratch, "one");
    let record = format!("/records/{}", server.keys("")[0]);
    let browser = open(&scratch, &server.host, &record);

    browser.press_to_reach(&format!("x{MARKUP}{ENTER}"), "/records");
    assert_shows(&browser.text("#toast"), MARKUP);

    browser.press_to_reach(&format!("j{ENTER}"), &record);
    for selector in [
        "h1",
        ".statement",
        ".differs .source",
        "#failure",
        ".decision",
    ] {
        assert!(browser.text(selector).contains(MARKUP), "{selector}");
    }
    assert_eq!(
        browser.eval("document.getElementById('injected')"),
        Ok(Value::Null)
    );
    browser.assert_no_errors();
}
