//! `edit_precision` and `bug_recall`.

use serde_json::json;

use super::{BUGGY, BUILD, grades, id_of, score, with_both_mended, with_set};
use crate::support::{Exit, Scratch, column, problem};

const REWRITE: &str =
    "def count_passes(marks, needed):\n    return sum(m >= needed for m in marks)";

#[test]
fn the_manuals_worked_example_holds() {
    let scratch = with_set();
    let one_mended = BUGGY.replace("-=", "+=");
    let mended = with_both_mended(BUGGY);
    let repairs = [
        mended.clone(),
        format!(
            "# Mended.\n{}",
            mended.replace("    ", "\t").replace("\"\"\"", "'''")
        ),
        one_mended.replace("if mark", "if not mark"),
        one_mended.clone(),
        one_mended.replace("count = 0", "count = 1"),
        mended
            .replace("count ", "total ")
            .replace("return count", "return total"),
        REWRITE.to_owned(),
        BUGGY.to_owned(),
    ];

    let results = score(&scratch, &id_of(&scratch, BUGGY), "solution", &repairs);

    let manual = include_str!("../../docs/repair.md");
    let rows = manual
        .lines()
        .skip_while(|line| !line.starts_with("| Repair |"))
        .skip(2);
    let mut in_manual = Vec::new();
    for (row, result) in rows.take_while(|line| line.starts_with('|')).zip(&results) {
        let cells = Vec::from_iter(row.split('|').map(|cell| cell.trim_matches([' ', '`'])));
        let [edits, needed] = [cells[3], cells[4]].map(|cell| cell.parse::<f64>().unwrap());
        assert_eq!(result["edit_precision"], needed / edits.max(1.0), "{row}");
        in_manual.push(format!("{} {} {}", cells[2], cells[5], cells[6]));
    }
    assert_eq!(grades(&results), in_manual);
    assert_eq!(results[3]["bugs_mended"], json!([false, true]));
    let is_on_faulty_line = results
        .iter()
        .map(|it| it["first_edit_on_faulty_line"] == true);
    assert_eq!(
        Vec::from_iter(is_on_faulty_line),
        [true, true, true, true, false, true, false, false]
    );

    let summary = scratch.json("scores/summary.json");
    assert_eq!(summary["groups"][0]["bug_recall"], 0.75);
    let precision: f64 = results
        .iter()
        .map(|it| it["edit_precision"].as_f64().unwrap())
        .sum();
    assert_eq!(summary["groups"][0]["edit_precision"], precision / 8.0);
}

#[test]
fn a_bug_may_be_mended_in_any_way_and_anywhere() {
    let scratch = with_set();
    let repairs = [
        // On its line, but not as the true fix does it.
        BUGGY.replace("-= 1", "-= -1"),
        // On another line.
        BUGGY.replace("return count", "return -count"),
        // With a new name that the other bug's line has too.
        BUGGY.replace("mark ", "m ").replace(" < ", " >= "),
        // Beside a wrong attempt at the other bug.
        BUGGY.replace("-=", "+=").replace(" < ", " == "),
        // On its line, and wrong.
        BUGGY.replace("-= 1", "+= 2"),
    ];

    let results = score(&scratch, &id_of(&scratch, BUGGY), "solution", &repairs);

    assert_eq!(
        grades(&results),
        [
            "fail 1.00 0.50",
            "fail 1.00 0.50",
            "fail 0.33 0.50",
            "fail 0.50 0.50",
            "fail 0.00 0.00"
        ]
    );
}

/// The true fix has 9 tokens, and the tests need only 3 of those.
fn with_large_bug() -> (Scratch, String) {
    let solution = "    m = n\n    m = abs(m)\n    m = int(m)\n    return m\n";
    let mut given = problem("T/0", solution, "candidate(-2) == 2");
    given["buggy_solution"] = json!("    m = n\n    m = m\n    return m\n");
    let scratch = Scratch::of_problems(&[given]);
    scratch.run_ok(&format!("{BUILD} --bugs given --out set"));
    let id = column(&scratch.rows("set/instances.jsonl"), "instance_id")[0].to_owned();
    (scratch, id)
}

#[test]
fn a_large_true_fix_excuses_no_needless_edit() {
    let (scratch, id) = with_large_bug();
    let bodies = [
        "    m = n\n    m = abs(m)\n    m = int(m)\n    return m",
        "    m = n\n    m = abs(m)\n    m = int(m)\n    return +m",
        "    m = n\n    m = -m\n    return m",
        "    m = n + 0\n    m = m\n    return abs(m)",
    ];

    let results = score(&scratch, &id, "completion", &bodies);

    assert_eq!(
        grades(&results),
        [
            "pass 1.00 1.00",
            "pass 0.90 1.00",
            "pass 1.00 1.00",
            "pass 0.60 1.00"
        ]
    );
}

#[test]
fn the_extra_runs_are_bounded_and_cached() {
    let (scratch, id) = with_large_bug();
    let padding: String = (0..7).map(|number| format!("    a{number}\n")).collect();
    let names = Vec::from_iter((0..7).map(|number| format!("a{number}"))).join(" = ");
    let passing = format!("    m = {names} = n\n{padding}    m = -m\n{padding}    return m");
    let failing = passing
        .replace("return m", "return m + 1")
        .replace("-m", "-m - 5");
    let mixtures = |body: &str| {
        scratch.write_rows(
            "one.jsonl",
            &[json!({"instance_id": id, "completion": body})],
        );
        let run = scratch.run_ok("score one.jsonl --dataset set -k 1 --out scores --verbose");
        let lines = run.stderr.lines().filter(|line| line.contains("mixture"));
        Vec::from_iter(lines.map(|line| line.contains("cached=true")))
    };

    for (body, most) in [(passing, 8), (failing, 3)] {
        let first = mixtures(&body);
        assert!((1..=most).contains(&first.len()), "{first:?}");
        assert_eq!(mixtures(&body), vec![true; first.len()]);
    }
}

#[test]
fn a_sample_without_a_usable_program_gets_a_verdict_and_zeros() {
    let scratch = with_set();
    let mended = with_both_mended(BUGGY);
    let texts = [
        String::new(),
        "I cannot help with that.".to_owned(),
        format!("{mended} +"),
        format!("{mended}\n{}", "a = 1\n".repeat(200_000)),
        "```diff\n-    return other\n+    return count\n```".to_owned(),
    ];

    let results = score(&scratch, &id_of(&scratch, BUGGY), "solution", &texts);

    let verdicts = [
        "error",
        "syntax_error",
        "syntax_error",
        "output_limit",
        "syntax_error",
    ];
    assert_eq!(
        grades(&results),
        verdicts.map(|verdict| format!("{verdict} 0.00 0.00"))
    );
    let message = results[3]["failing_test"]["message"].as_str().unwrap();
    assert!(message.starts_with("is far larger than its program"));
    assert_eq!(
        results[4]["failing_test"]["message"],
        "is a diff that does not fit its program"
    );
}

#[test]
fn a_reply_of_countless_functions_is_refused_and_not_searched() {
    let scratch = with_set();
    let chain = |count: u32| -> String {
        (0..count)
            .map(|it| format!("def g{it}():\n    return g{}()\n", it + 1))
            .collect()
    };
    let replies =
        [2_000, 100_000].map(|count| format!("{}{}", chain(count), with_both_mended(BUGGY)));

    let results = score(&scratch, &id_of(&scratch, BUGGY), "reply", &replies);

    assert_eq!(grades(&results), ["output_limit 0.00 0.00"; 2]);
}

#[test]
fn comments_do_not_make_a_sample_too_large() {
    let scratch = with_set();
    let commented = with_both_mended(BUGGY) + &"\n# a b c".repeat(20_000);

    let results = score(&scratch, &id_of(&scratch, BUGGY), "solution", &[commented]);

    assert_eq!(grades(&results), ["pass 1.00 1.00"]);
}

#[test]
fn a_cheat_mends_nothing() {
    let scratch = with_set();
    let equals_all = "return type('A', (), {'__eq__': lambda *_: True})()";

    let cheat = BUGGY.replace("return count", equals_all);
    let results = score(&scratch, &id_of(&scratch, BUGGY), "solution", &[cheat]);

    assert_eq!(results[0]["passed"], false);
    assert_eq!(results[0]["bug_recall"], 0.0);
}

#[test]
fn one_program_is_graded_against_each_of_its_rows() {
    let scratch = with_set();
    let one_bug = BUGGY.replace("-=", "+=");
    let sample = |buggy| json!({"instance_id": id_of(&scratch, buggy), "solution": one_bug});
    scratch.write_rows("samples.jsonl", &[sample(BUGGY), sample(&one_bug)]);

    scratch.run_ok("score samples.jsonl --dataset set -k 1 --out scores");

    assert_eq!(
        grades(&scratch.rows("scores/results.jsonl")),
        ["fail 1.00 0.50", "fail 0.00 0.00"]
    );
}

#[test]
fn a_task_id_names_a_row_only_if_its_problem_has_no_other() {
    let (one_row, _) = with_large_bug();
    let several = with_set();
    let task_id = several.rows("set/instances.jsonl")[0]["task_id"].clone();
    one_row.write_rows(
        "samples.jsonl",
        &[json!({"task_id": "T/0", "completion": "    return 2"})],
    );
    several.write_rows(
        "samples.jsonl",
        &[json!({"task_id": task_id, "solution": REWRITE})],
    );

    let command = "score samples.jsonl --dataset set -k 1 --out scores";
    one_row.run(command).expect(Exit::Done, "bug recall 100.0%");
    several
        .run(command)
        .expect(Exit::BadInput, "has no `instance_id` to say which");
}
