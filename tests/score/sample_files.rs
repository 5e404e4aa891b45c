//! `bugsmith score`: the forms in which other tools save samples.

use serde_json::json;

use crate::support::{Exit, Run, Scratch, column, problem, reference_file};

const SCORE: &str = "score samples.json --dataset problems.jsonl -k 1 --out scores";

/// EvalPlus's results for `T/one`, and for a task that the data set no longer has.
const RESULTS: &str = r#"{"date": "2024-04-26 12:01", "hash": "84f4", "eval": {
    "T/gone": [{"task_id": "T/gone", "solution": ""}],
    "T/one": [
        {"task_id": "T/one", "solution": "def f(n): return 1", "base_status": "fail",
         "plus_fail_tests": [[NaN, 1000000000000000000000000000001]]},
        {"solution": "def f(n): return 2", "base_status": "pass"}
    ]}}"#;

fn with_one_problem() -> Scratch {
    Scratch::of_problem("T/one", "    return 1\n", "candidate(0) == 1")
}

#[test]
fn results_of_evalplus_are_judged_anew_and_keep_their_fields() {
    let scratch = with_one_problem();
    scratch.write("samples.json", RESULTS);

    scratch.run(SCORE).expect(
        Exit::Done,
        "left out 1 sample of tasks that the data set lacks, such as \"T/gone\"",
    );

    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(column(&results, "task_id"), ["T/one", "T/one"]);
    assert_eq!(column(&results, "verdict"), ["pass", "fail"]);
    assert_eq!(column(&results, "base_status"), ["fail", "pass"]);
    let text = scratch.read("scores/results.jsonl");
    assert!(text.contains("1000000000000000000000000000001"));
}

#[test]
fn results_that_give_no_sample_are_refused() {
    let scratch = with_one_problem();
    let without_solutions = json!({"eval": {"T/one": {"nfiles": 1, "base": [["success", []]]}}});
    let cases = [
        (RESULTS.replace("T/one", "T/two"), "has none of its tasks"),
        (without_solutions.to_string(), "does not map tasks to lists"),
        (
            RESULTS.replace("solution", "code"),
            "line 4: a record of \"T/one\": has neither",
        ),
    ];
    for (samples, message) in cases {
        scratch.write("samples.json", samples);
        scratch.run(SCORE).expect(Exit::BadInput, message);
    }
}

#[test]
fn a_lone_surrogate_fails_its_own_sample_and_stays_in_the_results() {
    let scratch = with_one_problem();
    let samples = [
        r#"{"task_id": "T/one", "completion": "    return 1 # \ud83d""#,
        r#"{"task_id": "T/one", "solution": "def f(n): return len('\ude00')""#,
        r#"{"task_id": "T/one", "completion": "    return len('\ud83d\ude00')""#,
        r#"{"task_id": "T/one", "completion": "    return 1", "model": "\ud83d", "x": "\ud83d""#,
    ];
    scratch.write("samples.json", samples.join("}\n") + "}");

    scratch.run_ok(SCORE);

    let verdicts = ["syntax_error", "syntax_error", "pass", "pass"];
    let results = scratch.read("scores/results.jsonl");
    assert_eq!(results.lines().count(), samples.len());
    for ((result, sample), verdict) in results.lines().zip(samples).zip(verdicts) {
        assert!(result.starts_with(sample), "{result}");
        assert!(
            result.contains(&format!("\"verdict\": \"{verdict}\"")),
            "{result}"
        );
    }
}

#[test]
fn a_task_id_may_be_a_number_in_problems_and_in_samples() {
    let scratch = Scratch::new();
    let solution = "    n += 1\n    return n\n";
    let mut plain = problem("", solution, "candidate(0) == 1");
    plain["task_id"] = json!(7);
    let mut plus = plain.clone();
    plus["base_input"] = json!([[0]]);
    let program = format!("def f(n):\n{solution}");
    let mbpp = json!({
        "task_id": 7, "text": "Add one.", "code": program, "test_list": ["assert f(0) == 1"],
    });
    let samples = [json!(7), json!(7.0), json!("7")]
        .map(|task_id| json!({"task_id": task_id, "solution": program}));
    scratch.write_rows("samples.json", &samples);

    for problem in [plain, plus, mbpp] {
        scratch.write_rows("problems.jsonl", &[problem]);

        scratch.run_ok(SCORE);
        scratch.run_ok("build humaneval --input problems.jsonl --out set");

        let results = scratch.rows("scores/results.jsonl");
        assert_eq!(column(&results, "verdict"), ["pass"; 3]);
        assert_eq!(results[0]["task_id"], 7);
        let instances = scratch.rows("set/instances.jsonl");
        assert!(column(&instances, "task_id")[0].ends_with('7'));
    }
}

#[test]
#[ignore = "needs the reference data"]
fn real_results_of_an_earlier_mbpp_plus_are_read() {
    let scratch = Scratch::new();
    let mut command = scratch.bugsmith("score -k 1 --out scores --dataset");
    command.arg(reference_file("problems/mbpp/sanitized-mbpp.json.gz"));
    command.arg(reference_file(
        "problems/samples/starcoder2-15b-instruct.mbpp.eval_results.json.gz",
    ));

    Run::of(&mut command).expect(Exit::Done, "399 samples");

    let results = scratch.read("scores/results.jsonl");
    assert_eq!(results.matches("\"plus_status\": ").count(), 399);
}
