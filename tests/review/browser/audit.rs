//! An audit from its start to its end.

use serde_json::json;

use super::{listed_keys, open};
use crate::review::{
    BUILD_MUTANTS, BUILD_WITH_TESTS, assert_shows, serve_pairs, with_generated_tests,
    with_many_mutants,
};
use crate::support::browser::{Browser, ENTER};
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
    browser.press("12yy");
    browser.settle();
    browser.press_to_reach("o", "/");

    let result = browser.text(".audit");
    for text in [
        "25.0% to 50.0% excluded (1 to 2 of 4)",
        "95% interval 4.6% to 85.0%",
        "not a bug",
        "one and two agree on 3 of the 4 that both judged. Cohen's kappa is 0.50.",
    ] {
        assert_shows(&result, text);
    }

    // A third reviewer settles the dispute, which gives one figure and leaves kappa as it was.
    let third = ReviewServer::start(&scratch, "three");
    browser.load(&format!("http://{}/", third.host));
    browser.click(".audit summary");
    browser.click(".audit details a");
    browser.click("tbody a");
    assert_eq!(browser.texts(".decision").len(), 2);
    browser.click("button.keep");
    assert_shows(&browser.text("#toast"), "That settles the dispute.");
    assert_shows(&browser.text(".audit"), "25.0% excluded (1 of 4)");
    browser.load(&format!("http://{}/", second.host));
    let result = browser.text(".audit");
    assert_shows(&result, "25.0% excluded (1 of 4)");
    assert_shows(
        &result,
        "kappa is 0.50. Since then 1 dispute has been settled",
    );
    browser.assert_no_errors();
}

/// All that a page holds, whether it is folded or not.
fn whole_text(browser: &Browser) -> String {
    let text = browser
        .eval("document.querySelector('main').textContent")
        .unwrap();
    text.as_str().unwrap().to_owned()
}

#[test]
#[ignore = "needs Chromium"]
fn nothing_tells_the_second_reviewer_what_the_first_said_even_after_a_build() {
    const AUDIT: &str = "show=kept&sample=2&seed=0";
    let scratch = with_generated_tests();
    let first = ReviewServer::start(&scratch, "first");
    let sample = first.keys(AUDIT);
    let exclusion = json!({"decision": "exclude", "reason": "secret"});
    first.post(&format!("{}?{AUDIT}", sample[0]), &exclusion);
    first.decide(&format!("{}?{AUDIT}", sample[1]), "keep");
    first.post_to(
        "/problems/p00001",
        &json!({"decision": "keep", "reason": "secret"}),
    );
    scratch.run_ok(BUILD_WITH_TESTS);
    let second = ReviewServer::start(&scratch, "second");
    let assert_blind = |browser: &Browser| {
        let text = whole_text(browser);
        for word in ["secret", "excluded", "by first", "dropped "] {
            assert!(
                !text.replace("has dropped since", "").contains(word),
                "{word}: {text}"
            );
        }
    };

    let browser = open(&scratch, &second.host, &format!("/records?{AUDIT}"));
    assert_blind(&browser);
    for column in ["td.fate", "td.family", "td.said"] {
        let cells = browser.texts(column);
        assert_eq!(cells[0], cells[1], "{column}");
    }
    browser.press_to_reach(
        &format!("/secret{ENTER}"),
        "/records?show=kept&q=secret&sample=2&seed=0",
    );
    assert!(listed_keys(&browser).is_empty());
    assert!(browser.texts("#matched a").is_empty());

    let mut looks = Vec::new();
    for key in &sample {
        browser.load(&format!("http://{}/records/{key}?{AUDIT}", second.host));
        assert_blind(&browser);
        looks.push((browser.text(".why"), browser.texts(".facts dt")));
        browser.click("h1 a");
        assert_blind(&browser);
        let ways_out = browser.texts("main a[href^='/records']");
        assert_eq!(ways_out.len(), 1, "{ways_out:?}");
        browser.press_to_reach("l", &format!("/records/{key}?{AUDIT}"));
    }
    assert_eq!(looks[0], looks[1]);

    browser.load(&format!("http://{}/first?{AUDIT}", second.host));
    browser.click("button.keep");
    assert_eq!(browser.text("#toast"), "Saved: keep p00001.");
    browser.press("k");
    browser.settle();
    assert_blind(&browser);
    browser.press_to_reach("o", "/");
    let overview = browser.text("main");
    assert!(!overview.contains("disputed") && !overview.contains("secret"));
    browser.load(&format!("http://{}/first?{AUDIT}", second.host));

    // Once the sample is judged, all is shown, and no undo can change kappa.
    browser.press("jy");
    browser.settle();
    assert_shows(&browser.text(".records"), "secret");
    browser.press("u");
    browser.settle();
    assert_shows(&browser.text("#toast"), "nothing to undo");
}

#[test]
#[ignore = "needs Chromium"]
fn a_search_narrows_the_sample_and_another_audit_gets_another_seed() {
    let scratch = with_many_mutants();
    let server = ReviewServer::start(&scratch, "one");
    let browser = open(&scratch, &server.host, "/records?show=kept&sample=5&seed=0");
    let sample = listed_keys(&browser);
    let mut others = server.keys("").into_iter();
    let outsider = others.find(|key| !sample.contains(key)).unwrap();

    for (key, expected) in [(&outsider, &[][..]), (&sample[3], &sample[3..4])] {
        browser.press(&format!("/{key}{ENTER}"));
        browser.settle();
        assert_eq!(listed_keys(&browser), expected);
        assert_shows(&browser.text(".audit"), "5 records drawn from 40");
    }
    browser.click("tbody a");
    browser.click("[data-key='1']");
    scratch.run_ok(BUILD_MUTANTS);

    browser.press_to_reach("o", "/");
    assert_eq!(browser.texts(".audit").len(), 1);
    browser.click("#new-audit button");
    assert_eq!(browser.address(), "/records?show=kept&sample=100&seed=1");

    // Outside an audit, the form draws from what its search finds.
    browser.load(&format!("http://{}/records?q={outsider}", server.host));
    browser.click("[name=sample]");
    browser.press(&format!("5{ENTER}"));
    browser.settle();
    assert_shows(&browser.text(".audit"), "1 record drawn from 1");
}

#[test]
#[ignore = "needs Chromium"]
fn an_audit_of_dropped_records_shows_the_share_that_would_be_kept() {
    let (scratch, server) = serve_pairs();
    let browser = open(&scratch, &server.host, "/first?show=dropped&sample=4");

    browser.press("1y11");
    browser.settle();

    let result = browser.text(".estimate");
    assert_eq!(result, "25.0% of the dropped would be kept (1 of 4)");
}
