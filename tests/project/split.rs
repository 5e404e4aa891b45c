//! `subset --split` on a project's set, whose prompts hold the answers above them in their file.

use super::with_project;
use crate::support::{Exit, Scratch, column};

const SPLIT: &str = "subset set --split train=0.5,test=0.5 --out parts";

/// A folder whose `set` is from files with so many functions each.
fn with_files(functions: &[usize]) -> Scratch {
    let scratch = with_project(&[]);
    let mut tests = String::new();
    let mut steps = 1..;
    for (file, &count) in functions.iter().enumerate() {
        let mut module = String::new();
        for step in steps.by_ref().take(count) {
            module += &format!("def add{step}(n):\n    total = n + {step}\n    return total\n");
            tests += &format!(
                "from part{file} import add{step}\ndef test_{step}(): assert add{step}(0) == {step}\n"
            );
        }
        scratch.write(&format!("project/part{file}.py"), module);
    }
    scratch.write("project/test_parts.py", tests);
    scratch.run_ok("build repo project --out set");
    scratch
}

#[test]
#[ignore = "needs pytest"]
fn no_prompt_of_one_part_holds_an_answer_of_another() {
    let scratch = with_files(&[2, 2, 2, 2]);

    for seed in 0..4 {
        scratch.run_ok(&format!("{SPLIT} --seed {seed}"));

        let train = scratch.rows("parts/train/instances.jsonl");
        let test = scratch.rows("parts/test/instances.jsonl");
        assert_eq!([train.len(), test.len()], [4, 4]);
        for (prompts, answers) in [(&train, &test), (&test, &train)] {
            let prompts = column(prompts, "clean_prompt").concat();
            for answer in column(answers, "canonical_solution") {
                assert!(!prompts.contains(answer.trim()), "{answer}");
            }
        }
    }
    assert!(
        scratch
            .read("parts/test/README.md")
            .contains("No source file is in two parts")
    );
    scratch.run_ok("rebuild parts/test --inputs project --out again");
}

#[test]
#[ignore = "needs pytest"]
fn a_large_file_goes_to_the_large_part() {
    let scratch = with_files(&[4, 1]);

    for seed in 0..6 {
        scratch.run_ok(&format!(
            "subset set --split train=0.8,test=0.2 --seed {seed} --out parts"
        ));

        assert_eq!(scratch.rows("parts/test/instances.jsonl").len(), 1);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_single_file_cannot_be_split() {
    with_files(&[2])
        .run(SPLIT)
        .expect(Exit::BadInput, "1 source file, too few for 2 parts");
}
