//! The way from a built data set to a published one, and the files that people bring.

mod card;
mod follow_up;
mod hub;
mod languages;
mod parquet;
mod probe;
mod rebuild;
mod subset;

use serde_json::{Value, json};

use crate::support::{Scratch, problem};

/// A problem whose statement is its own, unless it is given another's `statement`.
fn stated(task_id: &str, statement: &str, solution: &str, assertion: &str) -> Value {
    let mut problem = problem(task_id, solution, assertion);
    problem["prompt"] = json!(format!("def f(n):\n    \"\"\"{statement}\"\"\"\n"));
    problem
}

/// A folder whose `set` is a `plus` build of eight problems. `P/0` and `P/1` are twins, and only
/// `P/7` has two tests.
fn with_plus_set() -> Scratch {
    let solution = "    m = n + 1\n    if m > 9:\n        return 0\n    return m * 2\n";
    let mut problems = Vec::new();
    for number in 0..8 {
        let statement = format!("Task {}.", number.max(1));
        let assertion = match number {
            7 => "candidate(1) == 4 and candidate(9) == 0",
            _ => "candidate(8) == 18",
        };
        problems.push(stated(
            &format!("P/{number}"),
            &statement,
            solution,
            assertion,
        ));
    }
    let scratch = Scratch::new();
    scratch.write_rows("inputs/problems.jsonl", &problems);
    scratch.run_ok("build humaneval --input inputs/problems.jsonl --recipe plus --out set");
    scratch
}
