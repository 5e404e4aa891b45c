//! How sure a report says its figures are.

use serde_json::{Value, json};

use crate::support::{Scratch, problem};

const PROBLEMS: usize = 12;

/// Each problem has one instance, with a flipped `+`. Only the last has a flipped `*` instead.
fn with_problems() -> Scratch {
    let mut problems = Vec::new();
    for index in 0..PROBLEMS {
        let operator = if index + 1 < PROBLEMS { '+' } else { '*' };
        let solution = format!("    n = n {operator} 2\n    return n\n");
        problems.push(problem(
            &format!("T/{index}"),
            &solution,
            "candidate(2) == 4",
        ));
    }
    let scratch = Scratch::of_problems(&problems);
    scratch.run_ok("build humaneval --input problems.jsonl --out set");
    scratch
}

/// `results` has a character for each instance: `+` passes, `-` fails, and a space has no sample.
fn samples(scratch: &Scratch, model: &str, mode: &str, results: &str) -> Vec<Value> {
    let mut samples = Vec::new();
    for (row, result) in scratch
        .rows("set/instances.jsonl")
        .iter()
        .zip(results.chars())
    {
        let answer = if result == '+' { 4 } else { 0 };
        if result != ' ' {
            samples.push(json!({
                "instance_id": row["instance_id"],
                "model": model,
                "mode": mode,
                "solution": format!("def f(n):\n    return {answer}\n"),
            }));
        }
    }
    samples
}

/// The cells of each row of a section's first table, below its header.
fn table_of_report(scratch: &Scratch, samples: &[Value], section: &str) -> Vec<Vec<String>> {
    scratch.write_rows("samples.jsonl", samples);
    scratch.run_ok("score samples.jsonl --dataset set -k 1 --out scores");
    scratch.run_ok("report scores --out report");

    let markdown = scratch.read("report/report.md");
    let (_, text) = markdown.split_once(section).unwrap();
    let lines = text.lines().skip_while(|line| !line.starts_with('|'));
    let mut rows = Vec::new();
    for line in lines.take_while(|line| line.starts_with('|')).skip(2) {
        let cells = line.trim_matches('|').split('|');
        rows.push(cells.map(|cell| cell.trim().to_owned()).collect());
    }
    rows
}

/// The ends of the interval in a cell.
fn interval(cell: &str) -> (f64, f64) {
    let (_, ends) = cell.trim_end_matches(')').split_once('(').unwrap();
    let (low, high) = ends.split_once(" to ").unwrap();
    (low.parse().unwrap(), high.parse().unwrap())
}

#[test]
fn models_are_compared_on_the_instances_that_both_have() {
    let scratch = with_problems();
    // Over all its own instances, `a` would lead by less from clean prefixes, and trail from buggy.
    let all = [
        samples(&scratch, "a", "clean", "++++++++----"),
        samples(&scratch, "b", "clean", "--------    "),
        samples(&scratch, "a", "buggy", "+-+-+-+-----"),
        samples(&scratch, "b", "buggy", "-+-+-+-+    "),
    ];

    let rows = table_of_report(&scratch, &all.concat(), "### Models against each other");

    let [row] = &rows[..] else {
        panic!("{rows:?}");
    };
    assert_eq!(row[..4], ["a − b", "", "1", "8"]);
    assert!(row[4].starts_with("100.0 (") && row[5].starts_with("0.0 ("));
    let (clean_low, _) = interval(&row[4]);
    assert!(0.0 < clean_low && clean_low < 100.0, "{row:?}");
    let (buggy_low, buggy_high) = interval(&row[5]);
    assert!(buggy_low < -30.0 && buggy_high > 30.0, "{row:?}");
}

#[test]
fn a_bar_from_one_instance_does_not_head_the_list_of_harm() {
    let scratch = with_problems();
    let all = [
        samples(&scratch, "a", "clean", "++++++++++++"),
        samples(&scratch, "a", "buggy", "++----------"),
    ];

    let rows = table_of_report(&scratch, &all.concat(), "### By operator");

    assert_eq!(rows[0][..3], ["+ → -", "11", "11"]);
    assert!(rows[0][5].starts_with("-81.8 (") && interval(&rows[0][5]).1 < 0.0);
    assert_eq!(rows[1][1..3], ["1", "1"]);
    assert!(rows[1][5].starts_with("-100.0 (") && interval(&rows[1][5]).1 > 0.0);
}

#[test]
fn a_report_says_how_strong_the_tests_are_as_score_does() {
    let scratch = Scratch::with_pairs();
    scratch.write_rows("samples.jsonl", &samples(&scratch, "a", "clean", "-"));
    let scored = scratch.run_ok("score samples.jsonl --dataset set -k 1 --out scores");

    let reported = scratch.run_ok("report scores --out report");

    let mut lines = scored.stdout.lines();
    let strength = lines.find(|line| line.starts_with("Programs that the judge rejected"));
    let strength = strength.unwrap();
    assert!(reported.stdout.contains(strength));
    for file in ["report/index.html", "report/report.md"] {
        assert!(scratch.read(file).contains(strength), "{file}");
    }
}
