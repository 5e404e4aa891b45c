//! The `instance_id`, by which a sample finds its row.

use bugsmith_files::content_key;

use super::StoredProblem;

/// The hexadecimal digits that an id has of its bug's key.
const KEY_DIGITS: usize = 8;
/// The digits that it has of its row's hash. They tell apart only the rows of one bug.
const ROW_DIGITS: usize = 12;

/// How the rows of a data set get their ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IdScheme {
    /// An id ends in the start of its bug's key and a hash of its row, so it names no other row in
    /// any build.
    Content,
    /// An id ends in the row's index, as in the authors' file. Excluded rows keep their indexes.
    Published,
    /// An id ends in the row's index, and excluded rows have none. Only a rebuild writes these.
    Format1,
}

/// What the end of an id says.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IdEnding<'a> {
    /// The row's place in the whole file, and not in its problem.
    Index(usize),
    /// The start of the key of the row's mutant or pair.
    KeyStart(&'a str),
}

impl<'a> IdEnding<'a> {
    /// Takes one of our ids apart, into its task id and its ending.
    pub fn split(instance_id: &'a str) -> Option<(&'a str, Self)> {
        let (task_id, ending) = instance_id.strip_prefix("buggy")?.rsplit_once('/')?;
        match ending.split_once('-') {
            Some((key_start, _)) if key_start.len() == KEY_DIGITS => {
                Some((task_id, Self::KeyStart(key_start)))
            }
            Some(_) => None,
            None => Some((task_id, Self::Index(ending.parse().ok()?))),
        }
    }
}

pub(crate) fn indexed_id(task_id: &str, index: usize) -> String {
    format!("buggy{task_id}/{index}")
}

/// Makes the ids of one problem's rows from their content. Samples are stored under these ids, so
/// the recipe must never change.
pub(crate) struct ContentIds<'a> {
    task_id: &'a str,
    /// The tests can have megabytes, so they are hashed once for all cuts.
    problem_hash: String,
}

impl<'a> ContentIds<'a> {
    pub(crate) fn of(problem: &'a StoredProblem) -> Self {
        Self {
            task_id: &problem.task_id,
            problem_hash: content_key(&[
                &problem.task_id,
                &problem.prompt,
                &problem.entry_point,
                &problem.canonical_solution,
                &problem.test,
            ]),
        }
    }

    pub(crate) fn id(&self, key: &str, clean_prefix: &str, buggy_prefix: &str) -> String {
        let row_hash = content_key(&[self.problem_hash.as_str(), clean_prefix, buggy_prefix]);
        let task_id = self.task_id;
        format!("buggy{task_id}/{key:.KEY_DIGITS$}-{row_hash:.ROW_DIGITS$}")
    }
}
