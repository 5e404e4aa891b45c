//! A mutant is kept for what it does, and never for chance or for being slow.

use serde_json::{Value, json};

use crate::support::{Exit, Scratch, column, problem};

const BUILD: &str = "build humaneval --input problems.jsonl --out set";

fn built_from(problems: &[Value]) -> Scratch {
    let scratch = Scratch::of_problems(problems);
    scratch.run_ok(BUILD);
    scratch
}

#[test]
fn a_problem_that_depends_on_chance_is_dropped_with_its_cause() {
    let cases = [
        ("import time; m = time.time_ns() % 2", "uses time.time_ns"),
        ("import os; m = os.urandom(1)[0] % 2", "uses os.urandom"),
        (
            "a, b = object(), object(); m = min([a, b], key=id) is a",
            "where objects lie in memory",
        ),
        (
            "a, b = object(), object(); m = next(iter({a, b})) is a",
            "where objects lie in memory",
        ),
    ];
    for (line, cause) in cases {
        let solution = format!("    {line}\n    n += 0\n    return m\n");
        let scratch = Scratch::of_problem("T/chance", &solution, "candidate(1) == 1");

        scratch
            .run(BUILD)
            .expect(Exit::Done, cause)
            .expect(Exit::Done, "0  instances");

        let dropped = scratch.rows("set/dropped.jsonl");
        assert_eq!(column(&dropped, "reason"), ["unrepeatable"]);
    }
}

#[test]
fn seeded_numbers_and_harmless_uses_of_id_give_rows() {
    let seeded = "    import random\n    m = n + random.randint(1, 9)\n    return m\n";
    let counting = "    m = n + len({id(n), id(n)})\n    return m\n";

    let scratch = built_from(&[
        problem("T/seeded", seeded, "candidate(1) > 1"),
        problem("T/counting", counting, "candidate(1) == 2"),
    ]);

    let evidence = scratch.rows("set/evidence.jsonl");
    assert_eq!(column(&evidence, "task_id"), ["T/seeded", "T/counting"]);
}

#[test]
fn a_right_mutant_survives_however_it_is_slow() {
    let slow_ways = [
        "for _ in range(3_000_000): pass",
        "while k < 300_000: k = -~k",
        "while k // 100_000 == 0: k = -~k",
        "while not str(k).endswith('99999'): k = -~k",
        "while (k := -~k) % 100_000: pass",
        "more = True\n        while more: k = -~k; more = bool(range(k, 100_000))",
        "is_done = (100_000).__eq__\n        while not is_done(k): k = -~k",
        "(lambda go: go(go, 18))(lambda go, k: k and [go(go, ~-k), go(go, ~-k)])",
        "sum(range(100_000_000))",
    ];
    let mut problems = Vec::new();
    for way in slow_ways {
        // The first site's mutant takes the slow way to the same answer.
        let solution = format!("    k = 0\n    if n == 0:\n        {way}\n    return n\n");
        problems.push(problem(way, &solution, "candidate(1) == 1"));
    }

    let scratch = built_from(&problems);

    assert_eq!(scratch.rows("set/evidence.jsonl"), [json!(null); 0]);
}

#[test]
fn a_time_out_names_its_assertion_and_its_call() {
    let solution = "    while n[0] > 0:\n        n[0] -= 1\n    return n\n";
    let mut countdown = problem("T/down", solution, "");
    countdown["test"] = json!(
        "def check(candidate):
    assert candidate([0]) == [0]
    for start in (0, 3):
        assert candidate([start]) == [0]
"
    );

    let scratch = built_from(&[countdown]);

    let evidence = scratch.rows("set/evidence.jsonl");
    let endless = evidence.last().unwrap();
    assert_eq!(endless["change"]["to"], "+=");
    assert_eq!(endless["verdict"], "timeout");
    let failure = &endless["failing_test"];
    assert_eq!(failure["test"], "assert candidate([start]) == [0]");
    // This is the argument as it was before the call changed it.
    assert_eq!(failure["input"], "[3]");
    assert_eq!(failure["expected"], "[0]");
}

#[test]
fn an_endless_mutant_does_not_use_up_its_generous_steps() {
    let solution = "    while n != 0:\n        if n % 2:\n            n -= 1\n        \
                    else:\n            n //= 2\n    return n\n";
    let halving = problem("T/halving", solution, "candidate(9) == 0");
    let solution = "    while n > 0:\n        k = [1, 2]\n        while k:\n            \
                    k.pop()\n        n -= 1\n    return n\n";
    let nested = problem("T/nested", solution, "candidate(3) == 0");
    let scratch = Scratch::of_problems(&[halving, nested]);

    let log = scratch.run_ok(&format!("--verbose {BUILD}")).stderr;

    assert!(log.contains(":generous: "), "{log}");
    assert!(!log.contains(" steps=50000000"), "{log}");
}
