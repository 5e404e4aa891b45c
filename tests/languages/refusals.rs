//! What is refused, which takes no toolchain to tell.

use serde_json::json;

use super::{BUILD, cases, with_problem};
use crate::support::{Exit, Scratch};

#[test]
fn a_missing_toolchain_is_named_and_is_no_score() {
    for (language, option, name) in [
        ("java", "--java-home", "JDK"),
        ("javascript", "--node", "node"),
        ("cpp", "--cxx", "g++"),
    ] {
        let scratch = with_problem(language);
        scratch.write_rows(
            "samples.jsonl",
            &[json!({"task_id": "count", "completion": "}"})],
        );
        for command in [BUILD, "score samples.jsonl --dataset problems.jsonl"] {
            scratch
                .run(&format!("{command} --out out {option} ./nowhere"))
                .expect(Exit::Fault, &format!("no usable {name}"));
            assert!(!scratch.path("out").exists());
        }
        scratch
            .run(&format!("doctor {option} ./nowhere"))
            .expect(Exit::Fault, &format!("no usable {name}"));
    }
}

#[test]
fn a_faulty_file_of_tests_is_refused_by_its_line() {
    let scratch = Scratch::new();
    let pair =
        json!({"id": 1, "problem_id": "a", "buggy_code": "print(1)", "fixed_code": "print(2)"});
    scratch.write_rows("pairs.jsonl", &[pair]);
    scratch.write_rows(
        "tests.jsonl",
        &[json!({"problem_id": "a", "tests": [{"input": ""}]})],
    );
    scratch
        .run("build fixeval --no-statements --pairs pairs.jsonl --tests tests.jsonl")
        .expect(
            Exit::BadInput,
            "tests.jsonl, line 1: field `tests[0]`: missing field `output`",
        );
}

#[test]
fn python_needs_no_other_toolchain() {
    Scratch::with_problems().run_ok(&format!(
        "{BUILD} --out set --java-home ./no --node ./no --cxx ./no"
    ));
}

#[test]
fn what_only_python_has_is_refused_by_name() {
    let scratch = with_problem("java");
    for (command, feature) in [
        (format!("{BUILD} --probe-prefixes"), "probing prefixes"),
        (
            format!("{BUILD} --recipe wide --same-type-variables"),
            "tracing types",
        ),
        (
            format!("{BUILD} --recipe published"),
            "the defect of --recipe published",
        ),
        (
            "build fixeval --language java --pairs p --probe-prefixes".to_owned(),
            "--probe-prefixes",
        ),
    ] {
        scratch
            .run(&command)
            .expect(Exit::BadInput, feature)
            .expect(Exit::BadInput, "is for Python alone, and not for Java");
    }
}

#[test]
fn a_data_set_has_one_language_and_needs_solutions() {
    let both = [
        cases("languages.jsonl", "java"),
        cases("languages.jsonl", "cpp"),
    ]
    .concat();
    Scratch::of_problems(&both)
        .run(BUILD)
        .expect(Exit::BadInput, "has problems in Java and in C++");

    let only_tests =
        json!({"name": "one", "language": "js", "prompt": "function f() {\n", "tests": "f()"});
    Scratch::of_problems(&[only_tests])
        .run(BUILD)
        .expect(Exit::BadInput, "can only be scored");
}
