//! Auditing the tests, from the overview to the next build.

use super::{listed_keys, open};
use crate::review::{BUILD_WITH_TESTS, assert_shows, hidden_pair, with_generated_tests};
use crate::support::browser::ENTER;
use crate::support::review_server::ReviewServer;

#[test]
#[ignore = "needs Chromium"]
fn a_reviewer_finds_the_test_that_proves_a_record_and_excludes_it() {
    let scratch = with_generated_tests();
    let hidden = hidden_pair(&scratch).unwrap();
    let server = ReviewServer::start(&scratch, "one");
    let browser = open(&scratch, &server.host, "/");

    browser.click("#tests a[href='/records?proof=generated']");
    assert_eq!(listed_keys(&browser), [hidden["key"].as_str().unwrap()]);
    browser.click("tbody a");
    browser.click("#to-tests");

    assert_shows(&browser.text("#constraints"), "9999");
    assert_shows(&browser.text("#strength"), "2 of the 3 rejected programs");
    let tests = scratch.rows("set/tests.jsonl").len();
    assert_eq!(browser.texts(".test").len(), tests);
    assert_eq!(browser.texts(".named pre"), ["700\n", "0\n"]);
    assert_shows(&browser.text(".named h2"), "drawn from the constraints");
    assert_shows(&browser.text(".named .agreed"), "3 users: ok");
    assert_eq!(browser.text(".named .catches"), "hidden");

    let test = browser.eval("location.hash").unwrap();
    let test = test.as_str().unwrap();
    browser.click(".named summary");
    browser.click(".named [name=reason]");
    browser.press_to_reach(&format!("your typo{ENTER}"), "/problems/p00001");
    assert_shows(
        &browser.text(&format!("{test} .decision")),
        "exclude your typo",
    );
    assert_eq!(
        server.keys("review=pending"),
        [hidden["key"].as_str().unwrap()]
    );

    scratch.run_ok(BUILD_WITH_TESTS);
    assert_eq!(hidden_pair(&scratch), None);

    // The page still has the test, so that the decision can be taken back.
    browser.load(&format!("http://{}/problems/p00001", server.host));
    assert_eq!(browser.texts(".test").len(), tests);
    assert_shows(&browser.text(test), "left out of this build");
    browser.click(&format!("{test} [data-do=withdraw]"));
    scratch.run_ok(BUILD_WITH_TESTS);
    assert_eq!(hidden_pair(&scratch), Some(hidden));
    browser.assert_no_errors();
}

#[test]
#[ignore = "needs Chromium"]
fn a_whole_problem_is_excluded_from_its_page_and_that_can_be_undone() {
    let scratch = with_generated_tests();
    scratch.replace_in("net/problem_descriptions/p00001.html", "9999", "X");
    scratch.run_ok(BUILD_WITH_TESTS);
    let server = ReviewServer::start(&scratch, "one");
    let browser = open(&scratch, &server.host, "/");

    browser.click("#tests h2 a");
    assert_shows(&browser.text("tbody tr"), "samples only");
    assert_shows(&browser.text("tbody tr"), "2 of 3");
    browser.click("tbody a");
    let testing = &scratch.rows("set/problems.jsonl")[0]["tests"];
    let cause = testing["not_generated"].as_str().unwrap();
    assert_shows(&browser.text("#strength"), cause);

    browser.click("#whole-problem button.exclude");
    browser.press_to_reach(&format!("weak{ENTER}"), "/problems/p00001");
    assert_eq!(server.keys("review=exclude"), server.keys(""));

    browser.press_to_reach("u", "/problems/p00001");
    assert!(server.keys("review=decided").is_empty());
    browser.assert("document.querySelector('#whole-problem input').value == 'weak'");

    for width in [500, 640, 1100] {
        browser.resize(width, 800);
        for path in ["/problems", "/problems/p00001"] {
            browser.load(&format!("http://{}{path}", server.host));
            browser.assert(&format!("document.documentElement.scrollWidth <= {width}"));
        }
    }
    browser.assert_no_errors();
}
