//! Which submissions make a pair.
//!
//! If a file of pairs lists some for a problem, those are its pairs. Otherwise each submission that
//! was not accepted makes a pair with its user's next accepted one.

use std::collections::HashSet;

use bugsmith_codenet::{ContestProblem, Id, ListedPair, Program, Status, Submission, Voter};
use bugsmith_records::Language;

/// A rejected and an accepted submission, whose texts have not been read yet.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair {
    pub(crate) rejected: Side,
    pub(crate) accepted: Side,
    /// What the judge said of the rejected submission.
    pub(crate) status: Status,
    /// Whether this is the user's last rejection before the acceptance. It is `None` without dates.
    pub(crate) is_last_rejection: Option<bool>,
    pub(crate) is_python2: bool,
    /// A file of pairs may not say who wrote them.
    pub(crate) user: Option<Id>,
}

/// One of the two submissions of a pair.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Side {
    pub(crate) id: Id,
    /// Where the corpus keeps its text.
    pub(crate) program: Program,
}

impl Side {
    /// The submission with its text from CodeNet.
    fn original(problem: &ContestProblem, id: Id) -> Self {
        let program = problem.program(id);
        Self { id, program }
    }

    /// The submission with its text from a file of pairs.
    fn listed((id, program): (Id, Program)) -> Self {
        Self { id, program }
    }
}

/// Which submissions count when the last rejection is looked for. A judge's fault never does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rejections {
    /// Runtime and compile errors are passed over.
    WithoutErrors,
    WithErrors,
}

impl Rejections {
    fn include(self, status: Status) -> bool {
        match status {
            Status::Rejected => true,
            Status::RuntimeError | Status::CompileError => self == Self::WithErrors,
            Status::Accepted | Status::JudgeFault => false,
        }
    }
}

/// The problem's pairs in the order of their ids, so that the order of the input does not matter.
pub(crate) fn pairs(problem: &ContestProblem, rejections: Rejections) -> Vec<Pair> {
    let dated = by_date(&problem.submissions, rejections);
    let mut pairs = if problem.listed_pairs.is_empty() {
        dated.iter().map(|dated| dated.to_pair(problem)).collect()
    } else {
        listed_pairs(problem, &dated)
    };
    pairs.sort_by_key(|pair| (pair.rejected.id, pair.accepted.id));
    pairs
}

/// The accepted programs that are not in Python 2: those of the `pairs`, then all of CodeNet's in
/// their `language`, and then those in other languages.
pub(crate) fn accepted_programs(
    problem: &ContestProblem,
    pairs: &[Pair],
    language: Language,
) -> Vec<Voter> {
    let voter = |user, side: Side| Voter {
        language,
        id: side.id,
        user,
        program: side.program,
    };
    let mut programs = Vec::new();
    for pair in pairs.iter().filter(|pair| !pair.is_python2) {
        programs.push(voter(pair.user, pair.accepted));
    }
    for submission in &problem.submissions {
        if submission.status == Status::Accepted && !submission.is_python2 {
            programs.push(voter(
                Some(submission.user),
                Side::original(problem, submission.id),
            ));
        }
    }
    programs.extend(&problem.voters);
    programs
}

/// A submission that was not accepted, with its user's next accepted one.
struct DatedPair<'a> {
    rejected: &'a Submission,
    accepted: &'a Submission,
    is_last_rejection: bool,
}

impl DatedPair<'_> {
    fn to_pair(&self, problem: &ContestProblem) -> Pair {
        Pair {
            rejected: Side::original(problem, self.rejected.id),
            accepted: Side::original(problem, self.accepted.id),
            status: self.rejected.status,
            is_last_rejection: Some(self.is_last_rejection),
            is_python2: self.rejected.is_python2 || self.accepted.is_python2,
            user: Some(self.accepted.user),
        }
    }
}

fn by_date(submissions: &[Submission], rejections: Rejections) -> Vec<DatedPair<'_>> {
    let mut sorted: Vec<&Submission> = submissions.iter().collect();
    sorted.sort_unstable_by_key(|submission| {
        // Within the same second, an acceptance is taken to come last.
        let is_accepted = submission.status == Status::Accepted;
        (submission.user, submission.date, is_accepted, submission.id)
    });

    // A series is what one user submitted up to an acceptance, or up to giving up.
    let all_series = sorted.chunk_by(|earlier, later| {
        earlier.user == later.user && earlier.status != Status::Accepted
    });

    let mut pairs = Vec::new();
    for series in all_series {
        let Some((accepted, earlier)) = series.split_last() else {
            continue;
        };
        if accepted.status != Status::Accepted {
            continue;
        }

        let last_rejection = earlier
            .iter()
            .rposition(|submission| rejections.include(submission.status));
        for (index, rejected) in earlier.iter().enumerate() {
            pairs.push(DatedPair {
                rejected,
                accepted,
                is_last_rejection: last_rejection == Some(index),
            });
        }
    }
    pairs
}

/// The pairs that a file lists, with what CodeNet knows about their submissions.
fn listed_pairs(problem: &ContestProblem, dated: &[DatedPair<'_>]) -> Vec<Pair> {
    let last_rejections: HashSet<Id> = dated
        .iter()
        .filter(|dated| dated.is_last_rejection)
        .map(|dated| dated.rejected.id)
        .collect();

    let mut pairs = Vec::new();
    for listed in &problem.listed_pairs {
        let mut pair = as_listed(listed);
        if listed.has_codenet_ids {
            use_original_texts(&mut pair, problem);
            add_metadata(&mut pair, problem, &last_rejections);
        }
        pairs.push(pair);
    }
    pairs
}

fn as_listed(listed: &ListedPair) -> Pair {
    Pair {
        rejected: Side::listed(listed.rejected),
        accepted: Side::listed(listed.accepted),
        status: listed.status,
        is_last_rejection: None,
        is_python2: false,
        user: listed.user,
    }
}

/// CodeNet's texts replace both listed ones or neither. A listed text was put together from tokens,
/// and beside an original its spacing would count as a change.
fn use_original_texts(pair: &mut Pair, problem: &ContestProblem) {
    let rejected = Side::original(problem, pair.rejected.id);
    let accepted = Side::original(problem, pair.accepted.id);
    if !rejected.program.is_missing() && !accepted.program.is_missing() {
        pair.rejected = rejected;
        pair.accepted = accepted;
    }
}

/// Adds what follows from the dates and the languages in CodeNet's table of submissions.
fn add_metadata(pair: &mut Pair, problem: &ContestProblem, last_rejections: &HashSet<Id>) {
    if let Some(rejected) = find_submission(problem, pair.rejected.id) {
        pair.is_last_rejection = Some(last_rejections.contains(&rejected.id));
        pair.is_python2 |= rejected.is_python2;
    }
    if let Some(accepted) = find_submission(problem, pair.accepted.id) {
        pair.is_python2 |= accepted.is_python2;
        pair.user = Some(accepted.user);
    }
}

fn find_submission(problem: &ContestProblem, id: Id) -> Option<&Submission> {
    let submissions = &problem.submissions;
    let index = submissions
        .binary_search_by_key(&id, |submission| submission.id)
        .ok()?;
    submissions.get(index)
}

#[cfg(test)]
mod tests {
    use Status::*;

    use super::*;

    fn submission(name: &str, user: &str, date: i64, status: Status) -> Submission {
        Submission {
            id: Id::new(name.as_bytes()).unwrap(),
            user: Id::new(user.as_bytes()).unwrap(),
            date,
            status,
            is_python2: false,
        }
    }

    /// Writes each pair as `rejected>accepted`, with `!` after a last rejection.
    fn describe(pairs: &[DatedPair<'_>]) -> String {
        let mut words = Vec::new();
        for pair in pairs {
            let mark = if pair.is_last_rejection { "!" } else { "" };
            words.push(format!("{}>{}{mark}", pair.rejected.id, pair.accepted.id));
        }
        words.join(" ")
    }

    #[test]
    fn a_rejection_pairs_with_its_users_next_acceptance() {
        let submissions = [
            submission("late", "u1", 9, Rejected),
            submission("ok2", "u1", 7, Accepted),
            submission("again", "u1", 6, Rejected),
            submission("ok1", "u1", 5, Accepted),
            submission("fault", "u1", 4, JudgeFault),
            submission("crash", "u1", 3, RuntimeError),
            submission("second", "u1", 2, Rejected),
            submission("first", "u1", 1, Rejected),
            submission("other", "u2", 10, Accepted),
        ];
        assert_eq!(
            describe(&by_date(&submissions, Rejections::WithoutErrors)),
            "first>ok1 second>ok1! crash>ok1 fault>ok1 again>ok2!"
        );
        assert_eq!(
            describe(&by_date(&submissions, Rejections::WithErrors)),
            "first>ok1 second>ok1 crash>ok1! fault>ok1 again>ok2!"
        );
    }
}
