//! `--generate-tests`, on a problem whose samples miss the border between its two answers.

use serde_json::{Value, json};

use super::{BUILD, Pair, drop_reasons, with_codenet, write_statement};
use crate::support::review_server::ReviewServer;
use crate::support::{Exit, Scratch, reference_file};

const RIGHT: &str = "n = int(input())\nif n >= 700:\n    n = 0\nprint(n)\n";
const BOUNDS: &str = r"1 \leq N \leq 10^9";

/// One user's rejected program has `>`, and each of the `others` is another user's accepted one.
fn with_hidden_bug(others: &[&str], constraint: &str) -> Scratch {
    let mut pairs = vec![Pair::new("hidden", RIGHT.replace(">=", ">")).with_accepted(RIGHT)];
    for (index, accepted) in others.iter().enumerate() {
        pairs.push(Pair::new(&format!("s{index}"), *accepted).with_accepted(*accepted));
    }
    let scratch = with_codenet(&pairs);
    let sections = [
        ("Problem Statement", "Print N, or 0 if it is large."),
        ("Constraints", constraint),
        ("Input", "<pre>N</pre>"),
    ];
    write_statement(&scratch, &sections, &[("5", "5"), ("9000", "0")]);
    scratch
}

fn generate(scratch: &Scratch, options: &str) -> Value {
    scratch.run_ok(&format!("{BUILD} --generate-tests {options}"));
    scratch.rows("set/problems.jsonl")[0]["tests"].clone()
}

#[test]
fn a_generated_test_exposes_what_the_samples_miss() {
    let scratch = with_hidden_bug(&[RIGHT, RIGHT], BOUNDS);
    scratch.run_ok(BUILD);
    assert_eq!(drop_reasons(&scratch)["hidden"], "rejected_passes");

    let tests = generate(&scratch, "");

    let failure = &scratch.rows("set/evidence.jsonl")[0]["failing_test"];
    assert!(failure["test"].as_str().unwrap().starts_with("generated "));
    assert_eq!(
        (&failure["input"], &failure["expected"]),
        (&json!("700\n"), &json!("0\n"))
    );
    assert_eq!(tests["agreeing_users"], 3);
    assert_eq!(
        (&tests["known_wrong"], &tests["caught_by_generated"]),
        (&json!(1), &json!(1))
    );

    let rows = scratch.rows("set/tests.jsonl");
    assert_eq!(tests["generated"], rows.len() - 2);
    assert!((20..70).contains(&rows.len()));
    for row in rows {
        let n: u64 = row["input"].as_str().unwrap().trim().parse().unwrap();
        assert!((1..=1_000_000_000).contains(&n));
        assert_eq!(row["output"], format!("{}\n", if n < 700 { n } else { 0 }));
    }
}

#[test]
fn only_the_seed_changes_the_tests() {
    let scratch = with_hidden_bug(&[RIGHT], BOUNDS);
    generate(&scratch, "");
    let first = scratch.files("set");

    for options in ["--jobs 5", "--jobs 1 --no-cache"] {
        generate(&scratch, options);
        assert_eq!(scratch.files("set"), first);
    }
    generate(&scratch, "--seed 1");
    assert_ne!(scratch.read("set/tests.jsonl"), first["tests.jsonl"]);

    scratch
        .run(&format!("{BUILD} --seed 1"))
        .expect(Exit::BadInput, "need --generate-tests");
}

#[test]
fn where_a_test_could_be_wrong_there_is_none_and_the_cause_is_recorded() {
    let cases: [(&[&str], &str, &str); 3] = [
        (&[], BOUNDS, "1 user has an accepted program"),
        (
            &[RIGHT],
            r"1 \leq N \leq 1000",
            r"sample 2 breaks the constraint: 1 \leq N \leq 1000",
        ),
        (
            &[RIGHT],
            "1 ≤ N ≤ 9999<br>N is no prime.",
            "not understood: N is no prime.",
        ),
    ];
    for (others, constraint, cause) in cases {
        let scratch = with_hidden_bug(others, constraint);

        let tests = generate(&scratch, "--min-users 2");

        assert!(
            tests["not_generated"].as_str().unwrap().contains(cause),
            "{tests}"
        );
        assert_eq!(scratch.rows("set/tests.jsonl").len(), 2);
        assert_eq!(
            (&tests["known_wrong"], &tests["caught"]),
            (&json!(1), &json!(0))
        );
    }
}

#[test]
fn two_programs_of_one_user_are_one_witness() {
    let scratch = with_hidden_bug(&[RIGHT], BOUNDS);
    scratch.replace_in("net/metadata/p00001.csv", "u1,20", "u0,40");
    scratch.replace_in("net/metadata/p00001.csv", "u1,10", "u0,30");

    assert_eq!(generate(&scratch, "--min-users 2")["generated"], 0);
    assert_eq!(generate(&scratch, "")["agreeing_users"], 1);
    assert!(
        scratch
            .read("set/README.md")
            .contains("With answers from a single user: 1.")
    );
}

#[test]
fn every_command_uses_generated_tests_and_tells_them_apart() {
    let scratch = with_hidden_bug(&[RIGHT], BOUNDS);
    let generated = generate(&scratch, "")["generated"].clone();
    let strength = "only tests: 0 of 1. With generated tests: 1.";
    assert!(scratch.read("set/README.md").contains(strength));

    let samples = [
        RIGHT.to_owned(),
        RIGHT.replace(">=", ">"),
        "print(1)".to_owned(),
    ]
    .map(|program| json!({"task_id": "p00001", "solution": program}));
    scratch.write_rows("samples.jsonl", &samples);
    scratch
        .run("score samples.jsonl --dataset set -k 1 --out scores")
        .expect(Exit::Done, "base inputs alone 66.7%")
        .expect(Exit::Done, strength);
    let hidden = &scratch.rows("scores/results.jsonl")[1];
    assert_eq!(
        (&hidden["passed"], &hidden["base_passed"]),
        (&json!(false), &json!(true))
    );

    scratch
        .run("verify set")
        .expect(Exit::Done, "1  whose bug only a generated test shows");

    scratch.run_ok("export set --out set.csv");
    assert!(
        scratch
            .read("set.csv")
            .trim_end()
            .ends_with(&format!(",{generated},bound,false,false"))
    );

    let key = scratch.rows("set/evidence.jsonl")[0]["key"].clone();
    let page = ReviewServer::start(&scratch, "first").record_page(key.as_str().unwrap());
    assert!(
        page.contains("<span class=\"tag\">generated</span>"),
        "{page}"
    );
    assert!(
        page.contains("accepted programs of 2 users agree"),
        "{page}"
    );
}

#[test]
#[ignore = "needs the reference data"]
fn on_real_first_tasks_generated_tests_catch_most_of_what_the_samples_miss() {
    let scratch = Scratch::new();
    let codenet = reference_file("fixeval/codenet_subset.tar.gz");
    // The benchmark takes all problems. Half of them keep this test short.
    let build = format!("build fixeval --codenet {codenet} --shard 0/2 --out set");
    let count = |reason: &str| {
        drop_reasons(&scratch)
            .values()
            .filter(|own| *own == reason)
            .count()
    };

    scratch.run_ok(&build);
    assert_eq!(count("rejected_passes"), 14);
    let failing = count("accepted_fails");
    scratch.run_ok(&format!("{build} --generate-tests"));

    assert_eq!(count("rejected_passes"), 0);
    assert_eq!(count("accepted_fails"), failing);
    scratch.run_ok("verify set");
}
