//! Parquet files as input.

use std::fs;

use bugsmith_files::sha256;
use serde_json::json;

use crate::support::{CASES, Exit, Scratch, reference_file};

/// Saves the JSON Lines of the first argument as the second, with the third as its compression.
const TO_PARQUET: &str = "\
    import sys, pandas; \
    table = pandas.read_json(sys.argv[1], lines=True, dtype=False); \
    table.to_parquet(sys.argv[2], compression=sys.argv[3], row_group_size=40)";

fn save_as_parquet(scratch: &Scratch, from: &str, to: &str, compression: &str) {
    scratch.run_program_ok("python3", &["-c", TO_PARQUET, from, to, compression]);
}

#[test]
fn an_exported_table_is_a_data_set_and_a_damaged_one_is_refused() {
    let scratch = Scratch::with_mutants();
    scratch.run_ok("export set --out set.parquet");
    let sample = json!({"instance_id": "buggyT/sum/122a11cb-619b745bbc93", "mode": "clean", "completion": "\n    return total"});
    scratch.write_rows("samples.jsonl", &[sample]);

    scratch.run_ok("diff set set.parquet");
    scratch
        .run("score samples.jsonl --dataset set.parquet -k 1 --out scores")
        .expect(Exit::Done, "100.0%");
    let bytes = fs::read(scratch.path("set.parquet")).unwrap();
    assert_eq!(
        scratch.json("scores/manifest.json")["inputs"][0]["sha256"],
        sha256(&bytes)
    );

    scratch.write("cut.parquet", &bytes[..bytes.len() / 2]);
    scratch
        .run("verify cut.parquet")
        .expect(Exit::BadInput, "cut.parquet: cannot be read as Parquet");
}

#[test]
fn text_in_a_binary_column_is_text() {
    let scratch = Scratch::new();
    scratch.copy_case("files/samples_as_binary.parquet");
    scratch.run_ok(&format!(
        "build humaneval --input {CASES}/../../examples/tutorial/problems.jsonl --recipe published --out set"
    ));

    scratch.run_ok("score samples_as_binary.parquet --dataset set -k 1 --out scores");

    let result = &scratch.rows("scores/results.jsonl")[0];
    assert_eq!(result["completion"], "\n    return total - discount");
    assert_eq!(result["passed"], true);
}

#[test]
#[ignore = "needs pandas and pyarrow"]
fn decisions_that_went_through_a_data_frame_are_applied() {
    let scratch = Scratch::with_mutants();
    let kept = scratch.rows("set/evidence.jsonl");
    let decisions = [
        json!({"key": kept[0]["key"], "decision": "Exclude"}),
        json!({"key": kept[6]["key"], "decision": "exclude"}),
        json!({"key": kept[6]["key"], "decision": "exclude", "undone": true}),
        json!({"key": kept[3]["key"]}),
    ];
    scratch.write_rows("table.jsonl", &decisions);
    save_as_parquet(&scratch, "table.jsonl", "table.parquet", "snappy");
    let build = "build humaneval --input problems.jsonl --decisions table.parquet --out other";

    scratch
        .run(build)
        .expect(Exit::Done, "decisions: 1 excluded\n");

    scratch.replace_in("table.jsonl", "Exclude", "maybe");
    save_as_parquet(&scratch, "table.jsonl", "table.parquet", "snappy");
    scratch
        .run(build)
        .expect(Exit::BadInput, "unknown variant `maybe`");
}

#[test]
#[ignore = "needs the reference data, pandas and pyarrow"]
fn problems_and_samples_give_what_their_json_lines_give() {
    let scratch = Scratch::new();
    let samples = reference_file("problems/samples/gpt-4.results.jsonl.gz");
    let humaneval = reference_file("humaneval/HumanEval.jsonl.gz");
    let mbpp = reference_file("problems/mbpp/mbpp.jsonl.gz");
    save_as_parquet(&scratch, &samples, "samples.parquet", "zstd");
    save_as_parquet(&scratch, &humaneval, "humaneval.parquet", "snappy");
    save_as_parquet(&scratch, &mbpp, "mbpp.parquet", "gzip");

    scratch
        .run("build humaneval --input humaneval.parquet --recipe published --out set")
        .expect(Exit::Done, "matches the published file");

    scratch.run_ok("score samples.parquet --dataset humaneval.parquet -k 1 --out ours");
    scratch.run_ok(&format!(
        "score {samples} --dataset {humaneval} -k 1 --out theirs"
    ));
    assert_eq!(
        scratch.read("ours/scores.jsonl"),
        scratch.read("theirs/scores.jsonl")
    );

    // MBPP has lists in its rows, and whole numbers for ids.
    let solution = "def similar_elements(a, b): return tuple(set(a) & set(b))";
    scratch.write_rows("one.jsonl", &[json!({"task_id": 2, "solution": solution})]);
    scratch
        .run("score one.jsonl --dataset mbpp.parquet -k 1 --out one")
        .expect(Exit::Done, "100.0%");
}
