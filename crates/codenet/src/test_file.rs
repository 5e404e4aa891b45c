//! Reads a file of tests, which has a line for each problem.

use std::path::Path;

use bugsmith_files::{Error, RecordReader};
use bugsmith_messages::{Progress, counted};
use serde::Deserialize;
use serde_json::Value;

use crate::corpus::Corpus;
use crate::test_folders::StoredTest;

#[derive(Deserialize)]
struct ProblemTests {
    #[serde(deserialize_with = "bugsmith_files::deserialize_id")]
    problem_id: String,
    /// Seconds, or a text such as `2s` or `500ms`.
    time_limit: Option<Value>,
    tests: Vec<Test>,
}

#[derive(Deserialize)]
struct Test {
    input: String,
    output: String,
}

/// Whether the file at `path` is such a file.
pub(crate) fn is_one(path: &Path) -> bool {
    let first = RecordReader::open(path)
        .ok()
        .and_then(|mut records| records.next()?.ok());
    first.is_some_and(|record| record.parse::<ProblemTests>().is_ok())
}

impl Corpus {
    pub(crate) fn read_test_file(
        &mut self,
        path: &Path,
        max_bytes: u64,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let mut reader = RecordReader::open(path)?;
        let mut too_large = 0;
        let mut has_match = false;
        for record in &mut reader {
            let record = record?;
            let row: ProblemTests = record.parse()?;
            let Some(problem) = self.problems.get_mut(row.problem_id.trim()) else {
                continue;
            };
            has_match = true;
            if let Some(limit) = &row.time_limit {
                let unclear = || {
                    record
                        .error("field `time_limit` is neither seconds nor like \"2s\" or \"500ms\"")
                };
                problem.time_limit_ms = Some(milliseconds(limit).ok_or_else(unclear)?);
            }
            for test in row.tests {
                if test.input.len().max(test.output.len()) as u64 > max_bytes {
                    too_large += 1;
                    continue;
                }
                problem.judge_tests.push(StoredTest {
                    name: format!("test {}", problem.judge_tests.len() + 1),
                    input: self.spool.add(test.input.as_bytes())?,
                    output: self.spool.add(test.output.as_bytes())?,
                });
            }
        }

        if !has_match {
            return Err(Error::input(path, "has no `problem_id` that a pair has"));
        }
        if too_large > 0 {
            let tests = counted(too_large, "test", "tests");
            progress.warn(&format!(
                "left out {tests} whose input or output is over {max_bytes} bytes"
            ));
        }
        self.digests.push(reader.digest());
        Ok(())
    }
}

fn milliseconds(limit: &Value) -> Option<u64> {
    const LONGEST_SECONDS: f64 = 600.0;
    let text = limit
        .as_str()
        .map_or_else(|| limit.to_string(), str::to_owned);
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let seconds = match unit.trim() {
        "" | "s" | "sec" => number.trim().parse().ok()?,
        "ms" => number.trim().parse::<f64>().ok()? / 1000.0,
        _ => return None,
    };
    (0.001..=LONGEST_SECONDS)
        .contains(&seconds)
        .then(|| (seconds * 1000.0).round() as u64)
}
