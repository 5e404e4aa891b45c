//! `reproduce rank`.

use serde_json::{Value, json};

use crate::support::{Place, reference};

#[test]
fn rows_and_metrics_follow_the_runs() {
    let place = Place::new();
    let sample = |n: u64, body: &str, error: &str, fixed: &str| json!({"n": n, "test": format!("void test() {{ {body} }}"), "buggy": "fail", "fixed": fixed, "output": error});
    let samples = [
        sample(4, "a();", "E: one", "fail"),
        sample(5, "a();", "E: one", "fail"),
        sample(6, "b();", "E: two", "pass"),
    ];
    let run = |bug: &str, samples: &[Value]| json!({"run": "mine", "style": "ghrb", "bug_id": bug, "samples": samples});
    place.write_rows(
        "runs.jsonl",
        &[run("1", &samples), run("2", &samples[1..]), run("3", &[])],
    );
    place.write_rows(
        "reports.jsonl",
        &[1, 2, 3].map(|number| json!({"number": number, "title": "Wrong", "body": null})),
    );
    place.ok("reproduce rank runs.jsonl --reports reports.jsonl --out out");
    let rows = place.rows("out/ranking.jsonl");
    assert_eq!(
        rows.iter()
            .map(|row| json!([row["selected"], row["order"]]))
            .collect::<Value>(),
        json!([[true, [4, 6]], [false, [5, 6]], [false, []]])
    );
    let summary = &place.json("out/summary.json")["runs"][0];
    assert_eq!(
        summary["selected"],
        json!({"bugs": 1, "with_brt": 1, "acc": {"1": 0, "3": 1, "5": 1}, "wef": {"1": 1, "3": 1, "5": 1}})
    );
    assert_eq!(
        (&summary["precision"], &summary["recall"]),
        (&json!(1.0), &json!(0.5))
    );

    place.write(
        "bare.jsonl",
        place.read("runs.jsonl").replace("output", "other"),
    );
    place
        .run("reproduce rank bare.jsonl --reports reports.jsonl --out out")
        .expect(2, "line 1: a failing sample has no `output`");
    place.write("bug.md", "# Wrong");
    place
        .run("reproduce rank runs.jsonl --reports bug.md --out out")
        .expect(2, "runs.jsonl, line 2: bug.md has no report of bug \"2\"");
}

#[test]
#[ignore = "needs the reference data"]
fn selection_order_and_metrics_equal_the_authors() {
    let place = Place::new();
    let expected: Value =
        serde_json::from_slice(&std::fs::read(reference("libro/expected.json")).unwrap()).unwrap();
    // Recorded features are taken away wherever there is a text to compute them from.
    let reader =
        bugsmith_records::RecordReader::open(reference("libro/runs.jsonl.gz").as_ref()).unwrap();
    let mut runs: Vec<Value> = reader
        .map(|record| record.unwrap().parse().unwrap())
        .collect();
    let samples = runs
        .iter_mut()
        .flat_map(|run| run["samples"].as_array_mut().unwrap());
    samples
        .filter(|sample| !sample["test"].is_null())
        .for_each(|sample| sample["features"] = Value::Null);
    place.write_rows("runs.jsonl", &runs);
    place.ok(&format!(
        "reproduce rank runs.jsonl --reports {} --out out",
        reference("libro/reports.jsonl.gz")
    ));

    let mut compared = 0;
    for row in place.rows("out/ranking.jsonl") {
        let theirs =
            &expected[row["run"].as_str().unwrap()]["bugs"][row["bug_id"].as_str().unwrap()];
        let wanted = if theirs.is_null() {
            json!([false, []])
        } else {
            json!([theirs["selected"], theirs["order"]])
        };
        assert_eq!(
            json!([row["selected"], row["order"]]),
            wanted,
            "{} {}",
            row["run"],
            row["bug_id"]
        );
        compared += usize::from(!theirs.is_null());
    }
    assert_eq!(compared, 207 + 25);
    for ours in place.json("out/summary.json")["runs"].as_array().unwrap() {
        for (part, metric, n) in ["all_fib_bugs", "selected"].into_iter().flat_map(|part| {
            ["acc", "wef"]
                .into_iter()
                .flat_map(move |metric| ["1", "3", "5"].map(|n| (part, metric, n)))
        }) {
            assert_eq!(
                ours[part][metric][n],
                expected[ours["run"].as_str().unwrap()]["summary"][part][format!("{metric}@{n}")]
            );
        }
    }
}
