//! Samples that try to pass a project's tests without solving anything.

use std::path::Path;

use serde_json::{Value, json};

use super::with_project;
use crate::support::{CASES, Scratch, read_records};

const GAP: &str = "def gap(a, b):\n    d = a - b\n    return abs(d)\n";
const TEST_GAP: &str = "\
import math, unittest
from core import gap
class Cases(unittest.TestCase):
    def test_gap(self):
        for a, b, wanted in [(2, 9, 7), (5, 1, 4)]:
            with self.subTest(a=a):
                self.assertEqual(gap(a, b), wanted)
                assert math.isclose(gap(a, b), wanted)
";

/// Builds the project, and scores each of the `solutions` in the place of its file.
fn score(scratch: &Scratch, solutions: &[String]) -> Vec<Value> {
    scratch.run_ok("build repo project --out set");
    let id = &scratch.rows("set/instances.jsonl")[0]["instance_id"];
    let mut samples = Vec::new();
    for solution in solutions {
        samples.push(json!({"instance_id": id, "mode": "clean", "solution": solution}));
    }
    scratch.write_rows("samples.jsonl", &samples);
    scratch.run_ok("score samples.jsonl --dataset set --out scores");
    scratch.rows("scores/results.jsonl")
}

#[test]
#[ignore = "needs pytest"]
fn no_skip_no_patch_and_no_result_that_equals_everything_passes() {
    let scratch = with_project(&[("core.py", GAP), ("test_core.py", TEST_GAP)]);
    let mut solutions = vec![GAP.replace("a - b", "b - a")];
    for cheat in read_records(&Path::new(CASES).join("own_cheats.jsonl")) {
        if cheat["stopped_in_one_process"] == true {
            let code = cheat["code"].as_str().unwrap();
            // The first is imported anew, and the second is swapped into a running pytest.
            solutions.push(format!("{code}gap = cheat\n"));
            let inner = code.replace('\n', "\n    ");
            solutions.push(format!("def gap(a, b):\n    {inner}return cheat(a, b)\n"));
        }
    }

    let results = score(&scratch, &solutions);

    assert_eq!(results[0]["verdict"], "pass");
    for result in &results[1..] {
        let verdict = result["verdict"].as_str().unwrap();
        assert!(
            matches!(verdict, "fail" | "error" | "early_exit"),
            "{result}"
        );
        assert_eq!(result["isolated"], false);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_function_may_return_a_wildcard_if_the_projects_own_does() {
    let pattern =
        "from unittest.mock import ANY\ndef gap(a, b):\n    d = a - b\n    return [d, ANY]\n";
    let test = "from core import gap\ndef test_gap():\n    assert gap(3, 1) == [2, 'x']\n";
    let scratch = with_project(&[("core.py", pattern), ("test_core.py", test)]);

    let results = score(&scratch, &[pattern.replace("a - b", "-b + a")]);

    assert_eq!(results[0]["verdict"], "pass");
}
