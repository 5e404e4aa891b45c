//! What a file of ready-made pairs holds.

use std::collections::BTreeMap;

use bugsmith_files::FileDigest;
use bugsmith_records::Language;
use serde::{Deserialize, Serialize};

use crate::program::Program;
use crate::submission::{Id, Status};
use crate::test_folders::StoredTest;
use crate::voters::AllCandidates;

/// A pair as a file lists it.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct ListedPair {
    /// The id and the text of the program that the judge rejected.
    pub rejected: (Id, Program),
    /// The id and the text of the program that the judge accepted.
    pub accepted: (Id, Program),
    /// The status of the rejected program.
    pub status: Status,
    /// Whether the ids are CodeNet's, as FixEval's are. RunBugRun's first release has its own.
    pub has_codenet_ids: bool,
    /// Who wrote the two programs, if the file says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<Id>,
}

/// What a file of pairs held.
pub(crate) struct PairFile {
    /// Each problem's pairs, in the file's order.
    pub(crate) by_problem: BTreeMap<String, Vec<ListedPair>>,
    /// Each problem's tests. Only a database has any.
    pub(crate) tests: BTreeMap<String, Vec<StoredTest>>,
    /// The accepted programs of the pairs in the languages that vote.
    pub(crate) candidates: AllCandidates,
    pub(crate) digest: FileDigest,
}

impl PairFile {
    pub(super) fn new(digest: FileDigest) -> Self {
        Self {
            by_problem: BTreeMap::new(),
            tests: BTreeMap::new(),
            candidates: AllCandidates::new(),
            digest,
        }
    }
}

impl ListedPair {
    /// Makes its accepted program one of the `candidates`.
    pub(super) fn offer_to(
        self,
        candidates: &mut AllCandidates,
        problem: String,
        language: Language,
    ) {
        let own = candidates.entry((problem, language)).or_default();
        let (id, program) = self.accepted;
        own.add_program(id, program);
        own.add_accepted(id, self.user);
    }
}
