//! Reads a problem set.

use std::collections::HashMap;
use std::path::Path;

use bugsmith_records::{Error, FileDigest, Problem, RecordReader};

/// Reads problems in HumanEval's format, and returns them with the hash of the file.
pub fn read_problems(path: &Path) -> Result<(Vec<Problem>, FileDigest), Error> {
    let mut reader = RecordReader::open(path)?;
    let mut lines = HashMap::new();
    let mut problems = Vec::new();
    for record in &mut reader {
        let record = record?;
        let problem: Problem = record.parse()?;
        let required = [("task_id", &problem.task_id), ("entry_point", &problem.entry_point), ("test", &problem.test)];
        if let Some((name, _)) = required.iter().find(|(_, value)| value.trim().is_empty()) {
            return Err(record.error(format!("field `{name}` is empty")));
        }
        if let Some(first) = lines.insert(problem.task_id.clone(), record.line()) {
            return Err(record.error(format!("repeated task_id {:?}, first seen on line {first}", problem.task_id)));
        }
        problems.push(problem);
    }
    Ok((problems, reader.digest()))
}
