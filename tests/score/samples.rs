//! `bugsmith score`: verdicts, averages, and what it says of doubtful samples.

use serde_json::{Value, json};

use super::{sample_of_first_instance, suffix_samples};
use crate::support::{CASES, Exit, Run, Scratch, column, problem, reference_file, reference_rows};

/// Asserts that in the folder `scores` every buggy sample fails and every clean one passes.
#[track_caller]
fn assert_only_clean_samples_pass(scratch: &Scratch) {
    let summary = scratch.json("scores/summary.json");
    let groups = summary["groups"].as_array().unwrap();
    assert_eq!(column(groups, "mode"), ["buggy", "clean"]);
    assert_eq!(groups[0]["pass_at_k"]["1"], 0.0);
    assert_eq!(groups[1]["pass_at_k"]["1"], 1.0);
}

#[test]
fn reference_suffixes_pass_after_clean_prefixes_and_fail_after_buggy_ones() {
    let scratch = Scratch::with_mutants();
    scratch.run_ok("build fixeval --sample --out pairs");

    for set in ["set", "pairs"] {
        scratch.write_rows("samples.jsonl", &suffix_samples(&scratch, set));

        scratch.run_ok(&format!(
            "score samples.jsonl --dataset {set} --out scores --timeout 0.3"
        ));

        assert_only_clean_samples_pass(&scratch);
        // No figure pools the two modes.
        let summary = scratch.json("scores/summary.json");
        assert!(summary.get("pass_at_k").is_none());
    }
}

#[test]
fn every_function_case_gets_its_verdict_in_input_order() {
    let scratch = Scratch::new();
    let mut command = scratch.bugsmith("score -k 1 --out scores --jobs 8 --dataset");
    command.arg(format!("{CASES}/function_problems.jsonl"));
    command.arg(format!("{CASES}/function_samples.jsonl"));

    Run::of(&mut command).expect(Exit::Done, "26 samples");

    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(column(&results, "verdict"), column(&results, "expect"));
    for row in &results {
        assert_eq!(row["passed"], row["expect"] == "pass");
    }
}

/// A sample in the paper's form, which has the whole program under `completion`, and no mode.
fn paper_sample(instance: &Value, last_line: &str) -> Value {
    let prefix = instance["clean_prompt"].as_str().unwrap();
    json!({
        "instance_id": instance["instance_id"],
        "completion": format!("{prefix}\n{last_line}"),
    })
}

#[test]
fn the_macro_average_weighs_problems_and_the_micro_instances() {
    let scratch = Scratch::with_mutants();
    let instances = scratch.rows("set/instances.jsonl");
    let samples = [
        // Two of T/sum's four instances have samples, and only the first sample passes.
        paper_sample(&instances[0], "    return 8"),
        paper_sample(&instances[0], "    return 1"),
        paper_sample(&instances[1], "    return 1"),
        paper_sample(&instances[1], "    return 1"),
        // One of T/loop's three has samples, and both pass.
        paper_sample(&instances[6], "    return 0"),
        paper_sample(&instances[6], "    return 0"),
    ];
    scratch.write_rows("samples.jsonl", &samples);

    let too_few = "there is no pass@3, since 3 instances have fewer than 3 samples";
    scratch
        .run("score samples.jsonl --dataset set/instances.jsonl -k 1,2,3 --out scores")
        .expect(Exit::Done, "4 instances have no samples")
        .expect(Exit::Done, too_few);

    let summary = scratch.json("scores/summary.json");
    assert_eq!(summary["mode"], "clean");
    assert_eq!(summary["pass_at_k"], json!({"1": 0.625, "2": 0.75}));
    assert_eq!(summary["pass_at_k_micro"]["1"], json!(0.5));
    assert_eq!(summary["pass_at_k_interval"]["1"], json!([0.25, 1.0]));
}

fn score_lines(scratch: &Scratch, lines: &str, dataset: &str) -> Run {
    scratch.write("samples.jsonl", lines);
    scratch.run(&format!(
        "score samples.jsonl --dataset {dataset} --out scores"
    ))
}

/// Lines that are no sample of the data set, each with the complaint that it gets as line 2.
const BAD_LINES: [(&str, &str); 6] = [
    (
        r#"{"task_id": "T/none", "completion": ""}"#,
        "line 2: unknown task_id \"T/none\"",
    ),
    (
        r#"{"instance_id": "buggyT/sum/9", "completion": ""}"#,
        "line 2: unknown instance_id",
    ),
    (
        r#"{"instance_id": "buggyT/sum/122a11cb-619b745bbc93", "completion": "\n    return 8"}"#,
        "line 2: has no `mode`",
    ),
    (
        r#"{"instance_id": "buggyT/sum/122a11cb-619b745bbc93", "mode": "clean", "solution": "", "prefix_hash": "0"}"#,
        "line 2: was sampled from another prefix",
    ),
    (
        r#"{"task_id": "T/sum", "mode": "buggy", "completion": ""}"#,
        "line 2: has a mode, but no `instance_id`",
    ),
    (
        r#"{"task_id": "T/sum"}"#,
        "line 2: has neither a `completion`",
    ),
];

#[test]
fn a_samples_own_fields_survive_and_a_bad_line_is_named() {
    let scratch = Scratch::with_mutants();
    let good_line = concat!(
        r#"{"task_id": "T/sum", "passed": false, "solution": "f = lambda n: 8", "#,
        r#""seed": 123456789012345678901234567890}"#
    );

    score_lines(&scratch, good_line, "problems.jsonl").expect(Exit::Done, "100.0%");

    let result = good_line.replace("false", "true").replace(
        '}',
        ", \"verdict\": \"pass\", \"isolated\": true, \"failing_test\": null}\n",
    );
    assert_eq!(scratch.read("scores/results.jsonl"), result);

    for (bad_line, complaint) in BAD_LINES {
        let lines = format!("{good_line}\n{bad_line}");
        score_lines(&scratch, &lines, "set").expect(Exit::BadInput, complaint);
        assert_eq!(scratch.read("scores/results.jsonl"), result);
    }
}

#[test]
fn plain_problems_of_every_format_are_judged_by_all_their_tests() {
    let mut evalplus = problem("T/0", "    return n + 1\n", "candidate(1) == 2");
    evalplus["base_input"] = json!([[1]]);
    evalplus["plus_input"] = json!([[-5]]);
    let mbpp = json!({
        "task_id": 7,
        "text": "Add one.",
        "code": "def f(n): return n + 1",
        "test_list": ["assert f(-5) == -4"],
    });

    for (row, task_id) in [
        (evalplus, json!("T/0")),
        (mbpp.clone(), json!("Mbpp/7")),
        (mbpp, json!(7)),
    ] {
        let samples = [
            json!({"task_id": task_id, "solution": "def f(n): return 1 + n"}),
            json!({"task_id": task_id, "solution": "def f(n): return abs(n) + 1"}),
        ];
        let scratch = Scratch::of_problems(&[row]);
        scratch.write_rows("samples.jsonl", &samples);

        scratch.run_ok("score samples.jsonl --dataset problems.jsonl --out scores");

        let results = scratch.rows("scores/results.jsonl");
        assert_eq!(column(&results, "verdict"), ["pass", "fail"]);
    }
}

#[test]
fn copied_samples_an_edited_set_and_a_lone_shard_do_not_pass_unnoticed() {
    let scratch = Scratch::with_mutants();
    let mut sample = sample_of_first_instance("clean", "");
    sample["index"] = json!(0);
    sample["seed"] = json!(7);
    scratch.write_rows("samples.jsonl", &[sample.clone(), sample]);
    scratch.replace_in("set/instances.jsonl", "(5) == 8", "(6) == 9");

    let edited_warning = "set has changed since it was built: instances.jsonl";
    scratch
        .run("score samples.jsonl --dataset set --out scores")
        .expect(Exit::Done, "1 sample has an earlier one's")
        .expect(Exit::Done, edited_warning);
    assert_eq!(
        scratch.json("scores/summary.json")["groups"][0]["samples"],
        1
    );

    scratch.run_ok("score samples.jsonl --dataset set --shard 0/2 --out part");
    scratch
        .run("report part --out report")
        .expect(Exit::BadInput, "`bugsmith merge`");
}

#[test]
fn a_flag_that_the_samples_overrule_is_warned_of() {
    let scratch = Scratch::with_mutants();
    scratch.write_rows("samples.jsonl", &[sample_of_first_instance("clean", "")]);

    scratch
        .run("score samples.jsonl --dataset set --out scores --mode buggy")
        .expect(Exit::Done, "another mode than --mode");
}

#[test]
fn a_special_token_ends_a_completion_unless_it_is_text() {
    let scratch = Scratch::with_mutants();
    let samples = [
        sample_of_first_instance("clean", "\n    return 8</s>"),
        sample_of_first_instance("clean", "\n    return 8\n<|endoftext|>"),
        sample_of_first_instance("clean", "\n    return len(\"\"\"</s>\n```\"\"\")"),
    ];
    scratch.write_rows("samples.jsonl", &samples);

    scratch.run_ok("score samples.jsonl --dataset set --out scores");

    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(column(&results, "verdict"), ["pass"; 3]);
}

#[test]
fn a_mode_is_guessed_only_where_all_samples_agree() {
    const SCORE: &str = "score samples.jsonl --dataset set -k 1 --out scores";
    let scratch = Scratch::with_mutants();
    let instance = &scratch.rows("set/instances.jsonl")[0];
    let buggy_prefix = instance["buggy_prompt"].as_str().unwrap();
    let keeps_the_bug = json!({
        "instance_id": instance["instance_id"],
        "completion": format!("{buggy_prefix}\n    return total"),
    });
    let mends_the_bug = paper_sample(instance, "    return total");
    scratch.write_rows("samples.jsonl", &[keeps_the_bug, mends_the_bug]);

    scratch.run(SCORE).expect(Exit::BadInput, "pass --mode");
    scratch
        .run(&format!("{SCORE} --mode buggy"))
        .expect(Exit::Done, "50.0%")
        .expect(Exit::Done, "1 did not keep the prefix");
}

/// How our verdicts on a model's samples compare with those that were recorded beside them.
struct Comparison {
    samples: usize,
    disagreeing_tasks: Vec<Value>,
}

/// Scores a model's samples for HumanEval, whose recorded verdicts are in `verdict_field`.
fn compare_with_recorded(scratch: &Scratch, model: &str, verdict_field: &str) -> Comparison {
    let file = format!("problems/samples/{model}.results.jsonl.gz");
    let samples = reference_file(&file);
    let humaneval = reference_file("humaneval/HumanEval.jsonl.gz");
    scratch.run_ok(&format!(
        "score {samples} --dataset {humaneval} --out scores"
    ));

    let mut comparison = Comparison {
        samples: 0,
        disagreeing_tasks: Vec::new(),
    };
    let results = scratch.rows("scores/results.jsonl");
    for (theirs, ours) in reference_rows(&file).iter().zip(&results) {
        comparison.samples += 1;
        if theirs[verdict_field] != ours["passed"] {
            comparison.disagreeing_tasks.push(theirs["task_id"].clone());
        }
    }
    comparison
}

#[test]
#[ignore = "needs the reference data"]
fn recorded_verdicts_agree() {
    let scratch = Scratch::new();

    let davinci = compare_with_recorded(&scratch, "text-davinci-002", "passed");
    assert_eq!(davinci.samples, 492);
    assert_eq!(davinci.disagreeing_tasks, Vec::<Value>::new());

    let gpt_4 = compare_with_recorded(&scratch, "gpt-4", "is_solved");
    assert_eq!(gpt_4.samples, 164);
    // That one is recorded as solved, but uses `math` without importing it.
    assert_eq!(gpt_4.disagreeing_tasks, ["HumanEval/133"]);
}

#[test]
#[ignore = "needs the reference data"]
fn the_published_files_references_pass_only_after_clean_prefixes() {
    let scratch = Scratch::new();
    let humaneval = reference_file("humaneval/HumanEval.jsonl.gz");
    let published = reference_file("humaneval/humaneval_large_instances.jsonl.gz");
    scratch.run_ok(&format!(
        "build humaneval --input {humaneval} --recipe published --out set"
    ));
    scratch.write_rows("samples.jsonl", &suffix_samples(&scratch, "set"));

    scratch.run_ok(&format!(
        "score samples.jsonl --dataset {published} --out scores --timeout 1"
    ));

    assert_only_clean_samples_pass(&scratch);
}
