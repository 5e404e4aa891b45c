//! The `wide` recipe's families of bug, and the cap on instances for each problem.

use std::collections::HashSet;

use serde_json::json;

use crate::support::{Exit, Scratch, column, count_distinct, problem};

const BUILD: &str = "build humaneval --input problems.jsonl --out set";

/// A folder with two problems: `T/long` has a site of every family, and `T/short` is one line.
fn with_sites_of_every_family() -> Scratch {
    let solution = concat!(
        "    if n < 0:\n",
        "        return -1\n",
        "    total = 0\n",
        "    while n > 0 and total < 99:\n",
        "        if n == 2:\n",
        "            total += 1\n",
        "        total += n\n",
        "        n -= 1\n",
        "    return total\n",
    );
    let assertion = "[candidate(n) for n in (-1, 3, 200)] == [-1, 7, 200]";
    let long = problem("T/long", solution, assertion);
    let short = problem("T/short", "    return n + 1\n", "candidate(1) == 2");

    Scratch::of_problems(&[long, short])
}

#[test]
fn wide_makes_every_family_and_cuts_inside_a_last_line() {
    let scratch = with_sites_of_every_family();

    scratch
        .run(&format!("{BUILD} --recipe wide"))
        .expect(Exit::Done, "while_to_if  100.0% killed, 1 of 1");

    let evidence = scratch.rows("set/evidence.jsonl");
    let kept_families: HashSet<&str> = evidence
        .iter()
        .map(|row| row["change"]["family"].as_str().unwrap())
        .collect();
    let all_but_boundary = HashSet::from([
        "flip",
        "operator",
        "constant",
        "variable",
        "keyword",
        "condition",
        "branch",
        "while_to_if",
    ]);
    assert_eq!(kept_families, all_but_boundary);
    assert_eq!(
        scratch.json("set/manifest.json")["funnel"]["families"]["boundary"],
        json!({"killed": 0, "survived": 3})
    );

    let instances = scratch.rows("set/instances.jsonl");
    let short = instances
        .iter()
        .position(|row| row["task_id"] == "T/short")
        .unwrap();
    assert!(column(&instances, "buggy_prompt")[short].ends_with("    return n -"));
    assert_eq!(evidence[short]["suffix"], " 1");

    scratch.run_ok("verify set --timeout 0.1 --jobs 4");
}

#[test]
fn only_the_chosen_families_are_made() {
    let scratch = with_sites_of_every_family();

    scratch.run_ok(&format!("{BUILD} --recipe wide --bugs keyword,while_to_if"));

    assert_eq!(scratch.json("set/manifest.json")["funnel"]["candidates"], 4);
}

/// Builds with a cap of five, and returns the keys that `T/long` keeps, which must all differ.
fn keys_under_the_cap(scratch: &Scratch, seed: u32) -> Vec<String> {
    let build = format!("{BUILD} --recipe wide --max-per-problem 5 --seed {seed}");
    scratch.run(&build).expect(Exit::Done, "max_per_problem");

    let mut evidence = scratch.rows("set/evidence.jsonl");
    evidence.retain(|row| row["task_id"] == "T/long");
    assert_eq!(evidence.len(), 5);
    assert_eq!(count_distinct(&evidence, "key"), 5);
    evidence.iter().map(|row| row["key"].to_string()).collect()
}

#[test]
fn a_cap_is_seeded_and_spread_over_mutants() {
    let scratch = with_sites_of_every_family();

    let first = keys_under_the_cap(&scratch, 1);

    assert_eq!(keys_under_the_cap(&scratch, 1), first);
    assert_ne!(keys_under_the_cap(&scratch, 2), first);
}
