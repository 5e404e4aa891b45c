//! The accepted programs in other languages than a build's own, which vote on generated tests.

use std::collections::{BTreeMap, BTreeSet};

use bugsmith_records::Language;
use serde::{Deserialize, Serialize};

use crate::program::Program;
use crate::submission::{Id, Status, Submission};

/// A problem keeps so many programs in each language, of which about half are accepted. CodeNet has
/// thousands.
const MAX_PROGRAMS: usize = 40;
/// It keeps more of the metadata, since a part of CodeNet may lack many programs.
const MAX_ACCEPTED: usize = 200;

/// The languages whose programs are read.
#[derive(Debug, Clone, Default)]
pub struct Languages {
    /// That of the pairs.
    pub own: Language,
    pub voters: BTreeSet<Language>,
}

impl Languages {
    pub(crate) fn all(&self) -> impl Iterator<Item = Language> {
        self.voters.iter().copied().chain([self.own])
    }
}

/// An accepted program in another language.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Voter {
    pub language: Language,
    pub id: Id,
    pub user: Option<Id>,
    pub program: Program,
}

/// One problem's submissions in one other language. Those with the lowest ids stay, so that the
/// order in which they come does not matter.
#[derive(Default)]
pub(crate) struct Candidates {
    programs: BTreeMap<Id, Program>,
    /// The user of each accepted one.
    accepted: BTreeMap<Id, Option<Id>>,
}

impl Candidates {
    /// Whether a program is worth storing.
    pub(crate) fn wants(&self, id: Id) -> bool {
        self.programs.len() < MAX_PROGRAMS || self.programs.keys().next_back() > Some(&id)
    }

    pub(crate) fn add_program(&mut self, id: Id, program: Program) {
        self.programs.insert(id, program);
        if self.programs.len() > MAX_PROGRAMS {
            self.programs.pop_last();
        }
    }

    pub(crate) fn add_accepted(&mut self, id: Id, user: Option<Id>) {
        self.accepted.insert(id, user);
        if self.accepted.len() > MAX_ACCEPTED {
            self.accepted.pop_last();
        }
    }

    pub(crate) fn add_submission(&mut self, submission: &Submission) {
        if submission.status == Status::Accepted && !submission.is_python2 {
            self.add_accepted(submission.id, Some(submission.user));
        }
    }

    pub(crate) fn into_voters(self, language: Language) -> Vec<Voter> {
        let mut voters = Vec::new();
        for (id, program) in self.programs {
            if let Some(&user) = self.accepted.get(&id) {
                voters.push(Voter {
                    language,
                    id,
                    user,
                    program,
                });
            }
        }
        voters
    }
}

/// The candidates by their problem and their language.
pub(crate) type AllCandidates = BTreeMap<(String, Language), Candidates>;
