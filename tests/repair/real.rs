//! HumanEvalPack's bugs, and models' recorded repairs of them.

use super::assert_rows_score_as_built;
use crate::support::{Scratch, reference_file};

#[test]
#[ignore = "needs the reference data"]
fn the_recorded_repairs_get_their_verdicts() {
    let scratch = Scratch::new();
    let problems = reference_file("problems/humanevalpack/python.jsonl.gz");
    let repairs = reference_file("repair/humanevalfix_repairs.jsonl.gz");
    scratch.run_ok(&format!(
        "build humaneval --input {problems} --task repair --bugs given --out set"
    ));

    scratch.run_ok(&format!(
        "score {repairs} --dataset set -k 1 --out recorded"
    ));

    assert_eq!(scratch.rows("set/instances.jsonl").len(), 164);
    let results = scratch.rows("recorded/results.jsonl");
    assert_eq!(results.len(), 238);
    for result in results {
        // One passes in plain Python only since it gives the tests a wrong `poly` of its own.
        let replaces_helper = result["solution"]
            .as_str()
            .unwrap()
            .contains("(x ** len(xs) - 1)");
        assert_eq!(
            result["passed"],
            result["replayed"] == true && !replaces_helper,
            "{result}"
        );
        assert!(result["passed"] == false || result["bug_recall"] == 1.0);
    }
    assert_rows_score_as_built(&scratch);
}
