//! What can be seen, and where.

use super::open;
use crate::review::{BUILD_CHOSEN_PAIRS, with_many_mutants, with_wide_mutants};
use crate::support::browser::Browser;
use crate::support::codenet::{Pair, with_codenet};
use crate::support::review_server::ReviewServer;

/// For each mark of a cut inside a line, the line with `|` in the mark's place.
fn lines_with_cuts(browser: &Browser) -> Vec<String> {
    browser.assert("document.querySelector('.inline_cut').offsetWidth > 0");
    let lines = browser.eval(
        "[...document.querySelectorAll('.inline_cut')].map((mark) => {
            mark.textContent = '|';
            return mark.parentElement.textContent.trim();
        })",
    );
    serde_json::from_value(lines.unwrap()).unwrap()
}

#[test]
#[ignore = "needs Chromium"]
fn a_mutants_cut_inside_a_line_is_marked_at_its_column() {
    let scratch = with_wide_mutants();
    let server = ReviewServer::start(&scratch, "one");
    let key = server.keys("change=*+/").remove(0);
    let mut cuts = scratch.rows("set/evidence.jsonl");
    cuts.retain(|row| row["key"] == key);

    let browser = open(&scratch, &server.host, &format!("/records/{key}"));

    assert_eq!(
        lines_with_cuts(&browser),
        ["total = n /| 2 + 1", "total = n *| 2 + 1"]
    );
    assert_eq!(browser.texts(".code td.figure div").len(), cuts.len());
    browser.assert(
        "[...document.querySelectorAll('.code td.figure')]
            .every((cell) => cell.scrollWidth <= cell.clientWidth)",
    );
}

#[test]
#[ignore = "needs Chromium"]
fn a_pairs_cut_inside_a_line_is_marked_at_its_column() {
    let pair = Pair::new("s1", "n = int(input())\nprint(0 if n > 3 else n)\n")
        .with_accepted("n = int(input())\nprint(0 if n > 2 else n)\n");
    let scratch = with_codenet(&[pair]);
    scratch.run_ok(&format!("{BUILD_CHOSEN_PAIRS} --recipe wide --align-cuts"));
    let server = ReviewServer::start(&scratch, "one");
    let evidence = scratch.rows("set/evidence.jsonl").remove(0);
    let suffix = evidence["suffix"].as_str().unwrap();

    let browser = open(&scratch, &server.host, "/first");

    let expected = ["print(0 if n > 3 else n)", "print(0 if n > 2 else n)"]
        .map(|line| format!("{}|{suffix}", line.strip_suffix(suffix).unwrap()));
    assert_eq!(lines_with_cuts(&browser), expected);
    assert!(browser.texts(".divide").is_empty());
}

#[test]
#[ignore = "needs Chromium"]
fn typing_a_reason_leaves_the_bug_on_the_screen() {
    let scratch = with_many_mutants();
    let server = ReviewServer::start(&scratch, "one");
    let browser = open(&scratch, &server.host, "/first");
    browser.resize(1280, 600);
    browser.assert("document.documentElement.scrollHeight > 900");

    browser.press("xa reason");

    browser.assert("document.querySelector('#reason').value == 'a reason' && scrollY == 0");
}

#[test]
#[ignore = "needs Chromium"]
fn narrow_windows_show_whole_ids_and_code_and_one_line_of_actions() {
    let scratch = with_wide_mutants();
    let server = ReviewServer::start(&scratch, "one");
    let key = server.keys("show=kept").remove(0);
    // With a decision, the bar has one more button.
    server.decide(&key, "keep");
    let browser = Browser::chromium(&scratch);

    for width in [640, 720, 1100, 1280] {
        browser.resize(width, 800);
        let fits_the_window = format!("document.documentElement.scrollWidth <= {width}");
        browser.load(&format!("http://{}/", server.host));
        browser.assert(&fits_the_window);

        browser.load(&format!("http://{}/records?sample=20", server.host));
        browser.assert(&fits_the_window);
        browser.assert(
            "[...document.querySelectorAll('td.problem, td.source, td.family')]
                .every((cell) => cell.scrollWidth <= cell.clientWidth)",
        );

        browser.load(&format!("http://{}/records/{key}", server.host));
        browser.assert(&fits_the_window);
        browser.assert("document.querySelector('.actions').offsetHeight < 60");
    }
    browser.assert(
        "[...document.querySelectorAll('.common span')]
            .every((label) => label.scrollWidth <= label.clientWidth)",
    );
}
