//! Tests and programs in the other styles in which people write them.

use serde_json::{Value, json};

use super::{BUILD, cases, in_each_language, with_problem};
use crate::support::{Exit, Scratch};

const SCORE: &str = "score samples.jsonl --dataset styles.jsonl -k 1 --out scores";
/// Prints the name of each case on which the Hub's judge is wrong.
const JUDGE: &str = "
import json, sys
sys.path.insert(0, 'hub')
from judge import passes
for row in map(json.loads, open('styles.jsonl')):
    row.update(test='// bugsmith: ' + row['language'] + '\\n' + row['test'], time_limit_ms=9000)
    for text in row['right'] + row['wrong']:
        if passes(row, row['prompt'] + text) != (text in row['right']):
            print(row['task_id'], text)
";

in_each_language!(right_samples_pass_and_wrong_ones_fail_here_and_on_the_hub);
fn right_samples_pass_and_wrong_ones_fail_here_and_on_the_hub(language: &str) {
    let scratch = with_problem(language);
    let problems = cases("language_styles.jsonl", language);
    let mut samples = Vec::new();
    for problem in &problems {
        for kind in ["right", "wrong"] {
            for text in problem[kind].as_array().unwrap() {
                samples
                    .push(json!({"task_id": problem["task_id"], "completion": text, "kind": kind}));
            }
        }
    }
    scratch.write_rows("styles.jsonl", &problems);
    scratch.write_rows("samples.jsonl", &samples);

    let run = scratch.run_ok(SCORE);

    assert!(!run.stderr.contains("unscorable"), "{}", run.stderr);
    for result in scratch.rows("scores/results.jsonl") {
        assert_eq!(result["passed"], result["kind"] == "right", "{result}");
    }
    scratch.run_ok(&format!("{BUILD} --max-per-problem 1 --out set"));
    scratch.run_ok("export set --format hub --license mit --out hub");
    assert_eq!(
        scratch
            .run_program_ok("python3", &["-B", "-c", JUDGE])
            .stdout,
        ""
    );
}

fn in_javascript(solution: &str, test: &str) -> Value {
    json!({
        "task_id": "f",
        "language": "javascript",
        "prompt": "function f(n) {\n",
        "canonical_solution": solution,
        "test": test,
    })
}

#[test]
#[ignore = "needs node"]
fn a_mutant_that_returns_one_of_nodes_own_arrays_survives() {
    let scratch = Scratch::of_problems(&[in_javascript(
        "  const list = n > 0 ? [n] : structuredClone([n])\n  return list\n}",
        "require('assert').deepStrictEqual(f(1), [1])",
    )]);
    scratch
        .run(&format!("{BUILD} --out set"))
        .expect(Exit::Done, "the data set is empty");
    assert_eq!(scratch.rows("set/dropped.jsonl")[0]["reason"], "survived");
}

#[test]
#[ignore = "needs node"]
fn tests_that_are_never_called_prove_nothing() {
    let scratch = Scratch::of_problems(&[in_javascript(
        "  n += 1\n  return n\n}",
        "function check(candidate) { console.assert(candidate(1) === 2) }",
    )]);
    scratch
        .run(&format!("{BUILD} --out set"))
        .expect(Exit::Done, "none of its tests' checks has run");
}

#[test]
#[ignore = "needs node"]
fn a_reply_may_export_its_function() {
    let scratch = Scratch::new();
    scratch.write_rows(
        "styles.jsonl",
        &[in_javascript("  return n\n}", "console.assert(f(1) === 1)")],
    );
    let samples = [
        "export function f(n) {\n  return n\n}",
        "export default function f(n) {\n  return n\n}",
        "const f = (n) => n;\nexport default f;",
        "const f = (n) => n;\nexport { f };",
    ];
    let samples =
        samples.map(|code| json!({"task_id": "f", "reply": format!("```js\n{code}\n```")}));
    scratch.write_rows("samples.jsonl", &samples);
    scratch.run(SCORE).expect(Exit::Done, "100.0%");
}
