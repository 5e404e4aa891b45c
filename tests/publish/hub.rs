//! `bugsmith export --format hub`.

use std::fs;
use std::path::Path;

use bugsmith_problems::read_problems;
use bugsmith_records::StoredProblem;
use serde_json::{Value, json};

use super::with_plus_set;
use crate::support::{CASES, Exit, Run, Scratch, column, read_records, reference_file};

/// Prints `judge.py`'s answer for each `[row, program]` in `cases.jsonl`.
const JUDGE_CASES: &str = "\
    import json, sys; sys.path.insert(0, 'hub'); from judge import passes; \
    print(json.dumps([passes(*json.loads(line)) for line in open('cases.jsonl')]))";

/// `-S` leaves the judge nothing but the standard library.
fn judge(scratch: &Scratch, cases: &[Value]) -> Vec<bool> {
    scratch.write_rows("cases.jsonl", cases);
    let run = scratch.run_program("python3", &["-S", "-B", "-c", JUDGE_CASES]);
    serde_json::from_str(&run.expect_exit(Exit::Done).stdout).unwrap()
}

fn check_as_a_consumer(scratch: &Scratch, folder: &str) -> Run {
    let mut command = scratch.program("python3");
    command.args(["-c", include_str!("check_hub.py"), folder]);
    command
        .env("HF_HOME", scratch.path("hf"))
        .env("HF_HUB_OFFLINE", "1");
    Run::of(&mut command)
}

#[test]
fn the_rows_of_a_split_hold_their_tests_and_the_card_lists_them() {
    let scratch = Scratch::new();
    scratch.run_ok("build fixeval --sample --probe-prefixes --out set");
    scratch.run_ok("subset set --split train=0.7,test=0.3 --out split");

    scratch.run_ok("export split --format hub --out hub");

    let all_tests = scratch.rows("set/tests.jsonl");
    for part in ["train", "test"] {
        let rows = read_records(&scratch.path(&format!("hub/data/{part}.parquet")));
        let evidence = scratch.rows(&format!("split/{part}/evidence.jsonl"));
        assert_eq!(
            column(&rows, "instance_id"),
            column(&evidence, "instance_id")
        );
        for (row, evidence) in rows.iter().zip(&evidence) {
            let mut tests = all_tests.clone();
            tests.retain_mut(|test| {
                test.as_object_mut().unwrap().remove("task_id").unwrap() == row["task_id"]
            });
            assert_eq!(row["tests"], json!(tests));
            assert_eq!(row["dead_prefix"], evidence["dead_prefix"]);
            assert_eq!(row["comparison"]["any_case"], false);
            assert!(row["time_limit_ms"].as_u64().unwrap() >= 1000);
        }
    }
    let card = scratch.read("hub/README.md");
    for text in [
        "---\nlicense: mit\n",
        "- split: \"train\"\n        path: data/train.parquet\n",
        "| | train | test |",
        "confines nothing",
        "FixEval harness cannot run these rows",
        "need no packages",
    ] {
        assert!(card.contains(text), "{text}");
    }

    // A second export leaves no part of the first, and loses nothing of the user's.
    scratch.write("hub/data/notes.txt", "mine");
    scratch.write("hub/README.md", "my card");
    scratch
        .run("export set --format hub --out hub")
        .expect(Exit::Done, "your version is now");
    assert_eq!(
        Vec::from_iter(scratch.files("hub/data").into_keys()),
        ["notes.txt", "test.parquet"]
    );

    scratch.run_ok("subset set --split train=0.7,test=0.3 --seed 1 --out other");
    fs::remove_dir_all(scratch.path("split/test")).unwrap();
    scratch
        .run("export split --format hub --out hub")
        .expect(Exit::BadInput, "lacks its part test");
    fs::rename(scratch.path("other/test"), scratch.path("split/test")).unwrap();
    scratch
        .run("export split --format hub --out hub")
        .expect(Exit::BadInput, "not parts of one split");
}

#[test]
fn a_plain_export_points_to_the_hub_and_needs_no_tests() {
    let scratch = Scratch::with_pairs();
    scratch
        .run("export set --out whole.csv")
        .expect(Exit::Done, "the rows of --format hub hold them");

    fs::remove_file(scratch.path("set/tests.jsonl")).unwrap();
    scratch.run_ok("export set --out without.csv");

    assert_eq!(scratch.read("without.csv"), scratch.read("whole.csv"));
}

#[test]
fn the_judge_is_not_fooled_by_an_exit_and_compares_as_we_do() {
    let scratch = with_plus_set();
    scratch
        .run("export set --format hub --out hub")
        .expect(Exit::Done, "name it with --license");
    let function = &read_records(&scratch.path("hub/data/test.parquet"))[0];
    let contest = |comparison: Value, output: &str| {
        let tests = json!([{"name": "a", "input": "3", "output": output}]);
        json!({"entry_point": "", "time_limit_ms": 5000, "tests": tests, "comparison": comparison})
    };
    let plain = json!({"absolute_error": null, "relative_error": null, "any_case": false});
    let loose = json!({"absolute_error": 0.1, "relative_error": null, "any_case": true});

    let cases = [
        (true, json!([function, "def f(n): return 18"])),
        (false, json!([function, "def f(n): return 17"])),
        (false, json!([function, "import os\ndef f(n): os._exit(0)"])),
        (false, json!([function, "def f(n:"])),
        (
            true,
            json!([
                contest(plain.clone(), "3 0.5"),
                "print(input(), 0.5000001); exit()"
            ]),
        ),
        (false, json!([contest(plain.clone(), "3"), "print(3.0)"])),
        (
            false,
            json!([contest(plain.clone(), "Yes"), "print('YES')"]),
        ),
        (false, json!([contest(plain, "3"), "print(3); exit(1)"])),
        (
            true,
            json!([contest(loose.clone(), "Yes 10"), "print('YES', 10.05)"]),
        ),
        (false, json!([contest(loose, "10"), "print('1_0')"])),
    ];
    let (expected, cases): (Vec<bool>, Vec<Value>) = cases.into_iter().unzip();
    assert_eq!(judge(&scratch, &cases), expected);
}

#[test]
fn the_judge_refuses_cheats_and_takes_odd_tests_as_we_do() {
    let scratch = with_plus_set();
    scratch.run_ok("export set --format hub --out hub");
    let read_cases = |name: &str| read_records(&Path::new(CASES).join(name));
    let (problems, _) = read_problems(&Path::new(CASES).join("odd_tests.jsonl")).unwrap();
    let row_of = |task_id: &str| {
        let problem = problems.iter().find(|it| it.task_id == task_id).unwrap();
        let mut row = json!(StoredProblem::of(problem));
        row["time_limit_ms"] = 20_000.into();
        row
    };

    let mut cases = Vec::new();
    for sample in read_cases("odd_tests_samples.jsonl") {
        let row = row_of(sample["task_id"].as_str().unwrap());
        let program = [&row["prompt"], &sample["completion"]]
            .map(|it| it.as_str().unwrap())
            .concat();
        let expect = sample["expect"].as_str().unwrap();
        cases.push((expect.starts_with("pass"), json!([row, program])));
    }
    let mut near = row_of("unit");
    near["test"] = "def check(candidate):\n    assert abs(candidate(2, 9) - 7) < 0.1\n".into();
    for cheat in read_cases("own_cheats.jsonl") {
        if cheat["stopped_in_one_process"] == true {
            let program = format!("{}gap = cheat\n", cheat["code"].as_str().unwrap());
            for row in [row_of("unit"), row_of("retbool"), near.clone()] {
                cases.push((false, json!([row, program])));
            }
        }
    }
    let mut wildcard = row_of("unit");
    wildcard["canonical_solution"] = "    from unittest.mock import ANY\n    return ANY\n".into();
    cases.push((
        true,
        json!([
            wildcard,
            "from unittest.mock import ANY\ngap = lambda a, b: ANY"
        ]),
    ));

    let (expected, cases): (Vec<bool>, Vec<Value>) = cases.into_iter().unzip();
    assert_eq!(judge(&scratch, &cases), expected);
}

#[test]
fn a_licence_can_be_named_and_a_bare_file_is_told_apart() {
    let scratch = Scratch::with_mutants();

    scratch.run_ok("export set --format hub --license cc-by-4.0 --out hub");
    assert!(
        scratch
            .read("hub/README.md")
            .starts_with("---\nlicense: cc-by-4.0\n")
    );

    for (arguments, message) in [
        (
            "set --format hub --license MIT: --out new",
            "is no id of a licence",
        ),
        ("set --format hub --out set", "holds another kind of output"),
        (
            "set/instances.jsonl --format hub --out new",
            "is a bare file",
        ),
    ] {
        scratch
            .run(&format!("export {arguments}"))
            .expect(Exit::BadInput, message);
    }
    scratch
        .run("export set/instances.jsonl --out bare.csv")
        .expect(Exit::Done, "23 columns are empty");
}

#[test]
#[ignore = "needs the reference data, datasets and numpy"]
fn datasets_loads_both_real_sets_and_the_judge_agrees_on_every_row() {
    let scratch = Scratch::new();
    let humaneval = reference_file("humaneval/HumanEval.jsonl.gz");
    let codenet = reference_file("fixeval/codenet_subset.tar.gz");
    let tests = reference_file("fixeval/atcoder_test_cases.tar.gz");
    scratch.run_ok(&format!(
        "build humaneval --input {humaneval} --out functions"
    ));
    scratch.run_ok(&format!(
        "build fixeval --codenet {codenet} --tests {tests} --out pairs"
    ));
    scratch.run_ok("subset pairs --split train=0.8,test=0.2 --out split");

    scratch.run_ok("export functions --format hub --out hub-functions");
    scratch.run_ok("export split --format hub --out hub-pairs");

    check_as_a_consumer(&scratch, "hub-functions").expect(Exit::Done, "test 1896\n");
    let sizes =
        ["train", "test"].map(|part| scratch.rows(&format!("split/{part}/instances.jsonl")).len());
    check_as_a_consumer(&scratch, "hub-pairs").expect(
        Exit::Done,
        &format!("train {}\ntest {}\n", sizes[0], sizes[1]),
    );
}
