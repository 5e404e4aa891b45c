//! A sample meets its own row or none, whatever has changed between two builds.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{sample_of_first_instance, suffix_samples};
use crate::support::{Exit, Scratch, column, count_distinct};

const BUILD: &str = "build humaneval --input problems.jsonl";
const SCORE: &str = "score samples.jsonl --dataset set -k 1 --timeout 0.3 --out scores";

fn exclude_first_bug(scratch: &Scratch) {
    let key = &scratch.rows("set/evidence.jsonl")[0]["key"];
    scratch.write_rows(
        "set/decisions.jsonl",
        &[json!({"key": key, "decision": "exclude"})],
    );
}

#[test]
fn an_id_names_the_same_row_in_every_build_that_has_it() {
    let scratch = Scratch::with_problems();
    let mut rows_by_id: HashMap<String, Value> = HashMap::new();
    let mut repeats = 0;

    for options in [
        "",
        "--recipe wide",
        "--recipe plus",
        "--recipe wide --max-per-problem 3 --seed 1",
        "--recipe wide --max-per-problem 3 --seed 2",
    ] {
        scratch.run_ok(&format!("{BUILD} {options} --out set"));
        let rows = scratch.rows("set/instances.jsonl");
        assert_eq!(count_distinct(&rows, "instance_id"), rows.len());
        for row in rows {
            if let Some(earlier) = rows_by_id.insert(row["instance_id"].to_string(), row.clone()) {
                assert_eq!(earlier, row);
                repeats += 1;
            }
        }
    }
    assert!(repeats >= 7);
}

#[test]
fn other_tests_make_other_ids() {
    let scratch = Scratch::with_mutants();
    scratch.write_rows("samples.jsonl", &[sample_of_first_instance("clean", "")]);
    scratch.replace_in("problems.jsonl", "(5) == 8", "(6) == 9");
    scratch.run_ok(&format!("{BUILD} --out set"));

    scratch
        .run(SCORE)
        .expect(Exit::BadInput, "it is of a build with other rows");
}

#[test]
fn an_exclusion_moves_no_id_and_is_named_as_the_cause_of_an_unknown_one() {
    for recipe in ["paper", "published"] {
        let scratch = Scratch::with_problems();
        let build = format!("{BUILD} --recipe {recipe} --out set");
        scratch.run_ok(&build);
        let before = scratch.rows("set/instances.jsonl");
        scratch.write_rows("samples.jsonl", &suffix_samples(&scratch, "set"));
        exclude_first_bug(&scratch);

        scratch.run_ok(&build);

        let after = scratch.rows("set/instances.jsonl");
        assert!(after.len() < before.len() && before.ends_with(&after));
        scratch
            .run(SCORE)
            .expect(Exit::BadInput, "a reviewer excluded it");
        scratch
            .run(&format!("{SCORE} --skip-excluded"))
            .expect(Exit::Done, "of rows that reviewers excluded");
        let clean = &scratch.json("scores/summary.json")["groups"][1];
        assert_eq!(clean["pass_at_k"]["1"], 1.0);
        assert_eq!(clean["instances"], after.len());
    }
}

#[test]
fn shards_of_the_published_recipe_keep_the_gaps_of_its_exclusions() {
    let scratch = Scratch::with_problems();
    let build = format!("{BUILD} --recipe published");
    scratch.run_ok(&format!("{build} --out set"));
    exclude_first_bug(&scratch);
    let build = format!("{build} --decisions set/decisions.jsonl");

    scratch.run_ok(&format!("{build} --out whole"));
    scratch.run_in_shards(&build, 3);

    assert_eq!(scratch.files("merged"), scratch.files("whole"));
    let rows = scratch.rows("whole/instances.jsonl");
    assert_eq!(column(&rows, "instance_id").last(), Some(&"buggyT/loop/6"));
}

#[test]
fn an_id_of_format_1_is_called_that() {
    let scratch = Scratch::with_mutants();
    let sample = json!({"instance_id": "buggyT/sum/0", "mode": "clean", "completion": ""});
    scratch.write_rows("samples.jsonl", &[sample]);

    scratch
        .run(SCORE)
        .expect(Exit::BadInput, "it ends in an index, as in format 1");
}
