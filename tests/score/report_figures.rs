//! What a report says of the harm that bugs do, and how its figures look in a browser.

use serde_json::{Value, json};

use crate::support::Scratch;
use crate::support::browser::Browser;

const LONG_NAME: &str = "some-organisation/WIDE-MODEL-WWW-Coder-V2-Lite-Instruct-236B-\
    AWQ-INT4-checkpoint_000123456_merged_with_adapters.Q4_K_M.gguf";

/// Reports on two models. The first fails only buggy flips, and the other lacks all but three of
/// its clean samples.
fn with_report() -> Scratch {
    let solution = "    total = n * 2 + 1\n    total -= n\n    return total\n";
    let scratch = Scratch::of_problem("T/0", solution, "candidate(5) == 6");
    scratch.run_ok("build humaneval --input problems.jsonl --recipe wide --out set");

    let mut first = Vec::new();
    let mut second = Vec::new();
    for (index, row) in scratch.rows("set/evidence.jsonl").iter().enumerate() {
        let is_flip = row["change"]["family"] == "flip";
        first.push(sample(row, "first", "clean", true));
        first.push(sample(row, "first", "buggy", !is_flip));
        second.push(sample(row, LONG_NAME, "buggy", false));
        if index < 3 {
            second.push(sample(row, LONG_NAME, "clean", true));
        }
    }
    for (name, samples) in [("first", first), ("second", second)] {
        scratch.write_rows("samples.jsonl", &samples);
        scratch.run_ok(&format!(
            "score samples.jsonl --dataset set -k 1,2 --out {name}"
        ));
    }
    scratch.run_ok("report first second --out report");
    scratch
}

fn sample(evidence: &Value, model: &str, mode: &str, passes: bool) -> Value {
    json!({
        "instance_id": evidence["instance_id"],
        "model": model,
        "method": "naive",
        "mode": mode,
        "solution": format!("def f(n):\n    return {}\n", if passes { 6 } else { 0 }),
    })
}

#[test]
fn families_are_sorted_by_harm_and_every_number_says_what_it_is_over() {
    let scratch = with_report();
    let markdown = scratch.read("report/report.md");
    let unpadded = Vec::from_iter(markdown.split_whitespace()).join(" ");

    let (_, by_family) = unpadded.split_once("### By family").unwrap();
    let (_, rows) = by_family.split_once("-: | | ").unwrap();
    let mut cells = Vec::new();
    for cell in rows.split(" | ").take(12) {
        cells.push(cell.split(" (").next().unwrap());
    }
    assert_eq!(cells[0], "flip");
    assert_eq!(cells[3..6], ["100.0", "0.0", "-100.0"]);
    assert_eq!(cells[9..], ["100.0", "100.0", "0.0"]);

    for text in [
        "### By operator",
        "| Buggy − clean | Paired |",
        "| -100.0 (-100.0 to -100.0) | 3 |",
        "![first, naive, buggy − clean]",
        "Note: first: there is no pass@2",
        &format!("Note: {LONG_NAME}, naive, clean: "),
    ] {
        assert!(unpadded.contains(text), "{text} is not in {markdown}");
    }
}

#[test]
#[ignore = "needs Chromium"]
fn figures_share_axes_hold_long_names_and_follow_the_dark_theme() {
    const FIRST_FIGURE_IS_DARK: &str = "
        getComputedStyle(document.querySelector('svg rect')).fill == 'rgb(29, 32, 38)' &&
        getComputedStyle(document.querySelector('svg text')).fill == 'rgb(220, 223, 228)'";
    let scratch = with_report();
    let browser = Browser::chromium(&scratch);
    let folder = format!("file://{}", scratch.path("report").display());
    browser.load(&format!("{folder}/index.html"));

    browser.assert(
        "[...document.querySelectorAll('html, .scroll')]
            .every((box) => box.scrollWidth <= box.clientWidth)",
    );
    browser.assert(
        "[...document.querySelectorAll('svg text')].every((text) => {
            const box = text.getBoundingClientRect();
            const figure = text.closest('svg').getBoundingClientRect();
            return box.left >= figure.left && box.right <= figure.right;
        })",
    );
    browser.assert(&format!(
        "document.querySelector('svg').textContent.replace(/\\s/g, '').includes('{LONG_NAME}')"
    ));
    // The ticks are the only whole numbers in a figure.
    browser.assert(
        "new Set([...document.querySelectorAll('h4 + figure:has(+ figure + .scroll)')].map((figure) =>
            figure.querySelector('svg').textContent.match(/^-?\\d+$/gm).join())).size == 1",
    );

    assert_eq!(browser.eval(FIRST_FIGURE_IS_DARK.trim()), Ok(json!(false)));
    browser.prefer_dark();
    browser.assert(FIRST_FIGURE_IS_DARK.trim());
    browser.load(&format!("{folder}/01-methods.svg"));
    browser.assert(FIRST_FIGURE_IS_DARK.trim());
}

#[test]
#[ignore = "needs Chromium"]
fn a_narrow_window_hides_no_score_and_keeps_the_figures_legible() {
    let scratch = with_report();
    let browser = Browser::chromium(&scratch);

    for width in [500, 640, 1000] {
        browser.resize(width, 800);
        browser.load(&format!(
            "file://{}",
            scratch.path("report/index.html").display()
        ));
        browser.assert(
            "[...document.querySelectorAll('html, .scroll, td, th')]
                .every((box) => box.scrollWidth <= box.clientWidth)",
        );
        browser.assert(
            "[...document.querySelectorAll('svg text')].every((text) =>
                parseFloat(getComputedStyle(text).fontSize) * text.closest('svg').getScreenCTM().a >= 9.5)",
        );
    }
}
