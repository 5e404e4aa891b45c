//! Reads AtCoder's test folders, and gives each problem the tests of its task.
//!
//! A round is one contest of a numbered series, such as ABC179. It has a folder for each of its
//! tasks, named by the task's letter, so a test is `ABC179/A/in/x` with `ABC179/A/out/x`.

mod folder;
mod layout;
mod mapping;
mod round;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use bugsmith_files::{Error, FileDigest};
use bugsmith_messages::counted;
use parking_lot::Mutex;

use self::folder::{Flaw, FolderFiles, FolderTests};
use self::layout::TestFile;
use self::mapping::Mapping;
use self::round::{Round, RoundTask};
use crate::catalog::Catalog;
use crate::spool::Spool;
use crate::tree::{self, Selection};

pub(crate) use self::folder::StoredTest;

const NO_JUDGE_TESTS: &str =
    "no problem has judge tests in --tests, so the statements' samples are the only tests";

/// What the test folders held.
pub(crate) struct JudgeTests {
    /// Each problem's tests, in the order of their names.
    pub(crate) by_problem: BTreeMap<String, Vec<StoredTest>>,
    pub(crate) digest: FileDigest,
    pub(crate) warnings: Vec<String>,
}

/// Reads the tests of the `wanted` problems, leaving out those with a file over `max_bytes`.
pub(crate) fn read(
    path: &Path,
    catalog: &Catalog,
    wanted: &BTreeSet<&str>,
    max_bytes: u64,
    spool: &mut Spool,
) -> Result<JudgeTests, Error> {
    let mut mapping = Mapping::new(catalog);
    mapping.keep_only(wanted);

    let found = find_folders(path, &mapping, max_bytes, spool)?;
    if found.rounds.is_empty() {
        return Err(Error::input(
            path,
            "holds no test folders such as ABC179/A/in and ABC179/A/out",
        ));
    }

    let assignment = assign_tests(&mapping, &found);
    let warnings = warnings(&assignment, &mapping, &found, max_bytes);
    Ok(JudgeTests {
        by_problem: assignment.by_problem,
        digest: found.digest,
        warnings,
    })
}

/// Whether the problem list has the right number of rows for a contest. It is `None` for a contest
/// outside the numbered series, whose number of tasks is not known.
pub(crate) fn is_whole_round(contest: &str, row_count: usize) -> Option<bool> {
    Some(Round::of_contest(contest)?.letters(row_count).is_some())
}

/// The folders that a walk over the tree found.
struct FoundFolders {
    /// The tests in the folders of the wanted tasks, by the folder's path.
    by_path: BTreeMap<String, FolderTests>,
    /// The paths of each task's folders. There are several if the tree holds a round twice.
    paths_by_task: BTreeMap<RoundTask, BTreeSet<String>>,
    /// Every round that the tree holds, whether or not it was wanted.
    rounds: BTreeSet<Round>,
    digest: FileDigest,
}

fn find_folders(
    path: &Path,
    mapping: &Mapping<'_>,
    max_bytes: u64,
    spool: &mut Spool,
) -> Result<FoundFolders, Error> {
    // The tree may be one round's folder, whose name is then in no entry's path.
    let root_name = tree::folder_name(path).unwrap_or_default();
    let selection = WantedTasks {
        root_name: &root_name,
        tasks: mapping.tasks.values().flatten().collect(),
        max_bytes,
        rounds_seen: Mutex::default(),
    };

    let mut files_by_path = BTreeMap::<String, FolderFiles>::new();
    let mut paths_by_task = BTreeMap::<RoundTask, BTreeSet<String>>::new();
    let digest = tree::walk(path, &selection, |entry| {
        let Some(file) = TestFile::parse(&root_name, &entry.name) else {
            return Ok(());
        };
        let files = files_by_path.entry(file.folder.clone()).or_default();
        files.add(&file, &entry.content, spool)?;
        for task in file.tasks {
            let paths = paths_by_task.entry(task).or_default();
            if !paths.contains(&file.folder) {
                paths.insert(file.folder.clone());
            }
        }
        Ok(())
    })?;

    let by_path = files_by_path
        .into_iter()
        .map(|(path, files)| (path, files.into_tests()))
        .collect();
    Ok(FoundFolders {
        by_path,
        paths_by_task,
        rounds: selection.rounds_seen.into_inner(),
        digest,
    })
}

/// Selects the files of the wanted tasks.
struct WantedTasks<'a> {
    root_name: &'a str,
    tasks: BTreeSet<&'a RoundTask>,
    max_bytes: u64,
    /// Rounds are noted here, on the reader thread, since nothing else sees the unwanted files.
    rounds_seen: Mutex<BTreeSet<Round>>,
}

impl Selection for WantedTasks<'_> {
    fn max_bytes(&self, file: &str) -> Option<u64> {
        let tasks = TestFile::parse(self.root_name, file)?.tasks;
        self.rounds_seen
            .lock()
            .extend(tasks.iter().map(|task| task.round));

        if tasks.iter().any(|task| self.tasks.contains(task)) {
            Some(self.max_bytes)
        } else {
            None
        }
    }
}

/// Which tests each problem gets.
struct Assignment {
    by_problem: BTreeMap<String, Vec<StoredTest>>,
    /// The paths of the folders that were looked at. Only their flaws are worth a warning.
    consulted: BTreeSet<String>,
}

/// Gives each problem the tests of the first of its folders that has any.
fn assign_tests(mapping: &Mapping<'_>, found: &FoundFolders) -> Assignment {
    let mut by_problem = BTreeMap::new();
    let mut consulted = BTreeSet::new();

    for (&id, tasks) in &mapping.tasks {
        let paths = tasks
            .iter()
            .filter_map(|task| found.paths_by_task.get(task))
            .flatten();
        for path in paths {
            consulted.insert(path.clone());
            let tests = &found.by_path[path].tests;
            if !tests.is_empty() {
                by_problem.insert(id.to_owned(), tests.clone());
                break;
            }
        }
    }

    Assignment {
        by_problem,
        consulted,
    }
}

/// Says which tests were left out, and why.
fn warnings(
    assignment: &Assignment,
    mapping: &Mapping<'_>,
    found: &FoundFolders,
    max_bytes: u64,
) -> Vec<String> {
    let mut warnings = Vec::new();

    let mut flaw_counts = BTreeMap::<Flaw, usize>::new();
    for path in &assignment.consulted {
        for &flaw in &found.by_path[path].flaws {
            *flaw_counts.entry(flaw).or_default() += 1;
        }
    }
    for (flaw, count) in flaw_counts {
        let tests = counted(count, "judge test", "judge tests");
        warnings.push(format!("left out {tests} {}", flaw.describe(max_bytes)));
    }

    let unlettered = mapping
        .unlettered
        .values()
        .filter(|round| found.rounds.contains(round))
        .count();
    if unlettered > 0 {
        let problems = counted(unlettered, "problem", "problems");
        warnings.push(format!(
            "left out the judge tests of {problems}: task letters are known only where the \
             problem list has a whole contest"
        ));
    }

    if assignment.by_problem.is_empty() {
        warnings.push(NO_JUDGE_TESTS.to_owned());
    }
    warnings
}
