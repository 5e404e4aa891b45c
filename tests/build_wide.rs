//! More problem sets, and more kinds of bug.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::{Place, Run, column, problem, reference};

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

fn wide_problems() -> Place {
    let place = Place::new();
    let solution = "    total = 0\n    while n > 0 and total < 99:\n        if n == 2:\n            total += 1\n        total += n\n        n -= 1\n    return total\n";
    place.write_rows(
        "problems.jsonl",
        &[
            problem(
                "T/long",
                solution,
                "[candidate(n) for n in (3, 200)] == [7, 200]",
            ),
            problem("T/short", "    return n + 1\n", "candidate(1) == 2"),
        ],
    );
    place
}

#[test]
fn wide_makes_every_family_and_cuts_inside_a_last_line() {
    let place = wide_problems();
    place
        .run(&format!("{BUILD} --recipe wide"))
        .expect(0, "while_to_if  100.0% killed, 1 of 1");
    let (instances, evidence) = (
        place.rows("set/instances.jsonl"),
        place.rows("set/evidence.jsonl"),
    );
    let families: HashSet<_> = evidence
        .iter()
        .map(|row| row["change"]["family"].as_str().unwrap())
        .collect();
    let all = [
        "flip",
        "operator",
        "constant",
        "variable",
        "keyword",
        "condition",
        "branch",
        "while_to_if",
    ];
    assert_eq!(families, all.into());
    assert_eq!(
        place.json("set/manifest.json")["funnel"]["families"]["boundary"],
        json!({"killed": 0, "survived": 2})
    );
    let short = instances
        .iter()
        .position(|row| row["task_id"] == "T/short")
        .unwrap();
    assert!(
        instances[short]["buggy_prompt"]
            .as_str()
            .unwrap()
            .ends_with("    return n -")
            && evidence[short]["suffix"] == " 1"
    );
    place.ok("verify set --timeout 0.1 --jobs 4");

    place.ok(&format!("{BUILD} --recipe wide --bugs keyword,while_to_if"));
    assert_eq!(place.json("set/manifest.json")["funnel"]["candidates"], 3);
}

#[test]
fn a_cap_is_seeded_and_spread_over_mutants() {
    let place = wide_problems();
    let rows = |seed: u32| {
        place
            .run(&format!(
                "{BUILD} --recipe wide --max-per-problem 5 --seed {seed}"
            ))
            .expect(0, "max_per_problem");
        let evidence = place.rows("set/evidence.jsonl");
        let keys: Vec<String> = evidence
            .iter()
            .filter(|row| row["task_id"] == "T/long")
            .map(|row| row["key"].to_string())
            .collect();
        assert_eq!(
            (keys.len(), keys.iter().collect::<HashSet<_>>().len()),
            (5, 5)
        );
        keys
    };
    assert_eq!(rows(1), rows(1));
    assert_ne!(rows(1), rows(2));
}

#[test]
#[ignore = "needs the reference data"]
fn every_real_reference_passes_and_wide_covers_humaneval() {
    let place = Place::new();
    let funnel = |file: &str, options: &str| {
        let run = place.ok(&format!(
            "build humaneval --input {} --out set {options}",
            reference(file)
        ));
        let note = " kept for a time-out; `bugsmith verify` checks that with generous limits";
        assert_eq!(
            run.stderr.lines().find(|line| !line.ends_with(note)),
            None,
            "{file}"
        );
        place.json("set/manifest.json")["funnel"].clone()
    };
    for (file, problems) in [
        ("mbpp/mbpp.jsonl.gz", 974),
        ("mbpp/sanitized-mbpp.json.gz", 427),
        ("evalplus/HumanEvalPlus-Mini.jsonl.gz", 164),
        ("humanevalpack/python.jsonl.gz", 164),
    ] {
        assert_eq!(
            funnel(&format!("problems/{file}"), "--bugs while_to_if")["problems_read"],
            problems
        );
    }
    assert!(
        funnel(
            "humaneval/HumanEval.jsonl.gz",
            "--recipe wide --bugs flip,boundary,operator"
        )["problems"]
            .as_u64()
            >= Some(125)
    );
}
