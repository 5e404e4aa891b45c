//! One problem's entry in the index of a corpus.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::listed::{ALPHACODE, ListedPair};
use crate::program::Program;
use crate::spool::Span;
use crate::submission::{Id, Submission};
use crate::test_folders::StoredTest;
use crate::voters::Voter;

/// The problems by id, such as `p02546`.
pub(crate) type Problems = BTreeMap<String, ContestProblem>;

/// What the inputs say of one problem. A [`Corpus`](crate::Corpus) has the texts.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ContestProblem {
    /// The title in the problem list, without the contest's name.
    pub title: Option<String>,
    /// The judge's time limit, as the problem list gives it.
    pub time_limit_ms: Option<u64>,
    /// Whether it is task A of an AtCoder contest. Only the problem list can tell.
    pub is_first_task: Option<bool>,
    /// The submissions in the build's language, in the order of their ids.
    pub submissions: Vec<Submission>,
    /// The ready-made pairs. There are none unless the pairs came from a file.
    pub listed_pairs: Vec<ListedPair>,
    /// Some accepted programs in other languages.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub voters: Vec<Voter>,
    /// CodeNet's programs, sorted by id so that they can be searched.
    pub(crate) programs: Vec<(Id, Program)>,
    /// The HTML of the problem's page.
    pub(crate) statement: Option<Span>,
    pub(crate) sample: ExtractedSample,
    pub(crate) judge_tests: Vec<StoredTest>,
}

impl ContestProblem {
    /// CodeNet's text of a submission.
    pub fn program(&self, id: Id) -> Program {
        match self.programs.binary_search_by_key(&id, |&(id, _)| id) {
            Ok(index) => self.programs[index].1,
            Err(_) => Program::MISSING,
        }
    }

    /// Whether the test folders or a database of pairs held a usable test for this problem.
    pub fn has_judge_tests(&self) -> bool {
        !self.judge_tests.is_empty()
    }
}

/// CodeNet's own extract of a statement's first sample.
#[derive(Debug, Default, Clone, Copy, Serialize, Deserialize)]
#[serde(from = "SavedSample", into = "SavedSample")]
pub(crate) struct ExtractedSample {
    pub(crate) input: Option<Span>,
    pub(crate) output: Option<Span>,
}

/// A saved corpus holds a sample as `[input, output]`.
type SavedSample = [Option<Span>; 2];

impl From<SavedSample> for ExtractedSample {
    fn from([input, output]: SavedSample) -> Self {
        Self { input, output }
    }
}

impl From<ExtractedSample> for SavedSample {
    fn from(sample: ExtractedSample) -> Self {
        [sample.input, sample.output]
    }
}

/// Whether the test with this name is the contest's own, and so within the statement's constraints.
/// RunBugRun's database also has tests that were made by mutating others.
pub fn is_from_contest(test_name: &str) -> bool {
    !test_name.starts_with(ALPHACODE)
}
