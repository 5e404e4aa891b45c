//! `bugsmith review`.

mod browser;
mod chromium;
mod decisions;
mod page;
mod safety;

use serde_json::json;

use crate::support::Scratch;

const BUILD_PAIRS: &str = "build fixeval --sample --out set";

/// Markup that would show if any of it were not escaped.
const MARKUP: &str = "</script><img id=injected src=x onerror=alert(1)>&amp;";

/// A folder with the sample's pairs built into `set`.
fn with_pairs() -> Scratch {
    let scratch = Scratch::new();
    scratch.run_ok(BUILD_PAIRS);
    scratch
}

/// A folder whose `set` has one mutant, with [`MARKUP`] in its id, statement, code and test.
fn with_markup() -> Scratch {
    let solution = format!("    text = '{MARKUP}' + str(n)\n    n = 1\n    return text\n");
    let problem = json!({
        "task_id": MARKUP,
        "prompt": format!("def f(n):\n    \"\"\"Say {MARKUP}\"\"\"\n"),
        "entry_point": "f",
        "canonical_solution": solution,
        "test": format!("def check(candidate):\n    assert candidate(1) == '{MARKUP}1'\n"),
    });

    let scratch = Scratch::new();
    scratch.write_rows("problems.jsonl", &[problem]);
    scratch.run_ok("build humaneval --input problems.jsonl --out set");
    scratch
}

/// The key of the first dropped candidate with this reason.
fn dropped_key(scratch: &Scratch, reason: &str) -> String {
    let dropped = scratch.rows("set/dropped.jsonl");
    let row = dropped.iter().find(|row| row["reason"] == reason);
    row.expect(reason)["key"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_shows(page: &str, text: &str) {
    assert!(page.contains(text), "{text:?} is not in:\n{page}");
}
