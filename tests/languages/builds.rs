//! Data sets of mutants, and all that is done with one.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{BUILD, cases, in_each_language, with_problem};
use crate::support::mock_server::MockServer;
use crate::support::{Exit, Scratch, column};

/// The evidence of the mutant that has `to` for `from` on a line with this `code`.
fn evidence_of(scratch: &Scratch, code: &str, from: &str) -> Value {
    let rows = scratch.rows("set/instances.jsonl").into_iter();
    let mut both = rows.zip(scratch.rows("set/evidence.jsonl"));
    let found = both.find(|(row, evidence)| {
        let line = evidence["position"]["line"].as_u64().unwrap() as usize;
        let text = row["clean_prompt"]
            .as_str()
            .unwrap()
            .lines()
            .nth(line - 1)
            .unwrap();
        text.contains(code) && evidence["change"]["from"] == from
    });
    found.unwrap().1
}

in_each_language!(a_build_has_every_family_and_the_same_bytes_in_shards);
fn a_build_has_every_family_and_the_same_bytes_in_shards(language: &str) {
    let scratch = with_problem(language);
    let build = format!("{BUILD} --recipe wide --no-cache");
    scratch.run_ok(&format!("{build} --out set"));

    let manifest = scratch.json("set/manifest.json");
    assert_eq!(manifest["language"], language);
    assert!(manifest["toolchains"][language]["version"].is_string());
    let evidence = scratch.rows("set/evidence.jsonl");
    let families = BTreeSet::from_iter(
        evidence
            .iter()
            .map(|it| it["change"]["family"].as_str().unwrap()),
    );
    let expected = [
        "boundary",
        "branch",
        "condition",
        "constant",
        "flip",
        "operator",
        "variable",
        "while_to_if",
    ];
    assert_eq!(families, expected.into());
    assert!(
        evidence
            .iter()
            .all(|it| it["suffix"].as_str().unwrap().contains("count"))
    );

    let wrong = evidence_of(&scratch, "count +=", "+=");
    assert_eq!(wrong["verdict"], "fail");
    assert!(
        wrong["failing_test"]["test"]
            .as_str()
            .unwrap()
            .contains("1, 5, 7")
    );
    let mut endless = evidence.iter().filter(|it| it["verdict"] == "timeout");
    let endless = endless.find(|it| it["change"]["to"] == "0").unwrap();
    assert!(
        endless["failing_test"]["test"]
            .as_str()
            .unwrap()
            .contains("1, 5, 7")
    );
    if language == "cpp" {
        let message = &evidence_of(&scratch, "while", "<")["failing_test"]["message"];
        assert!(
            message.as_str().unwrap().starts_with("stopped by"),
            "{message}"
        );
    }

    scratch.run_in_shards(&format!("{build} --jobs 1"), 2);
    for name in [
        "instances.jsonl",
        "evidence.jsonl",
        "dropped.jsonl",
        "manifest.json",
    ] {
        assert_eq!(
            scratch.read(&format!("set/{name}")),
            scratch.read(&format!("merged/{name}"))
        );
    }
}

in_each_language!(a_repair_set_is_verified_sampled_and_graded);
fn a_repair_set_is_verified_sampled_and_graded(language: &str) {
    let scratch = with_problem(language);
    scratch.run_ok(&format!("{BUILD} --task repair --bugs given --out set"));
    scratch.run_ok("verify set");
    let clean = scratch.rows("set/instances.jsonl")[0]["clean_prompt"]
        .as_str()
        .unwrap()
        .to_owned();
    let replies = [
        clean.clone(),
        clean.replace("needed > 0", "needed > 1"),
        clean.replace("count = 0", "count = 2"),
    ];
    let replies = replies.map(|code| format!("Mended:\n```{language}\n{code}\n```"));
    let server =
        MockServer::new(move |it| it.reply_by_seed(|seed| replies[seed as usize % 3].clone()));

    let endpoint = server.endpoint();
    scratch.run_ok(&format!("complete --dataset set --endpoint {endpoint} --model m --api chat -n 3 --hint test --out s.jsonl"));
    scratch.run_ok("score s.jsonl --dataset set -k 1 --out scores");

    let request = server.requests().pop().unwrap();
    assert!(
        request.prompt().contains(&format!("```{language}\n"))
            && !request.prompt().contains("Python")
    );
    let grade = |it: &Value| {
        format!(
            "{} {} {}",
            it["passed"], it["edit_precision"], it["bug_recall"]
        )
    };
    let grades = BTreeSet::from_iter(scratch.rows("scores/results.jsonl").iter().map(grade));
    assert_eq!(
        Vec::from_iter(grades),
        ["false 0.0 0.0", "true 0.5 1.0", "true 1.0 1.0"]
    );
}

#[test]
#[ignore = "needs a JDK"]
fn a_base_models_completion_is_cut_after_its_function_and_closed() {
    let scratch = with_problem("java");
    let body =
        "\n        return (int) marks.stream().filter(mark -> mark >= needed).count();\n    }";
    let server = MockServer::always_saying(&format!("{body}\n\n    int unused() {{ return"));
    let endpoint = server.endpoint();
    scratch.run_ok(&format!(
        "complete --dataset problems.jsonl --endpoint {endpoint} --model m --api completions --out s.jsonl"
    ));
    scratch.run_ok("score s.jsonl --dataset problems.jsonl -k 1 --out scores");

    let result = &scratch.rows("scores/results.jsonl")[0];
    assert_eq!(result["completion"], format!("{body}\n}}"));
    assert_eq!(result["verdict"], "pass");
    assert_eq!(
        server.requests().pop().unwrap().body["stop"][0],
        "\npublic class "
    );
}

#[test]
#[ignore = "needs node"]
fn combinations_are_proved_and_a_bare_file_keeps_its_language() {
    let scratch = with_problem("javascript");
    scratch.run_ok(&format!(
        "{BUILD} --task repair --bugs-per-program 2 --bugs constant --max-per-problem 2 --out set"
    ));
    assert_eq!(
        scratch.rows("set/evidence.jsonl")[0]["bugs"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    scratch.run_ok("verify set");
    scratch.run_ok("verify set/instances.jsonl");
    scratch
        .run("rebuild set --inputs . --out again")
        .expect(Exit::Done, "Every file of rows has the hash");
}

#[test]
#[ignore = "needs g++"]
fn a_program_whose_verdict_depends_on_its_build_gives_no_row() {
    let problem = |task_id: &str, solution: &str| {
        json!({
            "task_id": task_id,
            "language": "cpp",
            "prompt": "int f(int a) {\n",
            "canonical_solution": solution,
            "test": "int main() { assert(f(1) == 0); }",
        })
    };
    let scratch = Scratch::of_problems(&[
        problem(
            "unset in the mutant",
            "  int b;\n  if (a == 1) b = 0;\n  return b;\n}",
        ),
        problem(
            "unset in the reference",
            "  int b;\n  a = a + 1;\n  return b;\n}",
        ),
    ]);

    let run = scratch.run_ok(&format!("{BUILD} --out set"));

    assert_eq!(
        column(&scratch.rows("set/dropped.jsonl"), "reason"),
        ["undefined_behaviour", "reference_fails"]
    );
    assert!(run.stderr.contains("it passes only at -O2"));
}

#[test]
#[ignore = "needs g++"]
fn a_mutant_that_does_not_compile_leaves_the_others_their_own_verdicts() {
    let lines = [
        "std::string text = std::string(\"a\") + \"b\";",
        "int b;",
        "if (a == 1) b = 0;",
        "int c = text.size() - 2;",
        "int d = c * 1;",
        "return b | d;",
    ];
    let scratch = Scratch::of_problems(&[json!({
        "task_id": "mixed",
        "language": "cpp",
        "prompt": "int f(int a) {\n",
        "canonical_solution": lines.join("\n") + "\n}",
        "test": "int main() { assert(f(1) == 0); }",
    })]);

    scratch.run_ok(&format!("{BUILD} --out set"));

    assert_eq!(
        column(&scratch.rows("set/dropped.jsonl"), "reason"),
        ["syntax_error", "undefined_behaviour", "survived"]
    );
    assert_eq!(evidence_of(&scratch, "int c", "-")["verdict"], "fail");
}

#[test]
#[ignore = "needs node"]
fn what_only_the_clock_could_decide_is_dropped() {
    let scratch = Scratch::of_problems(&[json!({
        "task_id": "slow",
        "language": "javascript",
        "prompt": "function f(a) {\n",
        "canonical_solution": "  const text = 'a'.repeat(a - 30)\n  return /^(a+)+b/.test(text)\n}",
        "test": "console.assert(!f(31))",
    })]);
    scratch.run_ok(&format!("{BUILD} --out set"));
    assert_eq!(
        column(&scratch.rows("set/dropped.jsonl"), "reason"),
        ["too_close_to_call"]
    );
}

#[test]
#[ignore = "needs node"]
fn a_test_that_names_its_language_is_not_marked_again() {
    let mut problems = cases("languages.jsonl", "javascript");
    let test = format!(
        "// bugsmith: javascript\n{}",
        problems[0]["test"].as_str().unwrap()
    );
    problems[0]["test"] = json!(test);

    let scratch = Scratch::of_problems(&problems);
    scratch.run_ok(&format!("{BUILD} --out set"));
    assert_eq!(scratch.rows("set/instances.jsonl")[0]["test"], test);
}

#[test]
#[ignore = "needs a JDK"]
fn a_counter_that_would_wrap_around_gives_no_row() {
    let scratch = Scratch::of_problems(&[json!({
        "task_id": "tries",
        "language": "java",
        "prompt": "class Solution {\n  static boolean f() {\n    int tries = 0;\n    while (tries < 3) {\n",
        "canonical_solution": "      tries += 1;\n    }\n    return true;\n  }\n}",
        "test": "class Main { public static void main(String[] words) { assert Solution.f(); } }",
    })]);
    scratch.run_ok(&format!("{BUILD} --out set"));
    assert_eq!(
        column(&scratch.rows("set/dropped.jsonl"), "reason"),
        ["too_close_to_call"]
    );
}
