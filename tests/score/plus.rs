//! HumanEval+ and MBPP+, whose tests are inputs for which a reference gives the expected values.

use serde_json::{Value, json};

use crate::support::{Exit, Scratch, column, reference_file};

const SCORE: &str = "score samples.jsonl --dataset problems.jsonl -k 1 --out scores";

/// A problem whose `reference` defines `f(n)`. Its base input is 0, and its plus inputs are 1 to 8.
fn plus_problem(reference: &str) -> Value {
    let plus_inputs: Vec<[u32; 1]> = (1..=8).map(|n| [n]).collect();
    json!({
        "task_id": "T/plus", "prompt": "", "entry_point": "f", "canonical_solution": reference,
        "base_input": [[0]], "plus_input": plus_inputs,
    })
}

fn with_solutions(problem: Value, solutions: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    write_solutions(&scratch, &problem["task_id"], solutions);
    scratch.write_rows("problems.jsonl", &[problem]);
    scratch
}

fn write_solutions(scratch: &Scratch, task_id: &Value, solutions: &[&str]) {
    let mut samples = Vec::new();
    for solution in solutions {
        samples.push(json!({"task_id": task_id, "solution": solution}));
    }
    scratch.write_rows("samples.jsonl", &samples);
}

#[track_caller]
fn assert_verdicts(problem: Value, solutions: &[&str], verdicts: &[&str]) {
    let scratch = with_solutions(problem, solutions);
    scratch.run_ok(SCORE);
    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(column(&results, "verdict"), verdicts);
}

#[test]
fn base_and_plus_inputs_each_give_a_score() {
    let solutions = [
        "def f(n): return n + n",
        "def f(n): return 2 * n if n < 8 else 0",
        "def f(n): return 0",
        "def f(n): return 1",
    ];
    let scratch = with_solutions(plus_problem("def f(n): return 2 * n"), &solutions);

    scratch
        .run(SCORE)
        .expect(Exit::Done, "base inputs alone 75.0%");

    let summary = scratch.json("scores/summary.json");
    assert_eq!(summary["pass_at_k"]["1"], 0.25);
    assert_eq!(summary["base_pass_at_k"]["1"], 0.75);
    let results = scratch.rows("scores/results.jsonl");
    let passed_base: Vec<&Value> = results.iter().map(|row| &row["base_passed"]).collect();
    assert_eq!(passed_base, [true, true, true, false]);
}

#[test]
fn expected_values_are_computed_once_for_all_samples_and_commands() {
    let solutions = ["def f(n): return n + n", "def f(n): return n << 1"];
    let scratch = with_solutions(plus_problem("def f(n): return 2 * n"), &solutions);
    let count_reference_runs = || {
        let log = scratch.run_ok(&format!("--verbose {SCORE}")).stderr;
        let lines = log.lines().filter(|line| line.contains("expected_values"));
        lines.filter(|line| line.contains("cached=false")).count()
    };

    // There is a run for the base inputs, and one for each quarter of the others.
    assert_eq!(count_reference_runs(), 5);

    write_solutions(&scratch, &json!("T/plus"), &["def f(n): return n * 2"]);
    assert_eq!(count_reference_runs(), 0);
    assert_eq!(scratch.json("scores/summary.json")["pass_at_k"]["1"], 1.0);
}

#[test]
fn the_time_limit_is_for_each_input() {
    let burn = "import time\ndef burn(seconds):\n    end = time.process_time() + seconds\n    \
                while time.process_time() < end: pass\n";
    let always_a_little = format!("{burn}def f(n): burn(0.2); return n");
    let once_a_lot = format!("{burn}def f(n): burn(n == 3); return n");
    let scratch = with_solutions(
        plus_problem("def f(n): return n"),
        &[&always_a_little, &once_a_lot],
    );

    scratch.run_ok(&format!("{SCORE} --timeout 0.3"));

    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(column(&results, "verdict"), ["pass", "timeout"]);
}

#[test]
fn values_that_cannot_be_recorded_are_still_compared() {
    for value in [
        "'x' * 50_000 + str(n)",
        "[0] * 50_000 + [n]",
        "__import__('collections').Counter([n])",
        "[bytearray([n])]",
    ] {
        let right = format!("def f(n): return {value}");
        let wrong = format!("def f(n): n = min(n, 7); return {value}");
        assert_verdicts(plus_problem(&right), &[&right, &wrong], &["pass", "fail"]);
    }
}

#[test]
fn a_program_changes_neither_its_inputs_nor_the_names_of_the_tests() {
    let mut problem = plus_problem("def f(items): return items.pop() / 3");
    problem["base_input"] = json!([[[1, 2]]]);
    problem["plus_input"] = json!([]);
    let solutions = [
        "def f(items): return items.pop() * 0.33333333",
        "def abs(x): return 0\ndef f(items): return 5.0",
    ];

    assert_verdicts(problem, &solutions, &["pass", "fail"]);
}

#[test]
fn any_root_of_the_polynomial_is_right() {
    let mut problem = plus_problem("def find_zero(xs): return 1.0");
    problem["task_id"] = json!("HumanEval/32");
    problem["entry_point"] = json!("find_zero");
    problem["base_input"] = json!([[[-1, 0, 1]]]);
    problem["plus_input"] = json!([]);
    let solutions = [
        "def find_zero(xs): return -1",
        "def find_zero(xs): return 0",
    ];

    assert_verdicts(problem, &solutions, &["pass", "fail"]);
}

#[test]
fn true_and_false_stand_for_a_match_and_none() {
    let mut problem = plus_problem("import re\ndef f(n): return re.match('[0-4]', str(n))");
    problem["assertion"] = json!("assert f(1)\nassert not f(7)");
    let solutions = ["def f(n): return n < 5", "def f(n): return n < 6"];

    assert_verdicts(problem, &solutions, &["pass", "fail"]);
}

/// The tasks on whose recorded sample our base or plus verdict is not EvalPlus's.
fn disagreements(samples: &str, problems: &str) -> Vec<String> {
    let samples = reference_file(&format!(
        "problems/samples/starcoder2-15b-instruct.{samples}.eval_results.json.gz"
    ));
    let problems = reference_file(&format!("problems/evalplus/{problems}.jsonl.gz"));
    let scratch = Scratch::new();
    scratch.run_ok(&format!(
        "score {samples} --dataset {problems} -k 1 --out scores"
    ));

    let mut tasks = Vec::new();
    for result in scratch.rows("scores/results.jsonl") {
        let base = result["base_status"] == "pass";
        let plus = base && result["plus_status"] == "pass";
        if result["base_passed"] != base || result["passed"] != plus {
            tasks.push(result["task_id"].as_str().unwrap().to_owned());
        }
    }
    tasks.sort();
    tasks
}

#[test]
#[ignore = "needs the reference data"]
fn humaneval_plus_agrees_with_the_recorded_results_of_evalplus() {
    // The release that recorded them refused this sample's rounding. EvalPlus 0.3.1 passes it.
    let differing = disagreements("humaneval", "HumanEvalPlus");
    assert_eq!(differing, ["HumanEval/21"]);
}
