//! Which submissions make a pair.

use std::collections::HashSet;

use bugsmith_codenet::{ContestProblem, Id, Program, Status, Submission};

#[derive(Debug, Clone, Copy)]
pub(crate) struct Pair {
    pub(crate) rejected: (Id, Program),
    pub(crate) accepted: (Id, Program),
    pub(crate) status: Status,
    /// Whether this is the user's last rejection before acceptance. Only dates can tell.
    pub(crate) is_last: Option<bool>,
    pub(crate) is_python2: bool,
}

/// The problem's pairs in the order of their ids, so that the order of the input does not matter.
pub(crate) fn pairs(problem: &ContestProblem, counts_errors: bool) -> Vec<Pair> {
    let dated = by_date(&problem.submissions, counts_errors);
    let original = |id| (id, problem.program(id));
    let mut pairs: Vec<Pair> = if problem.listed_pairs.is_empty() {
        let pair = |(rejected, accepted, is_last): (&Submission, &Submission, bool)| Pair {
            rejected: original(rejected.id),
            accepted: original(accepted.id),
            status: rejected.status,
            is_last: Some(is_last),
            is_python2: rejected.is_python2 || accepted.is_python2,
        };
        dated.into_iter().map(pair).collect()
    } else {
        let last: HashSet<Id> = dated
            .iter()
            .filter(|(.., is_last)| *is_last)
            .map(|(rejected, ..)| rejected.id)
            .collect();
        let listed = problem.listed_pairs.iter().map(|listed| {
            let find = |id| {
                problem
                    .submissions
                    .binary_search_by_key(&id, |submission| submission.id)
                    .ok()
            };
            let rows = [listed.rejected.0, listed.accepted.0]
                .map(|id| find(id).filter(|_| listed.has_codenet_ids));
            let originals = [original(listed.rejected.0), original(listed.accepted.0)];
            // Both or neither, or the detokeniser's spacing would count as a change.
            let has_originals = listed.has_codenet_ids
                && originals.iter().all(|(_, program)| !program.is_missing());
            let [rejected, accepted] = if has_originals {
                originals
            } else {
                [listed.rejected, listed.accepted]
            };
            let is_python2 = rows
                .iter()
                .flatten()
                .any(|&row| problem.submissions[row].is_python2);
            Pair {
                rejected,
                accepted,
                status: listed.status,
                is_last: rows[0].map(|_| last.contains(&rejected.0)),
                is_python2,
            }
        });
        listed.collect()
    };
    pairs.sort_by_key(|pair| (pair.rejected.0, pair.accepted.0));
    pairs
}

/// Each submission that was not accepted, with its user's next accepted one, and whether it was the last rejection
/// before that. A runtime or compile error is a rejection only if `counts_errors`; a judge's fault never is.
fn by_date(
    submissions: &[Submission],
    counts_errors: bool,
) -> Vec<(&Submission, &Submission, bool)> {
    let mut sorted: Vec<&Submission> = submissions.iter().collect();
    sorted.sort_unstable_by_key(|next| {
        (
            next.user,
            next.date,
            next.status == Status::Accepted,
            next.id,
        )
    });
    let is_rejection =
        |status| status == Status::Rejected || (counts_errors && status != Status::JudgeFault);
    let mut pairs = Vec::new();
    for run in sorted
        .chunk_by(|earlier, later| earlier.user == later.user && earlier.status != Status::Accepted)
    {
        if let Some((accepted, earlier)) = run
            .split_last()
            .filter(|(last, _)| last.status == Status::Accepted)
        {
            let last = earlier
                .iter()
                .rposition(|submission| is_rejection(submission.status));
            pairs.extend(
                earlier
                    .iter()
                    .enumerate()
                    .map(|(index, rejected)| (*rejected, *accepted, Some(index) == last)),
            );
        }
    }
    pairs
}

#[cfg(test)]
mod tests {
    use Status::*;

    use super::*;

    #[test]
    fn a_rejection_pairs_with_its_users_next_acceptance() {
        let rows = [
            ("late", "u1", 9, Rejected),
            ("ok2", "u1", 7, Accepted),
            ("again", "u1", 6, Rejected),
            ("ok1", "u1", 5, Accepted),
            ("fault", "u1", 4, JudgeFault),
            ("crash", "u1", 3, RuntimeError),
            ("second", "u1", 2, Rejected),
            ("first", "u1", 1, Rejected),
            ("other", "u2", 10, Accepted),
        ];
        let id = |text: &str| Id::new(text.as_bytes()).unwrap();
        let submissions = rows.map(|(name, user, date, status)| Submission {
            id: id(name),
            user: id(user),
            date,
            status,
            is_python2: false,
        });
        let pairs = |counts_errors| {
            let pairs = by_date(&submissions, counts_errors).into_iter();
            pairs
                .map(|(rejected, accepted, last)| {
                    format!(
                        "{}>{}{}",
                        rejected.id,
                        accepted.id,
                        if last { "!" } else { "" }
                    )
                })
                .collect::<Vec<_>>()
        };
        assert_eq!(
            pairs(false),
            [
                "first>ok1",
                "second>ok1!",
                "crash>ok1",
                "fault>ok1",
                "again>ok2!"
            ]
        );
        assert_eq!(
            pairs(true),
            [
                "first>ok1",
                "second>ok1",
                "crash>ok1!",
                "fault>ok1",
                "again>ok2!"
            ]
        );
    }
}
