//! `bugsmith verify`.

use serde_json::json;

use super::{built, json_of};
use crate::support::{Place, column, reference};

#[test]
fn both_kinds_of_set_verify_as_folders_and_as_bare_files() {
    let place = built();
    place.ok("build fixeval --sample --out pairs");
    for dataset in [
        "set",
        "set/instances.jsonl",
        "pairs",
        "pairs/instances.jsonl",
    ] {
        place
            .run(&format!("verify {dataset} --timeout 0.2"))
            .expect(0, "0  buggy prefixes that pass");
    }
    place.write("alone.jsonl", place.read("pairs/instances.jsonl"));
    place
        .run("verify alone.jsonl")
        .expect(2, "use the data set's whole folder");
}

#[test]
fn verify_finds_each_kind_of_fault() {
    let place = built();
    let mut rows = place.rows("set/instances.jsonl");
    rows.truncate(6);
    rows[0]["buggy_prompt"] = rows[0]["clean_prompt"].clone();
    rows[1]["test"] = json!("def check(candidate): assert False");
    rows[2]["clean_prompt"] = json!("something else");
    rows[4]["instance_id"] = rows[3]["instance_id"].clone();
    rows.push(rows[5].clone());
    rows[6]["instance_id"] = json!("new");
    place.write_rows("bare.jsonl", &rows);
    let report = json_of(place.run("verify bare.jsonl --json").expect(1, ""));
    let checks = column(report["findings"].as_array().unwrap(), "check");
    assert_eq!(
        checks,
        [
            "buggy_passes",
            "clean_fails",
            "no_suffix",
            "repeated_id",
            "repeated_row"
        ]
    );

    place.write(
        "set/evidence.jsonl",
        &place.read("set/evidence.jsonl")[..900],
    );
    place
        .run("verify set")
        .expect(1, "evidence.jsonl has SHA-256")
        .expect(1, "were not checked");
}

#[test]
#[ignore = "needs the reference data"]
fn the_published_file_has_29_repeats_and_differs_from_the_paper_recipe_in_them() {
    let (place, published) = (
        Place::new(),
        reference("humaneval/humaneval_large_instances.jsonl.gz"),
    );
    let report = json_of(
        place
            .run(&format!("verify {published} --json --timeout 1"))
            .expect(1, ""),
    );
    assert_eq!(
        column(report["findings"].as_array().unwrap(), "check"),
        ["repeated_row"; 29]
    );
    place.ok(&format!(
        "build humaneval --input {} --out set",
        reference("humaneval/HumanEval.jsonl.gz")
    ));
    place
        .run(&format!("diff {published} set"))
        .expect(1, "29 changed, 0 removed, 0 added, 1,867 the same");
}
