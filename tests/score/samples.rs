//! `bugsmith score`.

use serde_json::{Value, json};

use super::{built, suffix_samples};
use crate::support::{Place, column, problem, reference};

fn pass_at_1(place: &Place) -> Vec<(String, f64)> {
    let summary = place.json("scores/summary.json");
    let groups = summary["groups"].as_array().unwrap().iter();
    groups
        .map(|group| {
            (
                group["mode"].as_str().unwrap_or_default().to_owned(),
                group["pass_at_k"]["1"].as_f64().unwrap(),
            )
        })
        .collect()
}

#[test]
fn reference_suffixes_pass_after_clean_prefixes_and_fail_after_buggy_ones() {
    let place = built();
    place.ok("build fixeval --sample --out pairs");
    for set in ["set", "pairs"] {
        place.write_rows("samples.jsonl", &suffix_samples(&place, set));
        place.ok(&format!(
            "score samples.jsonl --dataset {set} --out scores --timeout 0.3"
        ));
        assert_eq!(
            pass_at_1(&place),
            [("buggy".into(), 0.0), ("clean".into(), 1.0)]
        );
        assert!(place.json("scores/summary.json").get("pass_at_k").is_none());
    }
}

#[test]
fn every_function_case_gets_its_verdict_in_input_order() {
    let (place, cases) = (
        Place::new(),
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases"),
    );
    let mut command = place.command("score -k 1 --out scores --jobs 8 --dataset");
    command.args([
        format!("{cases}/function_problems.jsonl"),
        format!("{cases}/function_samples.jsonl"),
    ]);
    crate::support::Run::of(&mut command).expect(0, "26 samples");
    let results = place.rows("scores/results.jsonl");
    assert_eq!(column(&results, "verdict"), column(&results, "expect"));
    assert!(
        results
            .iter()
            .all(|row| row["passed"] == (row["expect"] == "pass"))
    );
}

#[test]
fn the_macro_average_weighs_problems_and_the_micro_instances() {
    let place = built();
    let rows = place.rows("set/instances.jsonl");
    // The paper's form: whole programs under `completion`, and no mode. Two of T/sum's four, and one of T/loop's three.
    let sample = |row: usize, body: &str| json!({"instance_id": rows[row]["instance_id"], "completion": format!("{}\n{body}", rows[row]["clean_prompt"].as_str().unwrap())});
    let samples = [
        sample(0, "    return 8"),
        sample(0, "    return 1"),
        sample(1, "    return 1"),
        sample(1, "    return 1"),
        sample(6, "    return 0"),
        sample(6, "    return 0"),
    ];
    place.write_rows("samples.jsonl", &samples);
    let run = place.run("score samples.jsonl --dataset set/instances.jsonl -k 1,2,3 --out scores");
    run.expect(0, "4 instances have no samples").expect(
        0,
        "there is no pass@3, since 3 instances have fewer than 3 samples",
    );
    let summary = place.json("scores/summary.json");
    assert_eq!(
        (&summary["mode"], &summary["pass_at_k"]),
        (&json!("clean"), &json!({"1": 0.625, "2": 0.75}))
    );
    assert_eq!(
        (
            &summary["pass_at_k_micro"]["1"],
            &summary["pass_at_k_interval"]["1"]
        ),
        (&json!(0.5), &json!([0.25, 1.0]))
    );
}

#[test]
fn a_samples_own_fields_survive_and_a_bad_line_is_named() {
    let place = built();
    let score = |lines: &str, dataset: &str| {
        place.write("samples.jsonl", lines);
        place.run(&format!(
            "score samples.jsonl --dataset {dataset} --out scores"
        ))
    };
    let good = r#"{"task_id": "T/sum", "passed": false, "solution": "f = lambda n: 8", "seed": 123456789012345678901234567890}"#;
    score(good, "problems.jsonl").expect(0, "100.0%");
    let expected = good
        .replace("false", "true")
        .replace('}', ", \"verdict\": \"pass\"}\n");
    assert_eq!(place.read("scores/results.jsonl"), expected);
    for (line, message) in [
        (
            r#"{"task_id": "T/none", "completion": ""}"#,
            "line 2: unknown task_id \"T/none\"",
        ),
        (
            r#"{"instance_id": "buggyT/sum/9", "completion": ""}"#,
            "line 2: unknown instance_id",
        ),
        (
            r#"{"instance_id": "buggyT/sum/0", "completion": "\n    return 8"}"#,
            "line 2: has no `mode`",
        ),
        (
            r#"{"instance_id": "buggyT/sum/0", "mode": "clean", "solution": "", "prefix_hash": "0"}"#,
            "line 2: was sampled from another prefix",
        ),
        (
            r#"{"task_id": "T/sum", "mode": "buggy", "completion": ""}"#,
            "line 2: has a mode, but no `instance_id`",
        ),
        (
            r#"{"task_id": "T/sum"}"#,
            "line 2: has neither a `completion`",
        ),
    ] {
        score(&format!("{good}\n{line}"), "set").expect(2, message);
        assert_eq!(place.read("scores/results.jsonl"), expected);
    }
}

#[test]
fn plain_problems_of_every_format_are_judged_by_all_their_tests() {
    let place = Place::new();
    let mut plus = problem("T/0", "    return n + 1\n", "candidate(1) == 2");
    (plus["base_input"], plus["plus_input"]) = (json!([[1]]), json!([[-5]]));
    let mbpp = json!({"task_id": 7, "text": "Add one.", "code": "def f(n): return n + 1", "test_list": ["assert f(-5) == -4"]});
    for (row, id) in [
        (plus, json!("T/0")),
        (mbpp.clone(), json!("Mbpp/7")),
        (mbpp, json!(7)),
    ] {
        place.write_rows("problems.jsonl", &[row]);
        let sample =
            |value| json!({"task_id": id, "solution": format!("def f(n): return {value}")});
        place.write_rows("samples.jsonl", &["1 + n", "abs(n) + 1"].map(sample));
        place.ok("score samples.jsonl --dataset problems.jsonl --out scores");
        assert_eq!(
            column(&place.rows("scores/results.jsonl"), "verdict"),
            ["pass", "fail"]
        );
    }
}

#[test]
fn copied_samples_an_edited_set_and_a_lone_shard_do_not_pass_unnoticed() {
    let place = built();
    let sample = json!({"instance_id": "buggyT/sum/0", "mode": "clean", "completion": "", "index": 0, "seed": 7});
    place.write_rows("samples.jsonl", &[sample.clone(), sample]);
    place.write(
        "set/instances.jsonl",
        place.read("set/instances.jsonl").replace("== 8", "== 9"),
    );
    let run = place.run("score samples.jsonl --dataset set --out scores");
    run.expect(0, "1 sample has an earlier one's")
        .expect(0, "set has changed since it was built: instances.jsonl");
    place.ok("score samples.jsonl --dataset set --shard 0/2 --out part");
    place
        .run("report part --out report")
        .expect(2, "`bugsmith merge`");
}

#[test]
fn fences_overruled_flags_and_moved_ids_are_warned_of() {
    let place = built();
    let sample = json!({"instance_id": "buggyT/sum/0", "mode": "clean", "completion": "\n```python\n    return 8\n```"});
    place.write_rows("samples.jsonl", &[sample]);
    let score = "score samples.jsonl --dataset set --out scores --mode buggy";
    let run = place
        .run(score)
        .expect(0, "1 sample has a Markdown code fence")
        .expect(0, "another mode than --mode");
    assert!(!run.stderr.contains("prefix_hash"));
    let key = &place.rows("set/evidence.jsonl")[0]["key"];
    place.write_rows(
        "set/decisions.jsonl",
        &[json!({"key": key, "decision": "exclude"})],
    );
    place.ok("build humaneval --input problems.jsonl --out set");
    place
        .run(score)
        .expect(0, "decisions have moved this data set's ids");
}

#[test]
#[ignore = "needs the reference data"]
fn recorded_verdicts_agree_and_references_score_as_they_must() {
    let (place, humaneval) = (Place::new(), reference("humaneval/HumanEval.jsonl.gz"));
    let disagreements = |name: &str, field: &str| {
        let path = reference(&format!("problems/samples/{name}.results.jsonl.gz"));
        place.ok(&format!("score {path} --dataset {humaneval} --out scores"));
        let recorded = bugsmith_records::RecordReader::open(path.as_ref())
            .unwrap()
            .map(|record| record.unwrap().parse::<Value>().unwrap());
        let rows: Vec<_> = recorded.zip(place.rows("scores/results.jsonl")).collect();
        (
            rows.len(),
            rows.iter()
                .filter(|(theirs, ours)| theirs[field] != ours["passed"])
                .map(|(row, _)| row["task_id"].clone())
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(disagreements("text-davinci-002", "passed"), (492, vec![]));
    // That one is recorded as solved, but uses `math` without importing it.
    assert_eq!(
        disagreements("gpt-4", "is_solved"),
        (164, vec![json!("HumanEval/133")])
    );

    place.ok(&format!(
        "build humaneval --input {humaneval} --recipe published --out set"
    ));
    place.write_rows("samples.jsonl", &suffix_samples(&place, "set"));
    place.ok(&format!(
        "score samples.jsonl --dataset {} --out scores --timeout 1",
        reference("humaneval/humaneval_large_instances.jsonl.gz")
    ));
    assert_eq!(
        pass_at_1(&place),
        [("buggy".into(), 0.0), ("clean".into(), 1.0)]
    );
}
