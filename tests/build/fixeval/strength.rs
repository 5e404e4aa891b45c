//! Generated tests catch wrong programs that the build has never seen.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};

use super::{BUILD, Pair, with_codenet, write_statement};
use crate::support::{CASES, Scratch, column, reference_file};

struct Problem<'a> {
    story: &'a str,
    constraints: &'a str,
    format: &'a str,
    samples: [(&'a str, &'a str); 2],
    /// Each is one user's.
    accepted: &'a [&'a str],
}

impl Problem<'_> {
    fn build(&self) -> Scratch {
        let mut pairs = Vec::new();
        for (index, program) in self.accepted.iter().enumerate() {
            let rejected = format!("print({index})\n{program}");
            pairs.push(Pair::new(&format!("s{index}"), rejected).with_accepted(*program));
        }
        let scratch = with_codenet(&pairs);
        let sections = [
            ("Problem Statement", self.story),
            ("Constraints", self.constraints),
            ("Input", self.format),
        ];
        write_statement(&scratch, &sections, &self.samples);
        scratch.run_ok(&format!("{BUILD} --recipe plus"));
        scratch
    }
}

/// The verdict of a program that passes the samples.
fn verdict_of(scratch: &Scratch, program: &str) -> Value {
    scratch.write_rows(
        "samples.jsonl",
        &[json!({"task_id": "p00001", "solution": program})],
    );
    scratch.run_ok("score samples.jsonl --dataset set -k 1 --out scores");
    let result = scratch.rows("scores/results.jsonl").remove(0);
    assert_eq!(result["base_passed"], true);
    result["verdict"].clone()
}

/// Each generated input's numbers, with its answer.
fn generated(scratch: &Scratch) -> Vec<(Vec<u128>, String)> {
    let mut tests = Vec::new();
    for test in &scratch.rows("set/tests.jsonl")[2..] {
        let words = test["input"].as_str().unwrap().split_whitespace();
        let answer = test["output"].as_str().unwrap().trim().to_owned();
        tests.push((words.map(|word| word.parse().unwrap()).collect(), answer));
    }
    tests
}

#[test]
fn a_border_is_found_where_floating_point_moves_it() {
    let exact = "x = int(input())\nm, c = 7, 0\nwhile m < x: m += m // 7; c += 1\nprint(c)";
    let scratch = Problem {
        story: "When does the amount reach X?",
        constraints: "8 ≤ X ≤ 10^{18}",
        format: "<pre>X</pre>",
        samples: [("8", "1"), ("10", "3")],
        accepted: &[exact],
    }
    .build();

    assert_eq!(verdict_of(&scratch, exact), "pass");
    let rounds = exact.replace("m += m // 7", "m = int(m * 8 / 7)");
    assert_eq!(verdict_of(&scratch, &rounds), "fail");
}

#[test]
fn a_number_that_only_the_statement_names_is_drawn() {
    let plain = "x = int(input())\ny = x * 2\nprint(y)";
    let scratch = Problem {
        story: "Print 2X, even if X is 73129.",
        constraints: "1 ≤ X ≤ 10^9",
        format: "<pre>X</pre>",
        samples: [("8", "16"), ("10", "20")],
        accepted: &[plain],
    }
    .build();

    let wrong = plain.replace("print(y)", "print(y * (x != 73129))");
    assert_eq!(verdict_of(&scratch, &wrong), "fail");
}

#[test]
fn the_largest_input_catches_a_program_that_is_only_slow() {
    let start = "n = int(input())\na = list(map(int, input().split()))\n";
    let scratch = Problem {
        story: "Print N times the sum.",
        constraints: "1 ≤ N ≤ 10^5<br>1 ≤ A_i ≤ 10^9",
        format: "<pre>N\nA_1 ... A_N</pre>",
        samples: [("1\n4", "4"), ("2\n1 2", "6")],
        accepted: &[&format!("{start}s = sum(a)\nprint(n * s)")],
    }
    .build();

    assert!(
        generated(&scratch)
            .iter()
            .any(|(input, _)| input[0] == 100_000)
    );
    let slow = format!("{start}print(sum(x for _ in a for x in a))");
    assert_eq!(verdict_of(&scratch, &slow), "timeout");
}

#[test]
fn the_commonest_answer_has_about_half_of_the_tests() {
    let scratch = Problem {
        story: "Print B / A if that is a whole number over 1, and else -1.",
        constraints: "20 ≤ A, B ≤ 100",
        format: "<pre>A B</pre>",
        samples: [("20 40", "2"), ("21 40", "-1")],
        accepted: &[
            "a, b = map(int, input().split())\nr = b % a\nprint(-1 if r or a == b else b // a)",
        ],
    }
    .build();

    let tests = generated(&scratch);
    let mut counts = HashMap::<&str, usize>::new();
    for (_, answer) in &tests {
        *counts.entry(answer).or_default() += 1;
    }
    assert!(counts["-1"] * 5 <= tests.len() * 3, "{counts:?}");
}

#[test]
fn a_promise_about_the_answer_is_checked_by_running() {
    let bounded = Problem {
        story: "Print A times B.",
        constraints: "1 ≤ A, B ≤ 10^9<br>It is guaranteed that the answer is at most 10^6.",
        format: "<pre>A B</pre>",
        samples: [("2 3", "6"), ("1 1", "1")],
        accepted: &["a, b = map(int, input().split())\nc = a * b\nprint(c)"],
    };
    let tests = generated(&bounded.build());
    assert!(tests.len() > 20);
    assert!(
        tests
            .iter()
            .all(|(input, _)| input[0] * input[1] <= 1_000_000)
    );

    let start =
        "a, k = map(int, input().split())\nd = [i for i in range(1, a + 1) if a % i == 0]\n";
    let refuses = format!("{start}print(d[k - 1])");
    let guesses = format!("{start}print(d[:k][-1])");
    let mut exists = Problem {
        story: "Print the K-th smallest divisor of A.",
        constraints: "1 ≤ A ≤ 100<br>1 ≤ K<br>The K-th smallest divisor of A exists.",
        samples: [("6 3", "3"), ("1 1", "1")],
        format: "<pre>A K</pre>",
        accepted: &[&guesses, &refuses],
    };
    let tests = generated(&exists.build());
    assert!(tests.len() > 20);
    for (input, _) in tests {
        let divisors = (1..=input[0]).filter(|divisor| input[0] % divisor == 0);
        assert!(divisors.count() as u128 >= input[1], "{input:?}");
    }

    let none_refuses = [guesses.as_str(), guesses.as_str()];
    exists.accepted = &none_refuses;
    assert!(
        exists
            .build()
            .read("set/problems.jsonl")
            .contains("cannot check this promise")
    );
}

#[test]
#[ignore = "needs the reference data"]
fn on_real_problems_wrong_programs_neither_pass_nor_give_rows() {
    let scratch = Scratch::new();
    let codenet = reference_file("fixeval/codenet_subset.tar.gz");
    let wanted = ["p02600", "p02694", "p02912", "p02987", "p03073"];
    let pairs = reference_file("fixeval/runbugrun_python_valid.jsonl.gz");
    let mut pairs = crate::support::read_records(Path::new(&pairs));
    pairs.retain(|pair| wanted.iter().any(|task_id| pair["problem_id"] == *task_id));
    scratch.write_rows("pairs.jsonl", &pairs);
    scratch.run_ok(&format!(
        "build fixeval --codenet {codenet} --pairs pairs.jsonl --recipe plus --out set"
    ));

    scratch.run_ok(&format!(
        "score {CASES}/wrong_contest_programs.jsonl --dataset set -k 1 --out scores"
    ));

    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(column(&results, "verdict"), ["fail", "fail", "timeout"]);
    for row in scratch.rows("set/instances.jsonl") {
        let program = row["canonical_solution"].as_str().unwrap();
        assert!(row["task_id"] != "p02987" && row["task_id"] != "p03073");
        assert!(
            row["task_id"] != "p02694" || program.contains("//"),
            "{program}"
        );
    }
}
