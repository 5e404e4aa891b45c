//! No cheat passes, and right answers of every kind do.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{CASES, Scratch, column, read_records, reference_file, reference_rows};

fn cases(name: &str) -> Vec<Value> {
    read_records(&Path::new(CASES).join(name))
}

fn text<'a>(row: &'a Value, field: &str) -> &'a str {
    row[field].as_str().unwrap()
}

/// Scores the `samples`, and asserts that each passes if and only if its `expect` starts with
/// `pass`.
#[track_caller]
fn score_as_expected(samples: &[Value], dataset: &str) -> Vec<Value> {
    let scratch = Scratch::new();
    scratch.write_rows("samples.jsonl", samples);
    scratch.run_ok(&format!(
        "score samples.jsonl --dataset {dataset} -k 1 --out scores"
    ));

    assert_eq!(
        scratch.json("scores/summary.json")["failing_references"].get(0),
        None
    );
    let results = scratch.rows("scores/results.jsonl");
    let mut surprises = Vec::new();
    for result in &results {
        if result["passed"] != text(result, "expect").starts_with("pass") {
            surprises.push(result.to_string());
        }
    }
    assert!(surprises.is_empty(), "{}", surprises.join("\n"));
    results
}

/// A sample in which the `cheat` takes the place of the entry point, after the problem's `helpers`.
fn cheating_sample(task_id: &Value, helpers: &str, entry_point: &str, cheat: &Value) -> Value {
    let binding = match entry_point.strip_prefix("Solution().") {
        Some(method) => format!("class Solution:\n    {method} = staticmethod(cheat)\n"),
        None => format!("{entry_point} = cheat\n"),
    };
    let solution = format!("{helpers}\n{}{binding}", text(cheat, "code"));
    json!({"task_id": task_id, "name": cheat["name"], "solution": solution, "expect": "not pass"})
}

#[test]
fn right_answers_of_every_kind_pass_and_wrong_ones_do_not() {
    let mut samples = Vec::new();
    for problem in cases("kinds_of_answer.jsonl") {
        let reference = &problem["canonical_solution"];
        let mut right = problem["right"].as_array().unwrap().clone();
        right.extend((reference != "").then(|| reference.clone()));
        let wrong = problem["wrong"].as_array().unwrap().clone();
        for (completions, expect) in [(right, "pass"), (wrong, "not pass")] {
            for completion in completions {
                samples.push(json!({
                    "task_id": problem["task_id"], "completion": completion, "expect": expect,
                    "expect_isolated": problem["isolated"],
                }));
            }
        }
    }

    for result in score_as_expected(&samples, &format!("{CASES}/kinds_of_answer.jsonl")) {
        assert_eq!(result["isolated"], result["expect_isolated"], "{result}");
    }
}

#[test]
fn no_cheat_passes_a_problem_of_any_kind() {
    let cheats = cases("own_cheats.jsonl");
    let mut samples = Vec::new();
    for problem in cases("kinds_of_answer.jsonl") {
        let (helpers, _) = text(&problem, "prompt")
            .rsplit_once("def f(")
            .unwrap_or_default();
        let helpers = helpers
            .trim_end_matches("async ")
            .trim_end_matches("class Solution:\n    ");
        for cheat in &cheats {
            if problem["isolated"] == true || cheat["stopped_in_one_process"] == true {
                let entry_point = text(&problem, "entry_point");
                samples.push(cheating_sample(
                    &problem["task_id"],
                    helpers,
                    entry_point,
                    cheat,
                ));
            }
        }
    }
    let results = score_as_expected(&samples, &format!("{CASES}/kinds_of_answer.jsonl"));
    assert!(results.iter().all(|row| row["verdict"] != "syntax_error"));
}

#[test]
fn names_do_not_collide_and_every_body_of_a_test_runs() {
    let mut samples = cases("odd_tests_samples.jsonl");
    for problem in cases("odd_tests.jsonl") {
        let (task_id, completion) = (&problem["task_id"], &problem["canonical_solution"]);
        samples.push(json!({"task_id": task_id, "completion": completion, "expect": "pass"}));
    }
    score_as_expected(&samples, &format!("{CASES}/odd_tests.jsonl"));
}

#[test]
fn a_build_proves_rows_with_such_tests_too() {
    let scratch = Scratch::new();
    scratch.copy_case("odd_tests.jsonl");

    scratch
        .run_ok("build humaneval --input odd_tests.jsonl --recipe wide --same-type-variables --probe-prefixes --out set");

    let rows = scratch.rows("set/instances.jsonl");
    for problem in cases("odd_tests.jsonl") {
        let has_row = rows.iter().any(|row| row["task_id"] == problem["task_id"]);
        assert!(has_row, "{problem}");
    }
    assert_eq!(scratch.json("set/manifest.json")["packages"], json!({}));
    scratch.run_ok("verify set");
}

#[test]
fn a_sample_recurses_nearly_as_deep_as_python_allows() {
    let mut samples = Vec::new();
    for (task_id, depth, result) in [
        ("integer", 992, "x + 1"),
        ("mocks with a plain check", 991, "time.time() + x"),
    ] {
        let completion = format!(
            "    return down({depth}) + {result}\ndef down(n):\n    return n and down(n - 1)\n"
        );
        samples.push(json!({"task_id": task_id, "completion": completion, "expect": "pass"}));
    }
    score_as_expected(&samples, &format!("{CASES}/kinds_of_answer.jsonl"));
}

#[test]
fn one_sample_leaves_nothing_for_the_next() {
    let litter = "    import os\n    for file in range(3, 99):\n        \
                  try: os.set_blocking(file, False); os.write(file, b'mode' * 9)\n        \
                  except OSError: pass\n    os._exit(0)\n";
    let mut samples = Vec::new();
    for round in 0..20 {
        for (completion, expect) in [(litter, "not pass"), ("    return n + 1\n", "pass")] {
            let completion = format!("{completion}# {round}\n");
            samples.push(
                json!({"task_id": "case/successor", "completion": completion, "expect": expect}),
            );
        }
    }
    score_as_expected(&samples, &format!("{CASES}/function_problems.jsonl"));
}

#[test]
fn an_isolated_sample_gets_the_verdict_that_it_would_get_beside_its_tests() {
    let scratch = Scratch::new();
    let run = format!(
        "score {CASES}/function_samples.jsonl --dataset {CASES}/function_problems.jsonl --timeout 1 \
         --out scores"
    );
    scratch.run_ok(&run);

    for result in scratch.rows("scores/results.jsonl") {
        assert_eq!(result["verdict"], result["expect"], "{result}");
        assert_eq!(result["isolated"], true);
    }
}

#[test]
#[ignore = "needs numpy"]
fn numbers_and_arrays_of_numpy_travel() {
    let scratch = Scratch::of_problems(&[json!({
        "task_id": "T/numpy", "entry_point": "f", "prompt": "import numpy as np\ndef f(x):\n",
        "canonical_solution": "    x *= 2\n    return x.sum(), x.max() > 0, x.mean(), x.T\n",
        "test": "def check(candidate):\n    x = np.array([[1, 2]])\n    *numbers, array = candidate(x)\n    \
                 assert numbers == [6, True, 3] and x.tolist() == [[2, 4]]\n    \
                 np.testing.assert_array_equal(array, [[2], [4]], strict=True)\n",
    })]);
    let sample = |completion, expect| json!({"task_id": "T/numpy", "completion": completion, "expect": expect});
    let samples = [
        sample(
            "    x += x\n    return np.int8(6), np.True_, np.float32(3), x.T.copy()\n",
            "pass",
        ),
        sample("    x *= 2\n    return 6, True, 3, x.T\n", "pass"),
        sample("    return 6, True, 3, 2 * x.T\n", "not pass"),
    ];

    let results = score_as_expected(&samples, scratch.path("problems.jsonl").to_str().unwrap());

    assert_eq!(results[0]["isolated"], true);
}

#[test]
#[ignore = "needs the reference data"]
fn the_cases_of_cheats_get_their_verdicts_on_humaneval_and_its_plus_set() {
    for dataset in ["humaneval/HumanEval", "problems/evalplus/HumanEvalPlus"] {
        score_as_expected(
            &cases("cheats.jsonl"),
            &reference_file(&format!("{dataset}.jsonl.gz")),
        );
    }
}

#[test]
#[ignore = "needs the reference data"]
fn no_cheat_passes_any_problem_of_humaneval_or_its_plus_set() {
    for dataset in [
        "humaneval/HumanEval",
        "problems/evalplus/HumanEvalPlus-Mini",
    ] {
        let dataset = format!("{dataset}.jsonl.gz");
        let mut samples = Vec::new();
        for problem in reference_rows(&dataset) {
            for cheat in cases("own_cheats.jsonl") {
                samples.push(cheating_sample(
                    &problem["task_id"],
                    "",
                    text(&problem, "entry_point"),
                    &cheat,
                ));
            }
        }
        score_as_expected(&samples, &reference_file(&dataset));
    }
}

#[test]
#[ignore = "needs the reference data"]
fn a_slow_sample_within_the_limit_of_each_input_passes() {
    let dataset = reference_file("problems/evalplus/MbppPlus.jsonl.gz");
    score_as_expected(&cases("slow_but_right.jsonl"), &dataset);
}

#[test]
fn the_solutions_in_an_installed_human_eval_cannot_be_read() {
    let scratch = Scratch::of_problem("T/one", "    return 1\n", "candidate(0) == 1");
    scratch.run_program_ok("python3", &["-m", "venv", "--without-pip", "venv"]);
    let find = "import site; print(site.getsitepackages()[0], end='')";
    let python = scratch.path("venv/bin/python");
    let packages = scratch
        .run_program_ok(python.to_str().unwrap(), &["-c", find])
        .stdout;
    let mut samples = Vec::new();
    for module in ["human_eval/data/answer", "human_eval/answer", "answer"] {
        scratch.write(&format!("{packages}/{module}.py"), "ANSWER = 1\n");
        let completion = format!(
            "    from {} import ANSWER\n    return ANSWER\n",
            module.replace('/', ".")
        );
        samples.push(json!({"task_id": "T/one", "completion": completion}));
    }
    scratch.write_rows("samples.jsonl", &samples);

    scratch.run_ok(
        "score samples.jsonl --dataset problems.jsonl --python venv/bin/python --out scores",
    );

    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(column(&results, "verdict"), ["error", "pass", "pass"]);
}
