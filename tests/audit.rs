//! `verify`, `diff` and `export`.

use serde_json::{Value, json};

use crate::support::{Place, Run, column, problem, reference};

fn built() -> Place {
    let place = Place::with_problems();
    place.ok("build humaneval --input problems.jsonl --out set");
    place
}

fn json_of(run: Run) -> Value {
    serde_json::from_str(&run.stdout).unwrap()
}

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
fn diff_goes_by_content_and_names_settings_and_reasons() {
    let place = built();
    place
        .run("diff set set/instances.jsonl")
        .expect(0, "0 changed, 0 removed, 0 added, 7 the same");
    place.ok("build humaneval --input problems.jsonl --out published --recipe published");
    let run = place
        .run("diff published set")
        .expect(1, "repeated_operator: \"first\" → \"own\"");
    run.expect(
        1,
        "buggyT/sum/0: buggy_prompt\n    - total = n - 1 + 2\n    + total = n + 1 - 2",
    )
    .expect(1, "2 changed, 0 removed");

    let mut problems = place.rows("problems.jsonl");
    problems.reverse();
    place.write_rows("problems.jsonl", &problems);
    place.ok("build humaneval --input problems.jsonl --out other");
    place
        .run("diff set other")
        .expect(0, "7 the same (7 of them under another id)");
    problems[1]["test"] = json!("def check(candidate): pass");
    problems.push(problem(
        "T/new",
        "    n += 1\n    return n\n",
        "candidate(1) == 2",
    ));
    place.write_rows("problems.jsonl", &problems);
    place.ok("build humaneval --input problems.jsonl --out other");
    let difference = json_of(place.run("diff set other --json").expect(1, ""));
    assert_eq!(
        column(difference["removed"].as_array().unwrap(), "reason"),
        ["survived"; 3]
    );
    assert_eq!(
        column(difference["added"].as_array().unwrap(), "buggy_line"),
        ["n -= 1"]
    );
}

#[test]
fn contest_tests_are_compared_only_where_both_sides_have_them() {
    let place = Place::new();
    place.ok("build fixeval --sample --out pairs");
    place.write("bare.jsonl", place.read("pairs/instances.jsonl"));
    place
        .run("diff pairs bare.jsonl")
        .expect(0, "0 changed")
        .expect(0, "tests are not compared");
    place.ok("build fixeval --sample --out other");
    place.write(
        "other/tests.jsonl",
        place
            .read("other/tests.jsonl")
            .replace("\"input\": \"", "\"input\": \"0"),
    );
    assert!(
        !place
            .run("diff pairs other")
            .expect(1, ": test\n")
            .stderr
            .contains("not compared")
    );
}

#[test]
fn a_csv_cell_is_never_a_formula_and_only_an_unchanged_export_is_replaced() {
    let place = built();
    for _ in 0..2 {
        place
            .run("export set --format csv --out table/set.csv")
            .expect(0, "7 rows");
    }
    let script = "import csv; rows = list(csv.DictReader(open('table/set.csv', encoding='utf-8-sig', newline=''))); \
                  print([row['change_to'] for row in rows], rows[0]['line'], repr(rows[-1]['suffix']))";
    Run::of(place.program("python3").args(["-c", script])).expect(
        0,
        r#"["'-", "'-", "'-", "'-", '<=', '<=', "'+="] 3 '\n    return n'"#,
    );
    place
        .run("export set --format csv --out set/instances.jsonl")
        .expect(2, "is no earlier export");
    Run::of(place.program("mkfifo").arg("pipe.csv")).expect(0, "");
    place
        .run("export set --out pipe.csv")
        .expect(2, "is not a regular file");
    place
        .run("verify table/set.csv")
        .expect(2, "looks like CSV");
    let annotated = place
        .read("table/set.csv")
        .replacen("T/sum", "T/sum (look again)", 1);
    place.write("table/set.csv", &annotated);
    place
        .run("export set --out table/set.csv")
        .expect(2, "was changed since");
    assert_eq!(place.read("table/set.csv"), annotated);
}

#[test]
#[ignore = "needs pandas and pyarrow"]
fn pandas_loads_the_parquet_file() {
    let place = built();
    place.ok("build fixeval --sample --out pairs");
    let script = "import json, sys, pandas; table = pandas.read_parquet('out.parquet'); \
                  rows = [json.loads(line) for line in open(sys.argv[1] + '/instances.jsonl')]; \
                  assert table[list(rows[0])].to_dict('records') == rows; print(table.line.dtype, table.distance.isna().all())";
    for (dataset, expected) in [("set", "int64 True"), ("pairs", "int64 False")] {
        place.ok(&format!(
            "export {dataset} --format parquet --out out.parquet"
        ));
        Run::of(place.program("python3").args(["-c", script, dataset])).expect(0, expected);
    }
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
