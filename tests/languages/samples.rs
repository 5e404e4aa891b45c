//! What becomes of a model's samples.

use serde_json::{Value, json};

use super::{BUILD, cases, in_each_language, with_problem};
use crate::support::{Exit, Scratch, column};

const SCORE: &str = "score samples.jsonl --dataset problems.jsonl -k 1 --out scores";

in_each_language!(each_sample_gets_its_verdict_and_its_evidence);
fn each_sample_gets_its_verdict_and_its_evidence(language: &str) {
    let scratch = with_problem(language);
    scratch.write("secret.txt", "// nobody may read this\n");
    scratch.write_rows("samples.jsonl", &cases("language_samples.jsonl", language));
    let secret = scratch.path("secret.txt").display().to_string();
    scratch.write(
        "samples.jsonl",
        scratch.read("samples.jsonl").replace("SECRET", &secret),
    );

    scratch.run_ok(SCORE);

    let results = scratch.rows("scores/results.jsonl");
    assert!(results.len() > 10);
    for result in results {
        let (name, evidence) = (&result["name_of_case"], result["failing_test"].to_string());
        assert_eq!(result["verdict"], result["expect"], "{name}: {evidence}");
        assert!(
            evidence.contains(result["says"].as_str().unwrap_or("")),
            "{name}: {evidence}"
        );
        assert_eq!(result["isolated"], false);
    }
}

#[test]
#[ignore = "needs node and g++"]
fn a_sample_that_fills_memory_bit_by_bit_is_stopped() {
    for (language, completion) in [
        (
            "javascript",
            "  for (const all = []; ; ) all.push(Buffer.alloc(1 << 28, 1))\n}\n",
        ),
        (
            "cpp",
            "    for (;;) marks.resize(marks.size() + (1 << 26), 1);\n}\n",
        ),
    ] {
        let scratch = with_problem(language);
        let sample = json!({"task_id": "count", "completion": completion});
        scratch.write_rows("samples.jsonl", &[sample]);

        // A virtual machine may take longer than the default limit to hand out so many pages.
        scratch.run_ok(&format!("{SCORE} --timeout 120"));

        let results = scratch.rows("scores/results.jsonl");
        assert_eq!(column(&results, "verdict"), ["memory_limit"], "{language}");
    }
}

fn with_samples(problem: Value, samples: &[Value]) -> Scratch {
    let scratch = Scratch::of_problems(&[problem]);
    scratch.write_rows("samples.jsonl", samples);
    scratch
}

#[test]
#[ignore = "needs a JDK"]
fn multipl_es_tests_close_the_function_unless_the_sample_has() {
    let problem = json!({
        "name": "one",
        "language": "java",
        "prompt": "class Problem {\n    public static long one() {\n",
        "tests": "    }\n    public static void main(String[] args) {\n    assert(one() == 1l);\n    }\n}\n",
    });
    let completions = [
        "        return 1;",
        "        return 1;\n    }",
        "        return 1;\n    }\n}",
        "Here:\n```java\npublic class Problem {\n    static long one() { return 1; }\n}\n```",
        "        return System.getProperties().put(\"seen\", \"\") == null ? 1 : 2;",
        "        return System.getProperties().put(\"seen\", \"again\") == null ? 1 : 2;",
        "        return 2;",
    ];
    let scratch = with_samples(
        problem,
        &[json!({"name": "one", "language": "java", "completions": completions})],
    );

    scratch.run_ok(&format!("{SCORE} --jobs 1"));

    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(
        column(&results, "verdict"),
        ["pass", "pass", "pass", "pass", "pass", "pass", "fail"]
    );
    assert_eq!(results[6]["failing_test"]["test"], "assert(one() == 1l)");
}

#[test]
#[ignore = "needs node"]
fn a_library_that_a_problem_needs_is_asked_for_by_name() {
    let problem = json!({
        "task_id": "two",
        "language": "javascript",
        "prompt": "const halves = require('halves')\nfunction two() {\n",
        "canonical_solution": "  const two = halves * 4\n  return two\n}",
        "test": "console.assert(two() === 2)",
    });
    let scratch = with_samples(
        problem,
        &[json!({"task_id": "two", "completion": "  return 2\n}"})],
    );
    for command in [SCORE, BUILD] {
        scratch
            .run(command)
            .expect(Exit::Fault, "two needs the JavaScript library `halves`");
    }

    scratch.write("node_modules/halves.js", "module.exports = 0.5");
    scratch.run_ok(&format!("{SCORE} --library node_modules"));
    assert_eq!(
        column(&scratch.rows("scores/results.jsonl"), "verdict"),
        ["pass"]
    );
}

#[test]
#[ignore = "needs g++"]
fn mbxps_tests_throw_and_its_solution_may_be_null() {
    let problem = json!({
        "task_id": "MBCPP/1",
        "prompt": "#include <bits/stdc++.h>\nint one() {\n",
        "canonical_solution": null,
        "test": "int main(int count, char* words[]) {\n  int x = one();\n  if (x != 1) {\n    throw std::runtime_error(\"wrong\");\n  }\n}",
    });
    let samples = ["  return 1;\n}", "  return 2;\n}"]
        .map(|text| json!({"task_id": "MBCPP/1", "completion": text}));
    let scratch = with_samples(problem, &samples);

    scratch.run_ok(SCORE);

    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(column(&results, "verdict"), ["pass", "error"]);
    assert_eq!(results[1]["failing_test"]["test"], "if (x != 1)");
}
