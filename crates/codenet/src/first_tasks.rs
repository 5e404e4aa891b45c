//! Works out which problems are task A of their contest.
//!
//! No column of the problem list gives a task's letter, so task A is the first row of its contest.
//! A deleted row or a mistyped name would make another task look first. So where the list shows
//! signs of that, the statement's score decides, and a warning says what is left unsure.

use crate::catalog::Catalog;
use crate::test_folders::is_whole_round;

/// What task A is worth in a Beginner Contest, and in most others.
const FIRST_TASK_SCORE: u32 = 100;
/// A contest's name that comes back within so many rows has been interrupted. Further on, it is
/// the same contest in another year.
const NEARBY_ROWS: usize = 3;

/// What the list says of a problem that is the first of its rows.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Opening {
    /// Nothing speaks against task A.
    Sure,
    /// It is task A only if its score says so, for this cause.
    Doubtful(&'static str),
    /// It is of a Beginner Contest, where any other score than the usual one speaks against it.
    Beginner { is_whole: bool },
}

impl Opening {
    /// Gives the cause for doubt, unless it is task A.
    pub(crate) fn settle(self, score: Option<u32>) -> Result<(), &'static str> {
        match self {
            _ if score == Some(FIRST_TASK_SCORE) => Ok(()),
            Self::Sure => Ok(()),
            Self::Beginner { is_whole: true } if score.is_none() => Ok(()),
            Self::Beginner { .. } => Err("its statement does not say that it is worth 100 points"),
            Self::Doubtful(cause) => Err(cause),
        }
    }
}

/// Neighbouring rows that name the same contest.
struct Run<'a> {
    contest: Option<&'a str>,
    ids: Vec<&'a str>,
    titles: Vec<&'a str>,
}

/// The problems that may be task A. No other is.
pub(crate) fn openings(catalog: &Catalog) -> Vec<(&str, Opening)> {
    let runs = runs(catalog);
    let mut openings = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let before = &runs[index.saturating_sub(NEARBY_ROWS)..index];
        let after = runs.get(index + 1);
        let Some(contest) = run.contest else {
            continue;
        };
        let is_resumed = before
            .windows(2)
            .any(|pair| pair[0].contest == run.contest && pair[1].ids.len() <= NEARBY_ROWS);
        let has_twin = before
            .last()
            .into_iter()
            .chain(after)
            .any(|other| continues(run, other));
        // CodeNet's Regular Contests all ran beside a Beginner Contest.
        if is_resumed || has_twin || contest.starts_with("AtCoder Regular Contest") {
            continue;
        }
        openings.push((run.ids[0], opening(run, contest, before.last())));
    }
    openings
}

fn runs(catalog: &Catalog) -> Vec<Run<'_>> {
    let mut runs: Vec<Run<'_>> = Vec::new();
    for (id, listing) in catalog {
        let contest = listing.contest.as_deref();
        match runs.last_mut() {
            Some(run) if run.contest == contest => {
                run.ids.push(id);
                run.titles.push(&listing.title);
            }
            _ => runs.push(Run {
                contest,
                ids: vec![id],
                titles: vec![&listing.title],
            }),
        }
    }
    runs
}

/// Whether `run` opens with tasks C and D of a contest for beginners that ran beside it.
fn continues(run: &Run<'_>, beginners: &Run<'_>) -> bool {
    match (&run.titles[..], &beginners.titles[..]) {
        ([first, second, ..], [_, _, task_c, task_d]) => first == task_c && second == task_d,
        _ => false,
    }
}

fn opening(run: &Run<'_>, contest: &str, previous: Option<&Run<'_>>) -> Opening {
    match is_whole_round(contest, run.ids.len()) {
        Some(is_whole) if contest.contains("Beginner") => return Opening::Beginner { is_whole },
        Some(true) => return Opening::Sure,
        Some(false) => return Opening::Doubtful("the list lacks rows of its contest"),
        None => {}
    }

    let previous_id = previous.and_then(|previous| previous.ids.last());
    if previous_id.and_then(|id| number_of(id)?.checked_add(1)) != number_of(run.ids[0]) {
        return Opening::Doubtful("the id before it is not in the list");
    }
    if run.ids.len() == 1 || previous.is_some_and(|previous| previous.ids.len() == 1) {
        return Opening::Doubtful("it or the row before it is the only one of its contest");
    }
    Opening::Sure
}

/// The 2546 of `p02546`.
fn number_of(id: &str) -> Option<u32> {
    id.strip_prefix('p')?.parse().ok()
}
