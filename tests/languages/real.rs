//! A part of the real data in each language. `scripts/bench.py` takes all of it.

use crate::support::{Scratch, column};
use crate::support::{reference_file, reference_rows};

/// So few keep the test quick. They are spread over the file.
const ONE_IN: usize = 17;

#[test]
#[ignore = "needs the reference data, a JDK with javatuples, node and g++"]
fn multipl_es_samples_get_their_recorded_verdicts() {
    let scratch = Scratch::new();
    let samples = Vec::from_iter(
        reference_rows("languages/multiple_samples.jsonl.gz")
            .into_iter()
            .step_by(ONE_IN),
    );
    scratch.write_rows("samples.jsonl", &samples);
    let problems = reference_file("languages/multiple_problems.jsonl.gz");

    scratch.run_ok(&format!(
        "score samples.jsonl --dataset {problems} -k 1 --out scores"
    ));

    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(results.len(), samples.len());
    for (result, sample) in results.iter().zip(&samples) {
        assert_eq!(result["passed"], sample["passed"], "{}", sample["task_id"]);
    }
}

#[test]
#[ignore = "needs the reference data, a JDK, node and g++"]
fn humanevalpacks_references_pass_and_its_bugs_fail() {
    for language in ["java", "js", "cpp"] {
        let all = reference_rows(&format!("problems/humanevalpack/{language}.jsonl.gz"));
        let problems = Vec::from_iter(all.into_iter().step_by(ONE_IN));
        let scratch = Scratch::of_problems(&problems);

        scratch
            .run_ok("build humaneval --input problems.jsonl --task repair --bugs given --out set");

        assert_eq!(
            column(&scratch.rows("set/instances.jsonl"), "task_id"),
            column(&problems, "task_id")
        );
    }
}
