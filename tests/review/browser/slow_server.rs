//! Keys that are pressed while a page is on its way.

use super::{open, record_addresses};
use crate::review::{DECISIONS, assert_shows, with_many_mutants};
use crate::support::browser::{BACKSPACE, Browser, ENTER};
use crate::support::delaying_proxy::DelayingProxy;
use crate::support::review_server::ReviewServer;
use crate::support::{Scratch, column};

const QUERY: &str = "show=kept";

#[test]
#[ignore = "needs Chromium"]
fn keys_pressed_during_a_load_go_to_the_next_record() {
    let scratch = with_many_mutants();
    let browser = Browser::chromium(&scratch);
    type_ahead(&scratch, &browser);
    browser.assert_no_errors();
}

#[test]
#[ignore = "needs Firefox"]
fn keys_pressed_during_a_load_go_to_the_next_record_in_firefox() {
    let scratch = with_many_mutants();
    type_ahead(&scratch, &Browser::firefox(&scratch));
}

fn type_ahead(scratch: &Scratch, browser: &Browser) {
    let server = ReviewServer::start(scratch, "one");
    let proxy = DelayingProxy::start(&server.host);
    let keys = server.keys(QUERY);
    let records = record_addresses(&keys, QUERY);
    browser.load(&format!("http://{}{}", proxy.host, records[0]));

    // All of these are pressed before the first answer comes.
    let typed = format!("yxfaultz{BACKSPACE}y{ENTER}j1");
    browser.press_to_reach(&typed, &records[4]);
    // At this pace, the next record arrives in the middle of the reason.
    browser.press_with_pauses(&format!("yxfaulty test, surely{ENTER}"), 25);
    browser.settle();

    assert_eq!(browser.address(), records[6]);
    let decisions = scratch.rows(DECISIONS);
    let decided = [0, 1, 3, 4, 5].map(|index| keys[index].as_str());
    assert_eq!(column(&decisions, "key"), decided);
    assert_eq!(
        column(&decisions, "decision"),
        ["keep", "exclude", "exclude", "keep", "exclude"]
    );
    assert_eq!(decisions[1]["reason"], "faulty");
    assert_eq!(decisions[2]["reason"], "not a bug");
    assert_eq!(decisions[4]["reason"], "faulty test, surely");
}

#[test]
#[ignore = "needs Chromium"]
fn keys_that_were_meant_for_a_record_after_the_last_do_nothing() {
    let scratch = with_many_mutants();
    let server = ReviewServer::start(&scratch, "one");
    let proxy = DelayingProxy::start(&server.host);
    let keys = server.keys(QUERY);
    let records = record_addresses(&keys, QUERY);
    let browser = open(&scratch, &proxy.host, &records[38]);

    browser.press_to_reach("jj1", &records[39]);
    assert!(!scratch.path(DECISIONS).exists());

    browser.load(&format!("http://{}{}", proxy.host, records[39]));
    browser.press_to_reach(&format!("yxfaulty{ENTER}"), "/records?show=kept");
    assert_eq!(column(&scratch.rows(DECISIONS), "key"), keys[39..]);
    assert_shows(&browser.text("#toast"), "Keys were ignored");
}

#[test]
#[ignore = "needs Chromium"]
fn a_hung_server_is_named_and_impatient_keys_decide_nothing() {
    let scratch = with_many_mutants();
    let server = ReviewServer::start(&scratch, "one");
    let proxy = DelayingProxy::start(&server.host);
    let keys = server.keys(QUERY);
    let records = record_addresses(&keys, QUERY);
    let browser = open(&scratch, &proxy.host, &records[0]);

    proxy.set_hung(true);
    browser.press("yyy");
    browser.wait_until("document.querySelector('#toast').innerText.includes('not answered')");
    browser.press("yy");
    proxy.set_hung(false);
    browser.settle();

    assert_eq!(browser.address(), records[1]);
    assert_eq!(column(&scratch.rows(DECISIONS), "key"), keys[..1]);
    assert_shows(&browser.text("#toast"), "Saved: keep");
}
