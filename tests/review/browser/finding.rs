//! The search, the filters and the list.

use super::{listed_keys, open};
use crate::review::{assert_shows, with_runtime_errors, with_wide_mutants};
use crate::support::browser::{Browser, DOWN, ENTER};
use crate::support::review_server::ReviewServer;

fn search(browser: &Browser, text: &str) -> Vec<String> {
    browser.press(&format!("/{text}{ENTER}"));
    browser.settle();
    listed_keys(browser)
}

#[test]
#[ignore = "needs Chromium"]
fn a_search_finds_what_the_page_shows_and_nothing_hidden() {
    let scratch = with_wide_mutants();
    let server = ReviewServer::start(&scratch, "one");
    let key = server.keys("change=*+/").remove(0);
    let browser = open(&scratch, &server.host, &format!("/records/{key}"));

    let buggy_line = browser.text(".differs .source.buggy");
    assert_eq!(search(&browser, &buggy_line), [key.as_str()]);
    assert_eq!(search(&browser, &key), [key.as_str()]);
    assert!(search(&browser, &key[5..8]).is_empty());
    assert_eq!(search(&browser, "survived"), server.keys("reason=survived"));
    assert!(!listed_keys(&browser).is_empty());

    browser.click(".tabs [data-value=undecided]");
    search(&browser, "nowhere");
    assert_shows(&browser.text(".empty"), "No record fits");
    server.decide(&key, "keep");
    search(&browser, &buggy_line);
    assert_shows(&browser.text(".empty"), "Nothing is left to decide");
}

#[test]
#[ignore = "needs Chromium"]
fn a_familys_bar_opens_its_records_and_says_how_many_instances_they_have() {
    let scratch = with_wide_mutants();
    let server = ReviewServer::start(&scratch, "one");
    let mut flips = scratch.rows("set/evidence.jsonl");
    flips.retain(|row| row["change"]["family"] == "flip");
    let browser = open(&scratch, &server.host, "/");

    let bar = "a[href='/records?show=kept&family=flip']";
    assert_eq!(
        browser.text(&format!("{bar} .figure")),
        flips.len().to_string()
    );
    browser.click(bar);

    let families = browser.texts("td.family");
    assert!(families.len() > 1 && families.len() < flips.len());
    assert!(families.iter().all(|family| family == "flip"));
    let instances = format!("with {} instances", flips.len());
    assert_shows(&browser.text("#stands-for"), &instances);
}

#[test]
#[ignore = "needs Chromium"]
fn the_form_shows_the_filter_that_is_applied() {
    let scratch = with_wide_mutants();
    let browser = Browser::chromium(&scratch);
    let server = ReviewServer::start(&scratch, "one");
    use_the_form(&browser, &server);
    browser.assert_no_errors();
}

#[test]
#[ignore = "needs Firefox"]
fn the_form_shows_the_filter_that_is_applied_in_firefox() {
    let scratch = with_wide_mutants();
    let server = ReviewServer::start(&scratch, "one");
    use_the_form(&Browser::firefox(&scratch), &server);
}

fn use_the_form(browser: &Browser, server: &ReviewServer) {
    const FAMILY: &str = "document.querySelector('[name=family]')";
    browser.load(&format!("http://{}/records", server.host));

    // A menu that is clicked applies at once, and Back takes it away again.
    browser.click("option[value=flip]");
    assert_eq!(browser.address(), "/records?family=flip");
    browser.back();
    browser.wait_until(&format!("{FAMILY}.value == ''"));
    assert_eq!(listed_keys(browser), server.keys(""));

    // One that is worked by keys waits for Enter, and its letters are no commands.
    browser.eval(&format!("{FAMILY}.focus()")).unwrap();
    browser.press_to_reach(&format!("{DOWN}{DOWN}op"), "/records");
    browser.press_to_reach(ENTER, "/records?family=operator");

    // A tab takes the typed search along, and `/` on a record keeps the filter.
    browser.press("/total");
    browser.click(".tabs [data-value=kept]");
    assert_eq!(
        browser.address(),
        "/records?show=kept&q=total&family=operator"
    );
    browser.click("tbody a");
    browser.press_to_reach("/", "/records?show=kept&family=operator&q=total");
    browser.assert("document.activeElement.value == 'total'");
}

#[test]
#[ignore = "needs Chromium"]
fn a_preview_passes_over_spacing() {
    let scratch = with_runtime_errors();
    let server = ReviewServer::start(&scratch, "one");
    let browser = open(&scratch, &server.host, "/records?q=provable");
    assert_eq!(browser.texts("td.source"), ["if n > 3:", "if n > 2:"]);

    search(&browser, "same");
    assert_shows(&browser.text("td.source"), "differ in spacing at most");
}
