//! What is held in memory of a data set: enough to filter and search, and where the rest is.
//!
//! Each line of the `files` becomes a `fragment`, with the help of some `shortcuts`. Then `groups`
//! joins the fragments of one key into a `record`, and `orders` sorts the records. The tests and
//! a project's snapshot can be large, and are read only once a page needs them.

mod content;
mod files;
mod fragment;
mod groups;
mod orders;
mod record;
mod reference;
mod shortcuts;
mod tests_by_problem;
mod text;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use bugsmith_files::Error;
use bugsmith_records::{Funnel, Language, Manifest, Snapshot, SuiteTest, TestRow, problem_key};
use files::Files;
use groups::Groups;
use once_cell::sync::OnceCell;
use orders::Orders;
use tests_by_problem::TestsByProblem;

use super::parallel::scan;

pub(super) use content::Content;
pub(super) use record::{ProblemEntry, Record};
pub(super) use tests_by_problem::GeneratedTest;

/// A larger limit is shown as this one, so that sums of distances cannot overflow.
const MAX_DISTANCE_LIMIT: u64 = 1 << 24;

/// A record's *place* is its position in `records`.
pub(super) struct Index {
    pub(super) manifest: Manifest,
    pub(super) funnel: Funnel,
    pub(super) records: Vec<Record>,
    pub(super) problems: Vec<ProblemEntry>,
    pub(super) orders: Orders,
    pub(super) files: Files,
    /// The tests of a project that do not count.
    pub(super) set_aside: Vec<SuiteTest>,
    problems_by_key: OnceCell<HashMap<String, usize>>,
    tests: OnceCell<TestsByProblem>,
    snapshot_path: PathBuf,
    /// It holds none if the file cannot be read.
    snapshot: OnceCell<Option<Snapshot>>,
}

impl Index {
    pub(super) fn read(folder: &Path) -> Result<Self, Error> {
        // A missing folder is reported as such, and not as a missing manifest.
        folder.metadata().map_err(Error::reading(folder))?;
        let manifest = Manifest::read(folder)?;
        let Some(funnel) = manifest.funnel.clone() else {
            let kind = manifest.kind;
            let cause = format!("is no data set, but another kind of output ({kind})");
            return Err(Error::input(folder, cause));
        };

        let files = Files::open(folder)?;
        let Groups {
            records,
            mut problems,
        } = Groups::read(&files)?;
        let orders = Orders::new(&records, &problems);
        for &place in &orders.by_problem {
            problems[records[place].problem].places.push(place);
        }
        Ok(Self {
            orders,
            set_aside: read_set_aside(&files)?,
            problems_by_key: OnceCell::new(),
            tests: OnceCell::new(),
            snapshot_path: std::path::absolute(folder.join(bugsmith_records::files::SNAPSHOT))
                .map_err(Error::reading(folder))?,
            snapshot: OnceCell::new(),
            manifest,
            funnel,
            records,
            problems,
            files,
        })
    }

    /// The language of all its programs.
    pub(super) fn language(&self) -> Language {
        self.manifest.language.unwrap_or_default()
    }

    /// The place of the record with this key.
    pub(super) fn find(&self, key: &str) -> Option<usize> {
        let by_key = &self.orders.by_key;
        let rank = by_key.binary_search_by_key(&key, |&place| &self.records[place].key);
        Some(by_key[rank.ok()?])
    }

    pub(super) fn problem_of(&self, record: &Record) -> &ProblemEntry {
        &self.problems[record.problem]
    }

    pub(super) fn records_of(&self, problem: &ProblemEntry) -> impl Iterator<Item = &Record> {
        problem.places.iter().map(|&place| &self.records[place])
    }

    pub(super) fn problem_with_id(&self, task_id: &str) -> Option<&ProblemEntry> {
        self.problem_with_key(&problem_key(task_id))
    }

    /// The problem that a decision with this key is about.
    pub(super) fn problem_with_key(&self, key: &str) -> Option<&ProblemEntry> {
        let positions = self.problems_by_key.get_or_init(|| {
            let mut positions = HashMap::new();
            for (position, problem) in self.problems.iter().enumerate() {
                positions.insert(problem_key(&problem.id), position);
            }
            positions
        });
        Some(&self.problems[*positions.get(key)?])
    }

    /// The generated test that a decision with this key is about.
    pub(super) fn test_with_key(&self, key: &str) -> Result<Option<&GeneratedTest>, Error> {
        Ok(self.tests()?.generated.get(key))
    }

    /// A contest problem's tests, without those that the build left out.
    pub(super) fn tests_of(&self, problem: &ProblemEntry) -> Result<Vec<TestRow>, Error> {
        match (&self.files.tests, self.tests()?.lines.get(&problem.id)) {
            (Some(file), Some(spans)) => spans.iter().map(|&span| file.read(span)).collect(),
            _ => Ok(Vec::new()),
        }
    }

    fn tests(&self) -> Result<&TestsByProblem, Error> {
        self.tests
            .get_or_try_init(|| TestsByProblem::read(&self.files, &self.problems))
    }

    /// The edit distance that pairs must stay under. Mutants have none.
    pub(super) fn distance_limit(&self) -> Option<usize> {
        let limit = self.manifest.settings.get("max_distance")?.as_u64()?;
        Some(limit.min(MAX_DISTANCE_LIMIT) as usize)
    }
}

fn read_set_aside(files: &Files) -> Result<Vec<SuiteTest>, Error> {
    let Some(suite) = &files.suite else {
        return Ok(Vec::new());
    };
    let tests = scan(suite, |tests, line| {
        tests.push(serde_json::from_slice(line.text)?);
        Ok(())
    })?;
    Ok(SuiteTest::set_aside_of(&tests))
}
