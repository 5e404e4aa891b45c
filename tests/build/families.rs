//! The wide recipe's families of bug.

use std::collections::HashSet;

use serde_json::json;

use crate::support::{Place, problem, reference};

const BUILD: &str = "build humaneval --input problems.jsonl --out set";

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
