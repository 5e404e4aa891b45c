//! Problem sets in other formats than HumanEval's.

use serde_json::{Value, json};

use crate::support::{Place, Run, column, problem};

const BUILD: &str = "build humaneval --input problems.jsonl --out set";

/// Builds from `text`, and has plain Python confirm that each row's own test tells its two programs apart.
fn build_and_confirm(text: &str) -> Vec<Value> {
    const SCRIPT: &str = "import json
for row, proof in zip(*[map(json.loads, open(f'set/{name}.jsonl')) for name in ('instances', 'evidence')]):
    run = lambda prefix: exec(row[prefix] + proof['suffix'] + '\\n' + row['test'] + '\\ncheck(' + row['entry_point'] + ')', {})
    run('clean_prompt')
    try: run('buggy_prompt')
    except Exception: continue
    raise SystemExit('a buggy program passes')";
    let place = Place::new();
    place.write("problems.jsonl", text);
    assert_eq!(place.ok(BUILD).stderr, "");
    Run::of(place.program("python3").args(["-c", SCRIPT])).expect(0, "");
    place.rows("set/instances.jsonl")
}

#[test]
fn mbpp_gets_an_entry_point_a_docstring_and_a_check_function() {
    let rows = [
        json!({"task_id": 1, "text": "Add \\d \"\"\"one\"\"\".", "code": "class Box:\r\n\tn = 1\r\ndef add(box): \r\n\tn = one() + box.n\r\n\treturn n\r\ndef one(): return 1",
               "test_setup_code": "box = Box() \r\nbox.add = '''\r\nadd(1)'''", "test_list": ["assert abs(add(box)) == 2 ", "assert box.add == '\\nadd(1)'"]}),
        json!({"task_id": 2, "prompt": "Is it two?", "code": "def check(n):\n  m = n == 2\n  return m", "test_imports": ["from math import *"], "test_list": ["assert check(sqrt(4))"]}),
        json!({"task_id": 3, "prompt": "Not two?", "code": "def check(n): return n == 2\ndef other(n):\n  return not check(n)", "test_list": ["assert other(3)"], "test": "for n in (1, 3):\n    assert other(n)"}),
    ];
    let instances = build_and_confirm(&json!(rows).to_string());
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
fn inputs_alone_become_tests_with_their_types_and_their_odd_numbers() {
    let row = json!({
        "task_id": "Mbpp/9", "prompt": "\"\"\"Sum.\"\"\"\n", "entry_point": "f", "atol": 0, "assertion": "assert f((1, 2)) == 3",
        "canonical_solution": "def f(pair):\n  a, b = pair + ()\n  far = a > 2 ** 64\n  return a - b, far", "base_input": [[[2, 1]]], "plus_input": "INPUTS",
    });
    let instances = build_and_confirm(&row.to_string().replace(
        "\"INPUTS\"",
        "[[[NaN, 1]], [[18446744073709551617, 0]], [[\"raises\", 1]], [[1, 2, 3]]]",
    ));
    assert_eq!(instances.len(), 3);
    assert!(
        instances[0]["test"]
            .as_str()
            .unwrap()
            .contains("[[NaN, 1]], [[18446744073709551617, 0]]")
    );
}

#[test]
fn humanevalpack_is_read_in_python_only() {
    let mut row = problem(
        "Python/0",
        "    n += 1\n    return n\n",
        "candidate(1) == 2\ncheck(f)",
    );
    row["declaration"] = json!("def f(n):\n");
    assert!(
        !build_and_confirm(&row.to_string())[0]["test"]
            .as_str()
            .unwrap()
            .contains("check(f)")
    );
    let place = Place::new();
    place.write(
        "problems.jsonl",
        row.to_string().replace("Python/0", "Java/0"),
    );
    place.run(BUILD).expect(2, "HumanEvalPack's Java file");
}
