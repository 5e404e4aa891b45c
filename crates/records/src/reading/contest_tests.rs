//! The tests of a data set's contest problems.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bugsmith_files::{Error, LineFile, RecordReader, Span};

use crate::schema::{Comparison, IoTest, Manifest, Owner, TestedProblem, files};

/// An index of `tests.jsonl`, whose tests can be too large to hold all at once.
#[derive(Default)]
pub struct ContestTests {
    path: PathBuf,
    /// A data set of functions has none.
    file: Option<LineFile>,
    /// Where each problem's tests lie.
    lines: HashMap<String, Vec<Span>>,
    time_limits_ms: HashMap<String, u64>,
    comparisons: HashMap<String, Comparison>,
    has_generated_tests: bool,
}

impl ContestTests {
    pub(super) fn open(folder: &Path) -> Result<Self, Error> {
        let mut index = Self {
            path: folder.join(files::TESTS),
            ..Self::default()
        };
        // A bare file of instances may lie beside someone else's files of the same names.
        if !has_our_tests(folder) {
            return Ok(index);
        }

        for record in RecordReader::open(&folder.join(files::PROBLEMS))?.allow_empty() {
            let row: TestedProblem = record?.parse()?;
            index.has_generated_tests |= row.tests.is_some_and(|tests| tests.generated > 0);
            index
                .comparisons
                .insert(row.task_id.clone(), row.comparison);
            index.time_limits_ms.insert(row.task_id, row.time_limit_ms);
        }

        let file = LineFile::open(&index.path)?;
        file.for_each_line(|line| {
            let owner: Owner = serde_json::from_slice(line.text)
                .map_err(|cause| file.parse_error(line, &cause))?;
            index
                .lines
                .entry(owner.task_id)
                .or_default()
                .push(line.span);
            Ok(())
        })?;
        index.file = Some(file);
        Ok(index)
    }

    /// Whether no problem has a test here.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Whether any problem has generated tests. They come after its real ones.
    pub fn has_generated_tests(&self) -> bool {
        self.has_generated_tests
    }

    /// How a problem's answers are compared.
    pub fn comparison(&self, task_id: &str) -> Comparison {
        self.comparisons.get(task_id).copied().unwrap_or_default()
    }

    /// A problem's tests, of which there is at least one, and its time limit in milliseconds.
    pub fn load(&self, task_id: &str) -> Result<(Vec<IoTest>, u64), Error> {
        if let Some(file) = &self.file
            && let Some(spans) = self.lines.get(task_id)
            && let Some(&time_limit_ms) = self.time_limits_ms.get(task_id)
        {
            let mut tests = Vec::new();
            for &span in spans {
                tests.push(file.read(span)?);
            }
            return Ok((tests, time_limit_ms));
        }
        let cause = format!("the tests of {task_id} are missing; use the data set's whole folder");
        Err(Error::input(&self.path, cause))
    }
}

fn has_our_tests(folder: &Path) -> bool {
    // The folder of a file that is named without one is the empty path.
    match Manifest::read(&folder.join(".")) {
        Ok(manifest) => manifest.outputs.contains_key(files::TESTS),
        Err(_) => false,
    }
}
