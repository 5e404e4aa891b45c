//! `bugsmith reproduce rank`.

use serde_json::{Value, json};

use crate::support::{Exit, Scratch, reference_file, reference_rows};

/// A test that fails on the buggy version with `error`, and has the outcome `fixed` on the other.
fn failing_sample(n: u64, body: &str, error: &str, fixed: &str) -> Value {
    json!({
        "n": n,
        "test": format!("void test() {{ {body} }}"),
        "buggy": "fail",
        "fixed": fixed,
        "output": error,
    })
}

fn run_row(bug_id: &str, samples: &[Value]) -> Value {
    json!({"run": "mine", "style": "ghrb", "bug_id": bug_id, "samples": samples})
}

/// A folder with `runs.jsonl` and `reports.jsonl` for three bugs.
///
/// Two samples fail alike for the first bug, no two for the second, and the third has no samples.
fn with_three_bugs() -> Scratch {
    let samples = [
        failing_sample(4, "a();", "E: one", "fail"),
        failing_sample(5, "a();", "E: one", "fail"),
        failing_sample(6, "b();", "E: two", "pass"),
    ];
    let runs = [
        run_row("1", &samples),
        run_row("2", &samples[1..]),
        run_row("3", &[]),
    ];
    let reports = [1, 2, 3].map(|number| json!({"number": number, "title": "Wrong", "body": null}));

    let scratch = Scratch::new();
    scratch.write_rows("runs.jsonl", &runs);
    scratch.write_rows("reports.jsonl", &reports);
    scratch
}

/// Whether a bug is selected, and the order of its samples.
fn selection_and_order(bug: &Value) -> Value {
    json!([bug["selected"], bug["order"]])
}

#[test]
fn rows_and_metrics_follow_the_runs() {
    let scratch = with_three_bugs();

    scratch.run_ok("reproduce rank runs.jsonl --reports reports.jsonl --out out");

    let rows = scratch.rows("out/ranking.jsonl");
    let rankings: Value = rows.iter().map(selection_and_order).collect();
    assert_eq!(
        rankings,
        json!([[true, [4, 6]], [false, [5, 6]], [false, []]])
    );

    let summary = &scratch.json("out/summary.json")["runs"][0];
    let selected = json!({
        "bugs": 1,
        "with_brt": 1,
        "acc": {"1": 0, "3": 1, "5": 1},
        "wef": {"1": 1, "3": 1, "5": 1},
    });
    assert_eq!(summary["selected"], selected);
    assert_eq!(summary["precision"], json!(1.0));
    assert_eq!(summary["recall"], json!(0.5));
}

#[test]
fn a_missing_output_or_report_is_named() {
    let scratch = with_three_bugs();

    let without_outputs = scratch.read("runs.jsonl").replace("output", "other");
    scratch.write("bare.jsonl", without_outputs);
    scratch
        .run("reproduce rank bare.jsonl --reports reports.jsonl --out out")
        .expect(Exit::BadInput, "line 1: a failing sample has no `output`");

    scratch.write("bug.md", "# Wrong");
    let complaint = "runs.jsonl, line 2: bug.md has no report of bug \"2\"";
    scratch
        .run("reproduce rank runs.jsonl --reports bug.md --out out")
        .expect(Exit::BadInput, complaint);
}

#[test]
#[ignore = "needs the reference data"]
fn selection_order_and_metrics_equal_the_authors() {
    let scratch = Scratch::new();
    scratch.write_rows("runs.jsonl", &recorded_runs_without_features());
    let reports = reference_file("libro/reports.jsonl.gz");

    scratch.run_ok(&format!(
        "reproduce rank runs.jsonl --reports {reports} --out out"
    ));

    let expected = scratch.json(&reference_file("libro/expected.json"));
    assert_same_rankings(&scratch.rows("out/ranking.jsonl"), &expected);
    for ours in scratch.json("out/summary.json")["runs"].as_array().unwrap() {
        let run = ours["run"].as_str().unwrap();
        assert_same_metrics(ours, &expected[run]["summary"]);
    }
}

/// The recorded runs, without the features of any sample that has a text to compute them from.
fn recorded_runs_without_features() -> Vec<Value> {
    let mut runs = reference_rows("libro/runs.jsonl.gz");
    for run in &mut runs {
        for sample in run["samples"].as_array_mut().unwrap() {
            if !sample["test"].is_null() {
                sample["features"] = Value::Null;
            }
        }
    }
    runs
}

fn assert_same_rankings(rows: &[Value], expected: &Value) {
    let mut ranked_by_the_authors = 0;
    for row in rows {
        let run = row["run"].as_str().unwrap();
        let bug_id = row["bug_id"].as_str().unwrap();
        let theirs = &expected[run]["bugs"][bug_id];

        let ours = selection_and_order(row);
        if theirs.is_null() {
            assert_eq!(ours, json!([false, []]), "{run} {bug_id}");
        } else {
            assert_eq!(ours, selection_and_order(theirs), "{run} {bug_id}");
            ranked_by_the_authors += 1;
        }
    }
    assert_eq!(ranked_by_the_authors, 207 + 25);
}

fn assert_same_metrics(ours: &Value, theirs: &Value) {
    for part in ["all_fib_bugs", "selected"] {
        for metric in ["acc", "wef"] {
            for n in ["1", "3", "5"] {
                assert_eq!(ours[part][metric][n], theirs[part][format!("{metric}@{n}")]);
            }
        }
    }
}
