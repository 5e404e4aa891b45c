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

    scratch
        .run_program("python3", &["-c", CONFIRM_ROWS])
        .expect_exit(Exit::Done);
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
        column(&instances, "instance_id"),
        [
            "buggyMbpp/1/0",
            "buggyMbpp/1/1",
            "buggyMbpp/2/2",
            "buggyMbpp/3/3",
            "buggyMbpp/3/4"
        ]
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

#[test]
fn humanevalpack_is_read_in_python_only() {
    let scratch = Scratch::new();
    let java_row = humanevalpack_row().replace("Python/0", "Java/0");
    scratch.write("problems.jsonl", java_row);

    scratch
        .run(BUILD)
        .expect(Exit::BadInput, "HumanEvalPack's Java file");
}
