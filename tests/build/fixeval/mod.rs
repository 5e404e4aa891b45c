//! `bugsmith build fixeval`, mostly on a CodeNet of one problem that the tests write.

mod aligned;
mod answers;
mod database;
mod first_task;
mod generated;
mod inputs;
mod instances;
mod limits;
mod reasons;
mod strength;
mod trivial;
mod undecided;
mod votes;

use std::collections::BTreeMap;

use crate::support::Scratch;
use crate::support::codenet::{ACCEPTED, Pair, STATEMENT_PAGE, with_codenet};

const BUILD: &str = "build fixeval --codenet net --out set";

/// It differs from [`ACCEPTED`] in one digit, and in comments, blank lines and line ends.
const REJECTED: &str =
    "# mine\r\nn = int(input())\r\n\r\nif n > 3:  # hm\r\n    n = 0\r\nprint(n)\r\n";

/// Replaces the statement. Each sample is an input with its output.
fn write_statement(scratch: &Scratch, sections: &[(&str, &str)], samples: &[(&str, &str)]) {
    let mut page = String::from("<p>Score : 100 points</p>");
    for (heading, html) in sections {
        page += &format!("<h3>{heading}</h3><div>{html}</div>");
    }
    for (input, output) in samples {
        page += &format!(
            "<h3>Sample Input</h3><pre>{input}</pre><h3>Sample Output</h3><pre>{output}</pre>"
        );
    }
    scratch.write("net/problem_descriptions/p00001.html", page);
}

fn with_one_pair() -> Scratch {
    with_codenet(&[Pair::new("s1", REJECTED)])
}

/// Why each pair was dropped, by the id of its rejected submission.
fn drop_reasons(scratch: &Scratch) -> BTreeMap<String, String> {
    let mut reasons = BTreeMap::new();
    for row in scratch.rows("set/dropped.jsonl") {
        let id = row["rejected_id"].as_str().unwrap();
        let reason = row["reason"].as_str().unwrap();
        reasons.insert(id.to_owned(), reason.to_owned());
    }
    reasons
}
