//! `bugsmith review`.

mod audit;
mod browser;
mod decisions;
mod languages;
mod page;
mod problems;
mod safety;
mod undo;

use serde_json::{Value, json};

use crate::support::codenet::{Pair, with_codenet};
use crate::support::review_server::ReviewServer;
use crate::support::{BUILD_MUTANTS, BUILD_PAIRS, Scratch};

pub(crate) const BUILD_CHOSEN_PAIRS: &str = "build fixeval --codenet net --out set";
const BUILD_WITH_TESTS: &str = "build fixeval --codenet net --recipe plus --out set";
const DECISIONS: &str = "set/decisions.jsonl";

/// Markup that would show if any of it were not escaped.
const MARKUP: &str = "</script><img id=injected src=x onerror=alert(1)>&amp;";

/// The sample's pairs built into `set`, and a server on them for the reviewer `one`.
fn serve_pairs() -> (Scratch, ReviewServer) {
    let scratch = Scratch::with_pairs();
    let server = ReviewServer::start(&scratch, "one");
    (scratch, server)
}

/// A folder whose `set` keeps 40 mutants of one long function.
fn with_many_mutants() -> Scratch {
    let solution = format!("{}    return n\n", "    n += 1\n".repeat(40));
    let scratch = Scratch::of_problem("Problems/long", &solution, "candidate(0) == 40");
    scratch.run_ok(BUILD_MUTANTS);
    scratch
}

/// A folder whose `set` has mutants of several families, which are also cut inside their lines.
fn with_wide_mutants() -> Scratch {
    let solution = "    total = n * 2 + 1\n    if total > 3 and n != 7:\n        total -= n\n    \
        return total + 0\n";
    let scratch = Scratch::of_problem(
        "Wide/a",
        solution,
        "candidate(5) == 6 and candidate(1) == 3",
    );
    scratch.run_ok(&format!("{BUILD_MUTANTS} --recipe wide"));
    scratch
}

/// A folder whose `set` has three pairs that were dropped as runtime errors. A reviewer can restore
/// `provable`. A later rule refuses `same`, and running refuses `harmless`.
fn with_runtime_errors() -> Scratch {
    let mut pairs = Vec::new();
    for (id, program) in [
        (
            "provable",
            "n=int( input() )\nif n > 3:\n    n = 0\nprint(n)\n",
        ),
        ("same", "n=int(input())\nif n>2:\n    n = 1\nprint(n)\n"),
        (
            "harmless",
            "n = int(input())\nif n >= 3:\n    n = 0\nprint(n)\n",
        ),
    ] {
        pairs.push(Pair::new(id, program).with_status("Runtime Error"));
    }
    let scratch = with_codenet(&pairs);
    scratch.run_ok(BUILD_CHOSEN_PAIRS);
    scratch
}

/// A folder whose `set` has generated tests for `p00001`, on which three users agree. Only the
/// input 700 catches the pair `hidden`, a sample catches `plain`, and nothing catches `harmless`.
fn with_generated_tests() -> Scratch {
    let right = "n = int(input())\nif n >= 700:\n    n = 0\nprint(n)\n";
    let mut pairs = Vec::new();
    for (id, condition) in [
        ("hidden", "> 700"),
        ("plain", ">= 1"),
        ("harmless", "> 699"),
    ] {
        pairs.push(Pair::new(id, right.replace(">= 700", condition)).with_accepted(right));
    }
    let scratch = with_codenet(&pairs);
    scratch.write(
        "net/problem_descriptions/p00001.html",
        "<h3>Problem Statement</h3><p>Print N, or 0 if it is large.</p>\
         <h3>Constraints</h3><p>1 \\leq N \\leq 9999</p><h3>Input</h3><pre>N</pre>\
         <h3>Sample Input 1</h3><pre>5</pre><h3>Sample Output 1</h3><pre>5</pre>\
         <h3>Sample Input 2</h3><pre>9000</pre><h3>Sample Output 2</h3><pre>0</pre>",
    );
    scratch.run_ok(BUILD_WITH_TESTS);
    scratch
}

/// The evidence of the pair `hidden`.
fn hidden_pair(scratch: &Scratch) -> Option<Value> {
    let mut evidence = scratch.rows("set/evidence.jsonl").into_iter();
    evidence.find(|row| row["rejected_id"] == "hidden")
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

    let scratch = Scratch::of_problems(&[problem]);
    scratch.run_ok(BUILD_MUTANTS);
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
