//! Shrinks each row to a hash of each field, so that two whole data sets fit in memory.

use std::collections::HashMap;

use bugsmith_files::{Error, content_key};
use bugsmith_records::{ContestTests, Dataset, Instance, Row, Tests};
use serde::Serialize;

/// The fields that are compared. Those that say most about which row it is come first.
pub(super) const FIELDS: [&str; 7] = [
    "task_id",
    "clean_prompt",
    "buggy_prompt",
    "prompt",
    "entry_point",
    "canonical_solution",
    "test",
];

/// Enough of a row to compare it and to show it.
#[derive(Debug, Clone, Serialize)]
pub struct Brief {
    pub instance_id: String,
    /// The key of its mutant or pair. A bare file has no keys.
    pub key: Option<String>,
    /// The first line of the buggy prefix that the clean one does not have in that place.
    pub buggy_line: String,
    /// A hash of each of the [`FIELDS`].
    #[serde(skip)]
    pub(super) hashes: [u128; FIELDS.len()],
    /// The number of rows before it.
    #[serde(skip)]
    pub(super) place: usize,
    #[serde(skip)]
    is_contest: bool,
}

impl Brief {
    fn new(row: Row, place: usize, test_hash: u128) -> Self {
        let instance = row.instance;
        Self {
            key: row.evidence.map(|evidence| evidence.key),
            buggy_line: first_buggy_line(&instance).to_owned(),
            hashes: [
                hash(&[&instance.task_id]),
                hash(&[&instance.clean_prompt]),
                hash(&[&instance.buggy_prompt]),
                hash(&[&instance.prompt]),
                hash(&[&instance.entry_point]),
                hash(&[&instance.canonical_solution]),
                test_hash,
            ],
            place,
            is_contest: row.problem.tests == Tests::Stdio,
            instance_id: instance.instance_id,
        }
    }

    pub(super) fn is_contest(&self) -> bool {
        self.is_contest
    }

    pub(super) fn fields_that_differ_from(&self, other: &Self) -> Vec<&'static str> {
        let mut fields = Vec::new();
        for (index, field) in FIELDS.into_iter().enumerate() {
            if self.hashes[index] != other.hashes[index] {
                fields.push(field);
            }
        }
        fields
    }
}

/// Reads every row. A contest problem's `test` only points to its tests, so those are hashed in its
/// place if `contest_tests` are given.
pub(super) fn read_briefs(
    dataset: &Dataset,
    contest_tests: Option<&ContestTests>,
) -> Result<Vec<Brief>, Error> {
    let mut hasher = TestHasher {
        contest_tests,
        by_task_id: HashMap::new(),
    };
    let mut briefs = Vec::new();
    for row in dataset.rows()? {
        let row = row?;
        let test_hash = hasher.hash_tests_of(&row)?;
        briefs.push(Brief::new(row, briefs.len(), test_hash));
    }
    Ok(briefs)
}

/// Hashes the tests of rows, and reads those of each contest problem only once.
struct TestHasher<'a> {
    contest_tests: Option<&'a ContestTests>,
    by_task_id: HashMap<String, u128>,
}

impl TestHasher<'_> {
    fn hash_tests_of(&mut self, row: &Row) -> Result<u128, Error> {
        match row.problem.tests {
            Tests::Function(_) | Tests::Oracle(_) | Tests::Pytest(_) => {
                Ok(hash(&[&row.instance.test]))
            }
            Tests::Stdio => self.hash_contest_tests(&row.instance),
        }
    }

    fn hash_contest_tests(&mut self, instance: &Instance) -> Result<u128, Error> {
        let Some(contest_tests) = self.contest_tests else {
            return Ok(hash(&[&instance.test]));
        };
        if let Some(&known) = self.by_task_id.get(&instance.task_id) {
            return Ok(known);
        }

        let (tests, _time_limit) = contest_tests.load(&instance.task_id)?;
        let mut parts: Vec<&str> = Vec::new();
        for test in &tests {
            parts.push(&test.input);
            parts.push(&test.output);
        }
        // The same tests judge otherwise under another comparison.
        let comparison = format!("{:?}", contest_tests.comparison(&instance.task_id));
        parts.push(&comparison);
        let tests_hash = hash(&parts);
        self.by_task_id.insert(instance.task_id.clone(), tests_hash);
        Ok(tests_hash)
    }
}

/// The key of `parts` as a number, which takes less memory than its 32 hexadecimal digits.
fn hash(parts: &[&str]) -> u128 {
    u128::from_str_radix(&content_key(parts), 16).unwrap_or_default()
}

fn first_buggy_line(instance: &Instance) -> &str {
    let mut clean_lines = instance.clean_prompt.lines();
    for line in instance.buggy_prompt.lines() {
        if clean_lines.next() != Some(line) {
            return line.trim();
        }
    }
    ""
}
