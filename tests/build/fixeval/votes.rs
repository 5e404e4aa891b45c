//! Accepted programs that differ on a generated input.

use serde_json::{Value, json};

use super::{BUILD, Pair, drop_reasons, with_codenet, write_statement};
use crate::support::Scratch;
use crate::support::review_server::ReviewServer;

const RIGHT: &str = "n = int(input())\nm = n % 1000\nprint(m)\n";
const WRONG_AT_ONE: &str = "n = int(input())\nm = n % 1000\nprint(m + (n == 1))\n";

/// Each program is one user's. The pair `sN` has the N-th of them, after a rejected one that has a
/// bug in its first line.
fn build(programs: &[&str], output: &str) -> Scratch {
    let mut pairs = Vec::new();
    for (index, program) in programs.iter().enumerate() {
        let rejected = program.replace("input())", &format!("input()) + {}", index + 1));
        pairs.push(Pair::new(&format!("s{index}"), rejected).with_accepted(*program));
    }
    let scratch = with_codenet(&pairs);
    let sections = [
        ("Problem Statement", "You are given N."),
        ("Constraints", r"1 \leq N \leq 10^{18}"),
        ("Input", "<pre>N</pre>"),
        ("Output", output),
    ];
    write_statement(&scratch, &sections, &[("5", "5"), ("9002", "2")]);
    scratch.run_ok(&format!("{BUILD} --recipe wide --generate-tests"));
    scratch
}

fn answer_to(scratch: &Scratch, input: &Value) -> Option<Value> {
    let mut tests = scratch.rows("set/tests.jsonl").into_iter();
    let test = tests.find(|test| test["input"] == *input)?;
    Some(test["output"].clone())
}

#[test]
fn an_outvoted_program_loses_its_pair_and_the_majority_answers() {
    let crashes_at_one = RIGHT.replace("print(m)", "print(m + 0 // (n - 1))");
    for wrong in [WRONG_AT_ONE, &crashes_at_one] {
        let scratch = build(&[wrong, RIGHT, RIGHT], "Print its last digits.");

        let [dropped] = &scratch.rows("set/dropped.jsonl")[..] else {
            panic!("only one pair is dropped");
        };
        assert_eq!(drop_reasons(&scratch)["s0"], "outvoted");
        let input = &dropped["failing_test"]["input"];
        assert_eq!(input, "1\n");
        assert_eq!(answer_to(&scratch, input).unwrap(), "1\n");
        assert_eq!(
            scratch.rows("set/problems.jsonl")[0]["tests"]["agreeing_users"],
            2
        );
        scratch.run_ok("verify set");

        let mut tests = scratch.rows("set/tests.jsonl").into_iter();
        let test = tests.find(|test| test["input"] == *input).unwrap();
        assert_eq!(test["outvoted"], json!(["ok0"]));
        assert_eq!(test["agreed"].as_array().unwrap().len(), 2);
        let page =
            ReviewServer::start(&scratch, "one").record_page(dropped["key"].as_str().unwrap());
        assert!(page.contains("Of the clean program."));
    }
}

#[test]
fn without_a_majority_no_pair_is_kept() {
    let crashes_at_one = RIGHT.replace("print(m)", "print(m + 0 // (n - 1))");
    let cases: [(&[&str], &str); 4] = [
        (&[RIGHT, WRONG_AT_ONE], "Print its last digits."),
        (&[RIGHT, WRONG_AT_ONE, RIGHT, WRONG_AT_ONE], "Print them."),
        (&[&crashes_at_one], "Print its last digits."),
        // The one program that finds a lower answer may be the only right one.
        (&[RIGHT, WRONG_AT_ONE, WRONG_AT_ONE], "Print the minimum."),
    ];
    for (programs, output) in cases {
        let scratch = build(programs, output);

        let dropped = scratch.rows("set/dropped.jsonl");
        assert_eq!(dropped.len(), programs.len());
        for row in dropped {
            assert_eq!(row["reason"], "disputed");
            assert_eq!(row["failing_test"]["input"], "1\n");
        }
        assert_eq!(answer_to(&scratch, &"1\n".into()), None);
        let page = ReviewServer::start(&scratch, "one").page("/problems/p00001");
        assert!(page.contains("On this input, ") && page.contains("<pre>\n1\n</pre>"));
    }
}

#[test]
fn programs_that_round_do_not_outvote_exact_ones() {
    let rounds = "n = int(input())\nm = n - int(n / 1000) * 1000\nprint(m)\n";

    let scratch = build(&[rounds, rounds, rounds, RIGHT, RIGHT], "Print them.");

    let reasons = drop_reasons(&scratch);
    assert_eq!(Vec::from_iter(reasons.values()), ["outvoted"; 3]);
    assert!(!reasons.contains_key("s3") && !reasons.contains_key("s4"));
    for test in scratch.rows("set/tests.jsonl") {
        let number: u64 = test["input"].as_str().unwrap().trim().parse().unwrap();
        assert_eq!(
            test["output"].as_str().unwrap().trim(),
            (number % 1000).to_string()
        );
    }
}

#[test]
fn programs_that_all_round_give_no_answer_where_that_matters() {
    let rounds = "n = int(input())\nm = n - int(n / 1000) * 1000\nprint(m)\n";

    let scratch = build(&[rounds, rounds], "Print them.");

    let tests = scratch.rows("set/tests.jsonl");
    assert!(tests.len() > 20);
    for test in tests {
        let number: u64 = test["input"].as_str().unwrap().trim().parse().unwrap();
        assert_eq!(test["output"], format!("{}\n", number % 1000));
    }
}
