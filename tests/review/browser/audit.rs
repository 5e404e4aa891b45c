//! An audit from its start to its end.

use super::{listed_keys, open};
use crate::review::{assert_shows, with_many_mutants};
use crate::support::browser::ENTER;
use crate::support::review_server::ReviewServer;

#[test]
#[ignore = "needs Chromium"]
fn two_reviewers_judge_one_sample_to_its_end() {
    let scratch = with_many_mutants();
    let first = ReviewServer::start(&scratch, "one");
    let browser = open(&scratch, &first.host, "/");

    browser
        .eval("document.querySelector('[name=sample]').select()")
        .unwrap();
    browser.press_to_reach(&format!("4{ENTER}"), "/records?show=kept&sample=4&seed=0");
    let sample = listed_keys(&browser);
    assert_eq!(sample.len(), 4);

    browser.click(".audit .button");
    browser.press("1y");
    browser.settle();
    assert_shows(&browser.text("#audit-progress"), "you have judged 2 of 4");
    browser.press_to_reach("yy", "/records?show=kept&review=not_mine&sample=4&seed=0");
    assert_shows(&browser.text(".audit"), "You have judged the whole sample");
    assert_shows(&browser.text(".audit"), "25.0% excluded (1 of 4)");

    // The second reviewer gets the same records, and does not see the first one's answers.
    let second = ReviewServer::start(&scratch, "two");
    browser.load(&format!("http://{}/", second.host));
    browser.click(".audit .button");
    assert_shows(&browser.address(), &sample[0]);
    assert!(!browser.text(".why").contains("not a bug"));
    browser.press_to_reach("12yyo", "/");

    let result = browser.text(".audit");
    for text in [
        "50.0% excluded (2 of 4)",
        "95% interval 15.0% to 85.0%",
        "bug is outside the prefix",
        "one and two agree on 3 of the 4 that both judged. Cohen's kappa is 0.50.",
    ] {
        assert_shows(&result, text);
    }
    browser.assert_no_errors();
}
