//! Decides an input's answer from the replies of all witnesses.

use std::cmp::Reverse;

use bugsmith_codenet::Id;
use bugsmith_judge::{Reply, as_evidence};
use bugsmith_records::{Failure, Votes};
use bugsmith_testgen::Promise;

use super::doubts;
use super::witnesses::Witnesses;

/// What the replies to one input come to.
pub(super) enum Ruling {
    Unanimous(String),
    /// More than half of the users give this answer.
    Majority {
        answer: String,
        /// The places of the other programs among the witnesses.
        outvoted: Vec<usize>,
    },
    /// Some program is wrong, and nothing tells which.
    Split(Failure),
    /// The programs of several users all fail, or an answer breaks a promise. So the input is taken
    /// to be invalid.
    Refused,
    /// No program is shown to be wrong, but not all have answered, or all may have rounded.
    Open,
}

/// The replies to one input, of which each witness has one.
pub(super) struct Vote<'a> {
    pub(super) witnesses: &'a Witnesses<'a>,
    pub(super) input: &'a str,
    pub(super) replies: &'a [Reply],
}

/// How the users stand to one answer. One whose programs differ is against it.
struct Count {
    in_favour: usize,
    against: usize,
}

impl Vote<'_> {
    pub(super) fn ruling(&self, promises: &[Promise]) -> Ruling {
        let answers = Vec::from_iter(self.replies.iter().filter_map(printed));
        let breaks_promise = |answer: &&str| promises.iter().any(|one| !one.is_kept_by(answer));
        let failing = self.count(|reply| *reply == Reply::Fails).in_favour;
        let is_invalid = failing > 1 || !promises.is_empty();
        if answers.iter().any(breaks_promise) || (answers.is_empty() && failing > 0 && is_invalid) {
            return Ruling::Refused;
        }
        if answers.is_empty() && failing > 0 {
            let message = "the only accepted program fails on this input".to_owned();
            return Ruling::Split(dispute(self.input, message));
        }

        // Where numbers may be off a little, one answer can be near to more of the others.
        let lead_of = |answer: &&&str| Reverse(self.count_for(answer).in_favour);
        let Some(&answer) = answers.iter().min_by_key(lead_of) else {
            return Ruling::Open;
        };
        let outvoted = self.dissenters(answer);
        let Some(&dissenter) = outvoted.first() else {
            if self.replies.contains(&Reply::TooCostly) || self.may_all_round(answer) {
                return Ruling::Open;
            }
            return Ruling::Unanimous(answer.to_owned());
        };

        if promises_an_answer(promises) {
            Ruling::Refused
        } else if self.is_settled_by(answer, &outvoted) {
            let answer = answer.to_owned();
            Ruling::Majority { answer, outvoted }
        } else {
            let message = difference(answer, &self.replies[dissenter]);
            Ruling::Split(dispute(self.input, message))
        }
    }

    /// Who gives this `answer`, and who does not.
    pub(super) fn votes_on(&self, answer: &str) -> Votes {
        let mut votes = Votes::default();
        let mut users = Vec::new();
        for (witness, reply) in self.witnesses.all.iter().zip(self.replies) {
            let id = witness.submission.to_string();
            if self.is_for(answer, reply) {
                let is_own = |user: &Option<Id>| user.is_some() && *user == witness.user;
                if let Some(place) = users.iter().position(is_own) {
                    votes.agreed[place].push(id);
                } else {
                    users.push(witness.user);
                    votes.agreed.push(vec![id]);
                }
            } else if *reply != Reply::TooCostly {
                votes.outvoted.push(id);
            }
        }
        votes
    }

    fn is_settled_by(&self, answer: &str, outvoted: &[usize]) -> bool {
        let Count { in_favour, against } = self.count_for(answer);
        let statement = &self.witnesses.problem.statement.parts;
        let mut others = outvoted
            .iter()
            .filter_map(|&place| printed(&self.replies[place]));
        if others.any(|other| doubts::is_better(other, answer, statement)) {
            return in_favour > against + 1;
        }
        // One exact program is no majority, though it takes the vote from all that round.
        in_favour > against && in_favour > 1 && !self.may_all_round(answer)
    }

    fn may_all_round(&self, answer: &str) -> bool {
        self.witnesses.are_all_inexact() && doubts::is_past_floats(self.input, answer)
    }

    /// Whether no exact program has this reply, on an input that may be too much for the others.
    fn seems_rounded(&self, reply: &Reply) -> bool {
        let Some(answer) = printed(reply) else {
            return false;
        };
        let mut all = self.witnesses.all.iter().zip(self.replies);
        let is_exact = all.any(|(witness, own)| !witness.is_inexact && self.is_for(answer, own));
        !is_exact
            && !self.witnesses.are_all_inexact()
            && doubts::may_be_past_floats(self.input, answer)
    }

    fn is_for(&self, answer: &str, reply: &Reply) -> bool {
        let comparison = self.witnesses.problem.row.comparison;
        printed(reply).is_some_and(|own| comparison.accepts(answer, own))
    }

    /// The places of the witnesses that fail, or give another answer.
    fn dissenters(&self, answer: &str) -> Vec<usize> {
        let mut places = Vec::new();
        for (place, reply) in self.replies.iter().enumerate() {
            if *reply != Reply::TooCostly && !self.is_for(answer, reply) {
                places.push(place);
            }
        }
        places
    }

    fn count_for(&self, answer: &str) -> Count {
        self.count(|reply| self.is_for(answer, reply))
    }

    fn count(&self, is_in_favour: impl Fn(&Reply) -> bool) -> Count {
        let mut by_user: Vec<(Option<Id>, bool)> = Vec::new();
        for (witness, reply) in self.witnesses.all.iter().zip(self.replies) {
            if *reply == Reply::TooCostly || self.seems_rounded(reply) {
                continue;
            }
            let is_own =
                |(user, _): &&mut (Option<Id>, bool)| user.is_some() && *user == witness.user;
            match by_user.iter_mut().find(is_own) {
                Some((_, vote)) => *vote &= is_in_favour(reply),
                None => by_user.push((witness.user, is_in_favour(reply))),
            }
        }
        let in_favour = by_user.iter().filter(|(_, vote)| *vote).count();
        Count {
            in_favour,
            against: by_user.len() - in_favour,
        }
    }
}

fn printed(reply: &Reply) -> Option<&str> {
    match reply {
        Reply::Printed(answer) => Some(answer),
        Reply::Fails | Reply::TooCostly => None,
    }
}

/// Programs may do anything where there is no answer, so a difference then shows no mistake.
pub(super) fn promises_an_answer(promises: &[Promise]) -> bool {
    promises.iter().any(Promise::is_of_existence)
}

pub(super) fn dispute(input: &str, message: String) -> Failure {
    Failure {
        input: Some(as_evidence(input)),
        ..Failure::from_message(message)
    }
}

fn difference(one: &str, other: &Reply) -> String {
    let other = match other {
        Reply::Printed(other) => format!("prints {:?}", as_evidence(other.trim())),
        Reply::Fails | Reply::TooCostly => "fails".to_owned(),
    };
    let one = as_evidence(one.trim());
    format!("one accepted program prints {one:?}, and another {other}")
}
