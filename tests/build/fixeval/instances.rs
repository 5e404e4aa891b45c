//! What a pair becomes, and what the build says about it.

use serde_json::json;

use super::{ACCEPTED, BUILD, Pair, REJECTED, with_codenet, with_one_pair};
use crate::support::Exit;

#[test]
fn a_pair_becomes_an_instance_under_its_statement() {
    let scratch = with_one_pair();

    scratch
        .run(BUILD)
        .expect(Exit::Done, "1  instance from 1 problem\n");

    let instance = &scratch.rows("set/instances.jsonl")[0];
    let prompt = instance["prompt"].as_str().unwrap();
    let statement = "Print \"n \\times 1\" unless it is large, up to 10^9.";
    assert!(prompt.contains(statement), "{prompt}");
    assert!(!prompt.contains("Sample"), "{prompt}");
    assert_eq!(
        instance["buggy_prompt"],
        format!("{prompt}n = int(input())\nif n > 3:")
    );
    assert_eq!(instance["canonical_solution"], ACCEPTED.trim_end());

    let evidence = &scratch.rows("set/evidence.jsonl")[0];
    assert_eq!(evidence["rejected_id"], "s1");
    assert_eq!(evidence["accepted_id"], "ok0");
    assert_eq!(evidence["distance"], 1);
    assert_eq!(
        evidence["change"],
        json!({"family": "submission", "kind": "bound", "from": "2", "to": "3"})
    );
    assert_eq!(
        evidence["failing_test"],
        json!({"test": "sample 1", "input": "3\n", "expected": "0\n", "actual": "3\n"})
    );
    assert_eq!(evidence["tests"], json!(["sample 1", "sample 2"]));
}

#[test]
fn the_pairs_of_one_accepted_program_share_one_run_of_it() {
    // This program is slow enough for runs to overlap, and no two runs print the same.
    let accepted = ACCEPTED.replace(
        "n = 0",
        "__import__('time').sleep(0.3) or print(open('/dev/urandom', 'rb').read(16))",
    );
    let mut pairs = Vec::new();
    for limit in ["3", "4", "5", "6"] {
        let rejected = ACCEPTED.replace('2', limit);
        pairs.push(Pair::new(&format!("s{limit}"), rejected).with_accepted(&accepted));
    }
    let scratch = with_codenet(&pairs);

    scratch.run_ok(&format!("{BUILD} --no-cache --jobs 4"));

    let dropped = scratch.rows("set/dropped.jsonl");
    let failure = &dropped[0]["failing_test"];
    let printed = failure["actual"].as_str().unwrap();
    assert!(printed.starts_with('b'), "{dropped:?}");
    let alike = dropped.iter().filter(|row| row["failing_test"] == *failure);
    assert_eq!(alike.count(), 4);
}

#[test]
fn an_exclusion_whose_prefixes_stay_in_under_another_key_is_named() {
    let with_other_suffix = REJECTED.replace("n = 0", "n = 00");
    let scratch = with_codenet(&[
        Pair::new("s1", REJECTED),
        Pair::new("s2", with_other_suffix).with_status("Runtime Error"),
    ]);
    scratch.run_ok(BUILD);
    let kept_key = &scratch.rows("set/evidence.jsonl")[0]["key"];
    let dropped_key = &scratch.rows("set/dropped.jsonl")[0]["key"];

    let mut decisions = vec![json!({"key": dropped_key, "decision": "exclude"})];
    scratch.write_rows("set/decisions.jsonl", &decisions);
    let warning = format!("has the same prefixes as {}", kept_key.as_str().unwrap());
    for options in ["", "--no-rule runtime_error"] {
        scratch
            .run(&format!("{BUILD} {options}"))
            .expect(Exit::Done, &warning);
    }

    // A decision on the other key settles the matter.
    decisions.push(json!({"key": kept_key, "decision": "keep"}));
    scratch.write_rows("set/decisions.jsonl", &decisions);
    assert!(!scratch.run_ok(BUILD).stderr.contains("same prefixes"));
}
