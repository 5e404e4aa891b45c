//! Problem sets in other formats than HumanEval's.

use serde_json::{Value, json};

use crate::support::{Exit, Scratch, column, problem};

const BUILD: &str = "build humaneval --input problems.jsonl --out set";

/// Fails unless each row's own test passes its clean program and fails its buggy one.
const CONFIRM_ROWS: &str = r"
import json


def read_rows(name: str) -> list:
    return [json.loads(line) for line in open(f'set/{name}.jsonl')]


def run_test(row: dict, program: str) -> None:
    exec(program + '\n' + row['test'] + '\ncheck(' + row['entry_point'] + ')', {})


for row, proof in zip(read_rows('instances'), read_rows('evidence')):
    run_test(row, row['clean_prompt'] + proof['suffix'])
    try:
        run_test(row, row['buggy_prompt'] + proof['suffix'])
    except Exception:
        continue
    raise SystemExit('a buggy program passes')
";

/// Builds from a file with this text, has plain Python confirm the instances, and returns them.
fn build_and_confirm(text: &str) -> Vec<Value> {
    let scratch = Scratch::new();
    scratch.write("problems.jsonl", text);

    assert_eq!(scratch.run_ok(BUILD).stderr, "");

    scratch.run_program_ok("python3", &["-c", CONFIRM_ROWS]);
    scratch.rows("set/instances.jsonl")
}

#[test]
fn mbpp_gets_an_entry_point_a_docstring_and_a_check_function() {
    let with_setup_code = json!({
        "task_id": 1,
        "text": "Add \\d \"\"\"one\"\"\".",
        "code": concat!(
            "class Box:\r\n",
            "\tn = 1\r\n",
            "def add(box): \r\n",
            "\tn = one() + box.n\r\n",
            "\treturn n\r\n",
            "def one(): return 1",
        ),
        "test_setup_code": "box = Box() \r\nbox.add = '''\r\nadd(1)'''",
        "test_list": ["assert abs(add(box)) == 2 ", "assert box.add == '\\nadd(1)'"],
    });
    let with_an_entry_point_named_check = json!({
        "task_id": 2,
        "prompt": "Is it two?",
        "code": "def check(n):\n  m = n == 2\n  return m",
        "test_imports": ["from math import *"],
        "test_list": ["assert check(sqrt(4))"],
    });
    let with_a_helper_named_check = json!({
        "task_id": 3,
        "prompt": "Not two?",
        "code": "def check(n): return n == 2\ndef other(n):\n  return not check(n)",
        "test_list": ["assert other(3)"],
        "test": "for n in (1, 3):\n    assert other(n)",
    });
    let problems = json!([
        with_setup_code,
        with_an_entry_point_named_check,
        with_a_helper_named_check
    ]);

    let instances = build_and_confirm(&problems.to_string());

    assert_eq!(
        column(&instances, "task_id"),
        ["Mbpp/1", "Mbpp/1", "Mbpp/2", "Mbpp/3", "Mbpp/3"]
    );
    assert_eq!(
        column(&instances, "entry_point"),
        ["add", "add", "check", "other", "other"]
    );
    assert_eq!(
        instances[2]["prompt"],
        "\"\"\"\nIs it two?\nassert check(sqrt(4))\n\"\"\"\n"
    );
}

#[test]
fn an_mbpp_import_may_span_lines() {
    let row = json!({
        "task_id": 1,
        "text": "Add one.",
        "code": "def add(n):\n  m = n + 1\n  return m",
        "test_setup_code": "from math import (\n    floor,  # down\n\n    ceil,\n)\nimport os, \\\n  re",
        "test_list": ["assert add(floor(1.5)) == ceil(1.5)", "assert re.match('2', str(add(\n1)))"],
    });

    assert_eq!(build_and_confirm(&row.to_string()).len(), 1);
}

#[test]
fn inputs_alone_become_tests_with_their_types_and_their_odd_numbers() {
    let row = json!({
        "task_id": "Mbpp/9",
        "prompt": "\"\"\"Sum.\"\"\"\n",
        "entry_point": "f",
        "atol": 0,
        "assertion": "assert f((1, 2)) == 3",
        "canonical_solution":
            "def f(pair):\n  a, b = pair + ()\n  far = a > 2 ** 64\n  return a - b, far",
        "base_input": [[[2, 1]]],
        "plus_input": "INPUTS",
    });
    // These go in as text, since a `Value` holds neither NaN nor so large an integer.
    let inputs = "[[[NaN, 1]], [[18446744073709551617, 0]], [[\"raises\", 1]], [[1, 2, 3]]]";

    let instances = build_and_confirm(&row.to_string().replace("\"INPUTS\"", inputs));

    assert_eq!(instances.len(), 3);
    let test = instances[0]["test"].as_str().unwrap();
    assert!(test.contains("[[NaN, 1]], [[18446744073709551617, 0]]"));
}

/// A row of HumanEvalPack, whose test calls `check` itself.
fn humanevalpack_row() -> String {
    let mut row = problem(
        "Python/0",
        "    n += 1\n    return n\n",
        "candidate(1) == 2\ncheck(f)",
    );
    row["declaration"] = json!("def f(n):\n");
    row.to_string()
}

#[test]
fn humanevalpack_loses_its_own_call_of_check() {
    let instances = build_and_confirm(&humanevalpack_row());

    let test = instances[0]["test"].as_str().unwrap();
    assert!(!test.contains("check(f)"));
}

const BODY: &str = "    total = n + 1\n    return total\n";

#[test]
fn test_functions_and_classes_get_a_check_that_runs_them_all() {
    let tests = [
        "def test_zero(): pass\ndef test_one():\n    assert f(1) == 2\n",
        "def test_one(candidate):\n    assert candidate(1) == 2\n",
        "async def test_one():\n    assert f(1) == 2\n",
        "class TestF:\n    def setup_method(self): self.n = 1\n    \
         def test_one(self):\n        assert f(self.n) == 2\n",
        "import unittest\nclass Cases(unittest.TestCase):\n    @classmethod\n    \
         def setUpClass(cls): cls.n = 1\n    def test_one(self):\n        \
         with self.subTest():\n            \
         assert f(self.n) == 2\nunittest.main()\n",
    ];
    let mut lines = String::new();
    for (number, test) in tests.into_iter().enumerate() {
        let mut row = problem(&format!("T/{number}"), BODY, "");
        row["test"] = json!(test);
        lines += &format!("{row}\n");
    }

    let instances = build_and_confirm(&lines);
    assert_eq!(instances.len(), tests.len());
}

/// Builds from one problem, and scores these samples of it. Returns their verdicts.
fn build_and_score(row: Value, samples: &[Value]) -> (Scratch, Vec<String>) {
    let scratch = Scratch::of_problems(&[row]);
    scratch.write_rows("samples.jsonl", samples);
    scratch.run_ok(BUILD);
    scratch.run_ok("score samples.jsonl --dataset problems.jsonl --out scores");
    let results = scratch.rows("scores/results.jsonl");
    let verdicts = column(&results, "verdict").into_iter().map(str::to_owned);
    (scratch, verdicts.collect())
}

fn bigcodebench_row(solution: &str) -> Value {
    json!({
        "task_id": "B/0",
        "complete_prompt": "import os, socket\ndef task_func(n):\n    '''Add one.'''\n",
        "code_prompt": "import os, socket\ndef task_func(n):\n",
        "canonical_solution": solution,
        "entry_point": "task_func",
        "test": "import unittest\nclass TestCases(unittest.TestCase):\n    \
                 def test_one(self):\n        self.assertEqual(task_func(1), 2)",
    })
}

#[test]
fn bigcodebench_is_built_and_its_samples_are_scored() {
    let samples = [
        json!({"task_id": "B/0", "completion": "    return n + 1"}),
        json!({"task_id": "B/0", "solution": "def task_func(n): return n"}),
        json!({"task_id": "B/0", "completion": "    raise __import__('unittest').SkipTest"}),
    ];
    let (scratch, verdicts) = build_and_score(bigcodebench_row(BODY), &samples);

    assert_eq!(verdicts, ["pass", "fail", "error"]);
    let failure = &scratch.rows("set/evidence.jsonl")[0]["failing_test"];
    assert_eq!(failure["test"], "self.assertEqual(task_func(1), 2)");
    assert_eq!(failure["message"], "AssertionError: 0 != 2");
}

#[test]
fn a_reference_that_the_sandbox_stops_is_named_with_the_protection() {
    for (refused, protection) in [
        ("socket.socket()", "seccomp, which refuses the network"),
        ("os.fork()", "seccomp, which refuses new processes"),
        ("os.listdir('..')", "Landlock, which refuses files outside"),
    ] {
        let body = format!("    try: {refused}\n    except OSError: return 0\n{BODY}");
        let sample = json!({"task_id": "B/0", "completion": body});
        let (scratch, _) = build_and_score(bigcodebench_row(&body), &[sample]);

        for file in ["set/manifest.json", "scores/summary.json"] {
            let text = scratch.read(file);
            assert!(text.contains(&format!("stopped by {protection}")), "{text}");
        }
    }
}

#[test]
fn a_sample_may_sleep_as_long_as_its_reference_does() {
    let body = "    __import__('time').sleep(2.3)\n    return 2\n";
    let scratch = Scratch::of_problems(&[bigcodebench_row(body)]);
    scratch.write_rows(
        "samples.jsonl",
        &[json!({"task_id": "B/0", "completion": body})],
    );
    scratch.run_ok("score samples.jsonl --dataset problems.jsonl --timeout 1 --out scores");

    assert_eq!(scratch.rows("scores/results.jsonl")[0]["verdict"], "pass");
}

#[test]
fn leetcode_is_built_and_a_sample_is_a_whole_class() {
    let class = "class Solution:\n    def f(self, n: List[int]):\n        \
                 total = n[0] + 1\n        return total\n";
    let row = json!({
        "task_id": "add-one",
        "prompt": "from typing import *\n",
        "problem_description": "Add \"\"\"one\"\"\" \\ to n.",
        "starter_code": "class Solution:\n    def f(self, n: List[int]):\n        ",
        "completion": class,
        "entry_point": "Solution().f",
        "test": "def check(candidate):\n    assert candidate(n = [1]) == 2\n",
    });
    let samples = [class.to_owned(), class.replace('+', "*")];
    let samples = samples.map(|text| json!({"task_id": "add-one", "completion": text}));
    let (scratch, verdicts) = build_and_score(row, &samples);

    assert_eq!(verdicts, ["pass", "fail"]);
    let instances = scratch.rows("set/instances.jsonl");
    assert!(column(&instances, "buggy_prompt")[0].ends_with("total = n[0] - 1"));
}

#[test]
fn a_problem_in_another_language_is_refused_by_name() {
    for (task_id, language, message) in [
        ("MBKP/1", "", "language is \"Kotlin\""),
        ("HumanEval/1", "ruby", "language is \"ruby\""),
        ("Go/1", "", "language is \"Go\""),
    ] {
        let row = json!({"task_id": task_id, "language": language, "prompt": "function f() {"});
        let scratch = Scratch::of_problems(&[row]);
        scratch.run(BUILD).expect(Exit::BadInput, message);
    }
}

#[test]
fn an_older_row_of_leetcode_has_its_statement_in_its_meta() {
    let scratch = Scratch::new();
    scratch.copy_case("leetcode_older.jsonl");
    let solution = "class Solution:\n    def twice(self, n):\n        return n + n";
    scratch.write_rows(
        "samples.jsonl",
        &[json!({"task_id": "twice", "solution": solution})],
    );

    scratch
        .run("score samples.jsonl --dataset leetcode_older.jsonl -k 1 --out scores")
        .expect(Exit::Done, "100.0%");
}
