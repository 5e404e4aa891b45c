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

    browser.click(".tabs [data-value=undecided]");
    search(&browser, "nowhere");
    assert_shows(&browser.text(".empty"), "No record fits");
    server.decide(&key, "keep");
    search(&browser, &buggy_line);
    assert_shows(&browser.text(".empty"), "Nothing is left to decide");
}

#[test]
#[ignore = "needs Chromium"]
fn a_search_says_what_matched_and_looks_in_reasons_only_if_asked() {
    let scratch = with_runtime_errors();
    let server = ReviewServer::start(&scratch, "one");
    let browser = open(&scratch, &server.host, "/records");

    assert_eq!(search(&browser, "n = 1").len(), 1);
    assert_eq!(browser.text("td.found"), "code: n = 1");
    assert_shows(&browser.text("#matched"), "in the code of 1 record.");
    assert_eq!(search(&browser, "task 1").len(), 3);
    assert_shows(&browser.text("td.found"), "title or id: Task 1");

    assert!(search(&browser, "runtime").is_empty());
    assert_shows(&browser.text("#matched a"), "for 3 more");
    browser.click("#matched a");
    assert_eq!(listed_keys(&browser), server.keys("reason=runtime_error"));
    assert_shows(&browser.text("td.found"), "reason: runtime_error");
}

#[test]
#[ignore = "needs Chromium"]
fn the_cross_of_the_search_field_ends_the_search() {
    let scratch = with_runtime_errors();
    let server = ReviewServer::start(&scratch, "one");
    let browser = open(&scratch, &server.host, "/records?show=dropped&q=provable");

    browser.click_repeatedly("#search", 1, 0);

    assert_eq!(browser.address(), "/records?show=dropped");
    assert_eq!(listed_keys(&browser).len(), 3);
}

#[test]
#[ignore = "needs Chromium"]
fn a_bad_number_is_named_beside_the_form_which_keeps_the_other_fields() {
    let scratch = with_runtime_errors();
    let server = ReviewServer::start(&scratch, "one");
    let browser = open(&scratch, &server.host, "/records?q=provable");

    // A browser takes both for numbers.
    for (number, fault) in [
        (
            "1e1",
            "“min” takes a whole number in plain digits, not “1e1”",
        ),
        ("99999999999999999999", "“min” has too large a number"),
    ] {
        browser.click("[name=min]");
        browser.press(&format!("{number}{ENTER}"));
        browser.settle();
        assert_shows(&browser.text(".banner"), fault);
        browser.assert("document.querySelector('#search').value == 'provable'");
    }

    browser.click("#apply");
    assert_eq!(listed_keys(&browser).len(), 1);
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
