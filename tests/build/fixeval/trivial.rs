//! Which pairs are no task, and what is recorded of those that are.

use serde_json::json;

use super::{BUILD, Pair, drop_reasons, with_codenet, write_statement};
use crate::support::review_server::ReviewServer;
use crate::support::{Exit, Scratch, column};

const READ: &str = "n = int(input())\n";

fn pair(id: &str, rejected: &str, accepted: &str) -> Pair {
    Pair::new(id, format!("{READ}{rejected}")).with_accepted(format!("{READ}{accepted}"))
}

fn build_plus(pairs: &[Pair], story: &str, samples: &[(&str, &str)]) -> Scratch {
    let scratch = with_codenet(pairs);
    write_statement(&scratch, &[("Problem Statement", story)], samples);
    scratch.run_ok(&format!("{BUILD} --recipe plus"));
    scratch
}

#[test]
fn a_prefix_that_only_needs_closing_is_cut_earlier_or_dropped() {
    let scratch = build_plus(
        &[
            pair("last", "print(n % 4)", "print(n % 3)"),
            pair(
                "two",
                "print(1 if n > 2 else 3)",
                "print(0 if n > 2 else 2)",
            ),
            pair("idle", "print(n % 5, end='')", "print(n % 3, end='')"),
        ],
        "Print it.",
        &[("3", "0"), ("2", "2")],
    );

    let reasons = drop_reasons(&scratch);
    assert_eq!([&reasons["last"], &reasons["idle"]], ["only_closing"; 2]);
    let evidence = scratch.rows("set/evidence.jsonl");
    assert_eq!(column(&evidence, "suffix"), [" if n > 2 else 2)"]);
    assert!(
        scratch
            .read("set/README.md")
            .contains("| The closing brackets alone | 0 (0.0%) |")
    );
}

#[test]
fn a_problem_that_a_constant_solves_has_no_row_in_plus_unless_it_has_no_input() {
    let pairs = [pair("one", "m = n % 2\nprint(m)", "m = n % 3\nprint(m)")];
    let scratch = build_plus(&pairs, "Print it.", &[("3", "0"), ("6", "0")]);
    assert_eq!(drop_reasons(&scratch)["one"], "one_answer");
    scratch.run_ok(&format!("{BUILD} --recipe wide"));
    assert!(
        scratch
            .read("set/README.md")
            .contains("| Printing a constant | At most 1 (100.0%) |")
    );

    let pairs = [Pair::new("none", "m = 2\nprint(m)").with_accepted("m = 3\nprint(m)")];
    let scratch = build_plus(&pairs, "Print it.", &[("", "3")]);
    assert_eq!(scratch.rows("set/instances.jsonl").len(), 1);
}

#[test]
fn in_plus_a_space_in_a_string_is_a_change() {
    let pairs = [pair(
        "eve",
        "s = 'Eve'\nprint('X' + s * n)",
        "s = ' Eve'\nprint('X' + s * n)",
    )];
    let scratch = build_plus(&pairs, "Print it.", &[("0", "X"), ("1", "X Eve")]);

    let row = &scratch.rows("set/evidence.jsonl")[0];
    assert_eq!(
        (&row["distance"], &row["change"]["from"]),
        (&json!(1), &json!("' Eve'"))
    );
    scratch.run_ok(&format!("{BUILD} --recipe wide"));
    assert_eq!(drop_reasons(&scratch)["eve"], "same_prefix");
}

#[test]
fn a_pairs_kind_and_marks_reach_the_card_the_subset_the_page_and_the_report() {
    let mut pairs = vec![
        pair(
            "a",
            "r = n % 4\nk = r\nprint(k)",
            "rest = n % 3\nk = rest\nprint(k)",
        ),
        pair("b", "m = n // 3\nprint(m)", "m = n % 3\nprint(m)"),
    ];
    for wrong in 5..9 {
        let rejected = format!("m = n % {wrong}\nprint(m)");
        pairs.push(pair(&format!("c{wrong}"), &rejected, "m = n % 3\nprint(m)"));
    }
    let scratch = build_plus(&pairs, "See <img src='a.png'>.", &[("3", "0"), ("2", "2")]);

    let evidence = scratch.rows("set/evidence.jsonl");
    assert_eq!(evidence[0]["change"]["kind"], "constant");
    assert_eq!(evidence[1]["change"]["kind"], "operator");
    assert_eq!(
        (&evidence[0]["respelt"], evidence[1].get("respelt")),
        (&json!(true), None)
    );
    let card = scratch.read("set/README.md");
    for line in [
        "| Instances of the kind `constant` | 5 |",
        "| Instances whose clean program is respelt | 1 |",
        "| Instances whose statement has an image | 6 |",
    ] {
        assert!(card.contains(line), "{line}");
    }

    for seed in 0..3 {
        scratch.run_ok(&format!(
            "subset set --size 2 --balance family --seed {seed} --out two"
        ));
        assert!(
            scratch
                .read("two/evidence.jsonl")
                .contains("\"kind\": \"operator\"")
        );
    }

    let server = ReviewServer::start(&scratch, "first");
    assert_eq!(
        server.keys("family=operator"),
        [evidence[1]["key"].as_str().unwrap()]
    );
    assert!(server.page("/").contains("Instances by kind"));
    let page = server.record_page(evidence[0]["key"].as_str().unwrap());
    assert!(page.contains("given the rejected one's names") && page.contains("has an image"));

    let sample = |row: &serde_json::Value| json!({"instance_id": row["instance_id"], "mode": "buggy", "completion": ""});
    scratch.write_rows(
        "samples.jsonl",
        &Vec::from_iter(evidence.iter().map(sample)),
    );
    scratch.run_ok("score samples.jsonl --dataset set -k 1 --out scores");
    scratch
        .run("report scores --out report")
        .expect_exit(Exit::Done);
    assert!(scratch.read("report/report.md").contains("| operator |"));
}
