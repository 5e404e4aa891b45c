//! HumanEvalPack, which has HumanEval's fields and a file for each of six languages.

use bugsmith_files::{Error, Record};
use bugsmith_records::{Problem, StoredProblem};

pub(crate) fn convert(record: &Record) -> Result<Problem, Error> {
    let mut problem: StoredProblem = record.parse()?;

    // Its tests end by calling `check`, which the sandbox does itself.
    let final_call = format!("\ncheck({})", problem.entry_point);
    if let Some(definitions) = problem.test.trim_end().strip_suffix(&final_call) {
        problem.test = definitions.to_owned();
    }
    problem.parse().map_err(|cause| record.error(cause))
}
