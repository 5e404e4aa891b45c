//! `bugsmith review`.

mod browser;
mod decisions;
mod page;

use serde_json::json;

use crate::support::Place;

const BUILD: &str = "build fixeval --sample --out set";

/// Markup that would show if any of it were not escaped.
const MARKUP: &str = "</script><img id=injected src=x onerror=alert(1)>&amp;";

/// With the sample's pairs built into `set`.
fn with_pairs() -> Place {
    let place = Place::new();
    place.ok(BUILD);
    place
}

/// With one mutant in `set`, which has [`MARKUP`] in its id, statement, code and failing test.
fn with_markup() -> Place {
    let place = Place::new();
    let problem = json!({
        "task_id": MARKUP,
        "prompt": format!("def f(n):\n    \"\"\"Say {MARKUP}\"\"\"\n"),
        "entry_point": "f",
        "canonical_solution": format!("    text = '{MARKUP}' + str(n)\n    n = 1\n    return text\n"),
        "test": format!("def check(candidate):\n    assert candidate(1) == '{MARKUP}1'\n"),
    });
    place.write_rows("problems.jsonl", &[problem]);
    place.ok("build humaneval --input problems.jsonl --out set");
    place
}

/// The key of the first dropped candidate with this reason.
fn dropped_key(place: &Place, reason: &str) -> String {
    let rows = place.rows("set/dropped.jsonl");
    rows.iter()
        .find(|row| row["reason"] == reason)
        .expect(reason)["key"]
        .as_str()
        .unwrap()
        .to_owned()
}
