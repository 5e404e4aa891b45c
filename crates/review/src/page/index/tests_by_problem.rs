//! Where each contest problem's tests lie in `tests.jsonl`, and which key each generated one has.

use std::collections::HashMap;

use bugsmith_files::{Error, Span};
use bugsmith_records::TestRow;

use super::files::Files;
use super::record::ProblemEntry;
use crate::page::parallel::scan;

#[derive(Default)]
pub(super) struct TestsByProblem {
    /// By task id.
    pub(super) lines: HashMap<String, Vec<Span>>,
    /// By key.
    pub(super) generated: HashMap<String, GeneratedTest>,
}

pub(crate) struct GeneratedTest {
    pub(crate) task_id: String,
    pub(crate) name: String,
    /// Whether the build has followed a reviewer who excluded it.
    pub(crate) is_left_out: bool,
}

/// What the scan keeps of a line.
struct TestLine {
    task_id: String,
    name: String,
    /// Only a generated test has one.
    key: Option<String>,
    span: Span,
}

impl TestsByProblem {
    pub(super) fn read(files: &Files, problems: &[ProblemEntry]) -> Result<Self, Error> {
        let mut tests = Self::default();
        let Some(file) = &files.tests else {
            return Ok(tests);
        };

        let lines = scan(file, |lines, line| {
            let row: TestRow = serde_json::from_slice(line.text)?;
            lines.push(TestLine {
                key: row.key(),
                task_id: row.task_id,
                name: row.test.name,
                span: line.span,
            });
            Ok(())
        })?;
        for line in lines {
            if let Some(key) = line.key {
                let test = GeneratedTest {
                    task_id: line.task_id.clone(),
                    name: line.name,
                    is_left_out: false,
                };
                tests.generated.insert(key, test);
            }
            tests.lines.entry(line.task_id).or_default().push(line.span);
        }

        let testings = problems.iter().filter_map(|it| it.testing.as_ref());
        for row in testings.flat_map(|testing| &testing.excluded) {
            let test = GeneratedTest {
                task_id: row.task_id.clone(),
                name: row.test.name.clone(),
                is_left_out: true,
            };
            if let Some(key) = row.key() {
                tests.generated.insert(key, test);
            }
        }
        Ok(tests)
    }
}
