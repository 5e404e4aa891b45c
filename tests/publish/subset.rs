//! `bugsmith subset`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::with_plus_set;
use crate::support::review_server::ReviewServer;
use crate::support::{Exit, Scratch, column, count_distinct};

fn evidence_of(scratch: &Scratch, options: &str) -> Vec<Value> {
    scratch.run_ok(&format!("subset set --out part {options}"));
    scratch.rows("part/evidence.jsonl")
}

fn problems_in(scratch: &Scratch, folder: &str) -> BTreeSet<String> {
    let rows = scratch.rows(&format!("{folder}/instances.jsonl"));
    column(&rows, "task_id")
        .into_iter()
        .map(String::from)
        .collect()
}

#[test]
fn a_subset_of_pairs_is_a_whole_data_set_that_names_its_parent() {
    let scratch = Scratch::with_pairs();

    scratch
        .run("subset set --size 2 --seed 3 --out part")
        .expect(Exit::Done, "2 instances");

    for file in ["instances", "evidence", "tests", "problems"] {
        let whole = scratch.read(&format!("set/{file}.jsonl"));
        for line in scratch.read(&format!("part/{file}.jsonl")).lines() {
            assert!(whole.contains(line), "{line}");
        }
    }
    let tests = scratch.rows("part/tests.jsonl");
    assert_eq!(
        count_distinct(&tests, "task_id"),
        problems_in(&scratch, "part").len()
    );
    let subset = &scratch.json("part/manifest.json")["subset"];
    assert_eq!(
        subset["parent"]["manifest"],
        scratch.json("set/manifest.json")
    );
    assert_eq!(
        (&subset["options"]["size"], &subset["options"]["seed"]),
        (&json!(2), &json!(3))
    );
    let card = scratch.read("part/README.md");
    assert!(card.contains("| Instances | 2 |") && card.contains("subset --size 2 --seed 3`"));

    scratch.run_ok("verify part");
    scratch
        .run("diff set part")
        .expect(Exit::Findings, "removed");
    scratch
        .run("export part --out part.csv")
        .expect(Exit::Done, "2 rows");
    scratch
        .run("subset part --size 1 --out smaller")
        .expect(Exit::Done, "1 instance ");
    let server = ReviewServer::start_on(&scratch, "part", "one");
    assert_eq!(server.keys("").len(), 2);
    assert!(server.page("/").contains("subset of set"));

    let row = &scratch.rows("part/evidence.jsonl")[1];
    let sample =
        json!({"instance_id": row["instance_id"], "mode": "clean", "completion": row["suffix"]});
    scratch.write_rows("samples.jsonl", &[sample]);
    scratch
        .run("score samples.jsonl --dataset part -k 1 --out scores")
        .expect(Exit::Done, "100.0%");
}

#[test]
fn a_draw_is_seeded_and_can_be_spread_over_families_and_problems() {
    let scratch = with_plus_set();
    let all = scratch.rows("set/evidence.jsonl");
    let family_of = |row: &Value| row["change"]["family"].to_string();
    let families: BTreeSet<String> = all.iter().map(family_of).collect();

    let ten = evidence_of(&scratch, "--size 10");
    assert_eq!(ten, evidence_of(&scratch, "--size 10"));
    assert_ne!(ten, evidence_of(&scratch, "--size 10 --seed 1"));
    let twenty = evidence_of(&scratch, "--size 20");
    assert!(ten.iter().all(|row| twenty.contains(row)));

    let size = 2 * families.len();
    let balanced = evidence_of(&scratch, &format!("--size {size} --balance family"));
    assert_eq!(count_distinct(&balanced, "task_id"), 8);
    for family in &families {
        let count = |rows: &[Value]| rows.iter().filter(|row| family_of(row) == *family).count();
        // A family that has too few gives all that it has.
        assert!(count(&balanced) >= count(&all).min(2), "{family}");
    }
    assert_eq!(balanced.len(), size);

    scratch
        .run("subset set --size 9999 --balance family --out part")
        .expect(Exit::Done, "fewer than the size of 9,999");
    assert_eq!(scratch.rows("part/evidence.jsonl"), all);
}

#[test]
fn each_filter_keeps_exactly_its_rows() {
    let scratch = with_plus_set();
    let all = scratch.rows("set/evidence.jsonl");

    for (options, field, value) in [
        ("--alive", "dead_prefix", json!(false)),
        ("--verdict fail,crash", "verdict", json!("fail")),
        ("--min-tests 2", "task_id", json!("P/7")),
    ] {
        let mut expected = all.clone();
        expected.retain(|row| row[field] == value);
        assert_eq!(evidence_of(&scratch, options), expected, "{options}");
    }
    scratch
        .run("subset set --verdict crash --out part")
        .expect(Exit::BadInput, "no instance that passes");
}

#[test]
fn a_split_parts_neither_a_problem_nor_twins() {
    let scratch = with_plus_set();
    let total = scratch.rows("set/instances.jsonl").len();

    let mut test_sets = BTreeSet::new();
    for seed in 0..6 {
        scratch.run_ok(&format!(
            "subset set --split train=0.5,test=0.5 --seed {seed} --out split"
        ));
        let train = problems_in(&scratch, "split/train");
        let test = problems_in(&scratch, "split/test");
        assert!(train.is_disjoint(&test) && train.len().abs_diff(4) <= 1);
        assert_eq!(train.contains("P/0"), train.contains("P/1"));
        let sizes = ["train", "test"]
            .map(|part| scratch.rows(&format!("split/{part}/instances.jsonl")).len());
        assert_eq!(sizes[0] + sizes[1], total);
        test_sets.insert(test);
    }
    assert!(test_sets.len() > 1);

    scratch
        .run("subset set --split a=0.98,b=0.01,c=0.01 --out thin")
        .expect(Exit::Done, "since a problem is never divided");
    assert!(!problems_in(&scratch, "thin/c").is_empty());
}

#[test]
fn a_killed_split_leaves_no_part_of_the_earlier_one_beside_its_own() {
    const SPLIT: &str = "subset set --split a=0.25,b=0.25,c=0.25,d=0.25 --out split";
    let scratch = with_plus_set();
    scratch.run_ok(SPLIT);
    let is_of_seed = |part: &str, seed: u32| {
        let manifest =
            std::fs::read_to_string(scratch.path(&format!("split/{part}/manifest.json")));
        let manifest: Value =
            serde_json::from_str(&manifest.unwrap_or_default()).unwrap_or_default();
        manifest["subset"]["options"]["seed"] == seed
    };
    assert!(is_of_seed("d", 0));

    let mut second = scratch
        .bugsmith(&format!("{SPLIT} --seed 1"))
        .spawn()
        .unwrap();
    // The parts follow each other within milliseconds, so this must not sleep.
    while !is_of_seed("a", 1) && second.try_wait().unwrap().is_none() {}
    second.kill().unwrap();
    second.wait().unwrap();

    for part in ["a", "b", "c", "d"] {
        assert!(!is_of_seed(part, 0), "{part}");
    }
    scratch.run_ok(&format!("{SPLIT} --seed 1"));
    assert!(is_of_seed("d", 1));
}

#[test]
fn what_would_lose_or_mix_data_is_refused() {
    let scratch = Scratch::with_mutants();
    scratch.run_ok("build fixeval --sample --out pairs");
    scratch.run_ok("build humaneval --input problems.jsonl --out other");
    scratch.run_ok("subset pairs --split a=0.5,b=0.5 --out split");
    let before = scratch.files("other");
    scratch
        .run("verify split")
        .expect(Exit::BadInput, "name one of its folders, such as a");

    for (arguments, message) in [
        ("set --out set", "is the data set to draw from"),
        ("set --out other", "is no subset"),
        ("pairs --split a=0.5,b=0.5 --out other", "holds one output"),
        (
            "pairs --split a=0.5,c=0.5 --out split",
            "is a part of another split",
        ),
        (
            "set --split a=0.5,b=0.5 --out new",
            "1 statement is too few for 2 parts",
        ),
        ("set --split a=80,b=20 --out new", "must add up to 1"),
        ("set --split a=0.5,a=0.5 --out new", "two parts called a"),
        ("set --split ../a=0.5,b=0.5 --out new", "cannot name a part"),
        ("set --split a=nan,b=1 --out new", "must be above 0"),
        ("set --alive --out new", "--probe-prefixes"),
        ("set/instances.jsonl --out new", "is a bare file"),
    ] {
        scratch
            .run(&format!("subset {arguments}"))
            .expect(Exit::BadInput, message);
    }
    scratch.replace_in("set/instances.jsonl", "Do it", "Do that");
    scratch
        .run("subset set --out new")
        .expect(Exit::BadInput, "has changed since it was built");

    assert_eq!(scratch.files("other"), before);
    assert!(!scratch.path("new").exists());
}
