//! Works out from the problem list which task of which round a problem is.
//!
//! No column gives a task's letter, so it follows from the row's position. That is trusted only
//! for the three numbered series, and only where the list has the whole round.
//!
//! Many ABCs ran together with an ARC, which is called their twin here. The two share tasks C and
//! D, so a problem's tests may be in the folder of either round.

use std::collections::{BTreeMap, BTreeSet};

use super::round::{Round, RoundTask, Series};
use crate::catalog::Catalog;

/// Up to this ARC, its folder also holds tasks A and B of its twin.
const LAST_SHARED_FOLDER: u16 = 98;

/// The task of each problem, by the problem's id.
#[derive(Default)]
pub(super) struct Mapping<'a> {
    /// Where a problem's tests may be: its own task first, then the same task of the twin round.
    pub(super) tasks: BTreeMap<&'a str, Vec<RoundTask>>,
    /// The problems whose letters are unknown, because the list has too few or too many rows for
    /// their round.
    pub(super) unlettered: BTreeMap<&'a str, Round>,
}

/// A round with its rows of the problem list, in the order of their ids.
struct ListedRound<'a> {
    round: Round,
    rows: Vec<MappedFolder<'a>>,
}

struct MappedFolder<'a> {
    id: &'a str,
    title: &'a str,
}

impl<'a> Mapping<'a> {
    pub(super) fn new(catalog: &'a Catalog) -> Self {
        let rounds = listed_rounds(catalog);
        let mut mapping = Self::default();
        for listed in &rounds {
            mapping.add_round(listed, twin_of(listed, &rounds));
        }
        mapping
    }

    /// Forgets all problems but the `wanted` ones.
    pub(super) fn keep_only(&mut self, wanted: &BTreeSet<&str>) {
        self.tasks.retain(|id, _| wanted.contains(id));
        self.unlettered.retain(|id, _| wanted.contains(id));
    }

    fn add_round(&mut self, listed: &ListedRound<'a>, twin: Option<Round>) {
        let Some(letters) = listed.round.letters(listed.rows.len()) else {
            for row in &listed.rows {
                self.unlettered.insert(row.id, listed.round);
            }
            return;
        };

        for (row, letter) in listed.rows.iter().zip(letters) {
            let mut tasks = vec![RoundTask::new(listed.round, letter)];
            if let Some(twin) = twin
                && twin_may_hold(twin, letter)
            {
                tasks.push(RoundTask::new(twin, letter));
            }
            self.tasks.insert(row.id, tasks);
        }
    }
}

fn listed_rounds(catalog: &Catalog) -> Vec<ListedRound<'_>> {
    let mut rows_by_round = BTreeMap::<Round, Vec<MappedFolder<'_>>>::new();
    for (id, listing) in catalog {
        if let Some(contest) = &listing.contest
            && let Some(round) = Round::of_contest(contest)
        {
            let title = &listing.title;
            let rows = rows_by_round.entry(round).or_default();
            rows.push(MappedFolder { id, title });
        }
    }

    rows_by_round
        .into_iter()
        .map(|(round, rows)| ListedRound { round, rows })
        .collect()
}

fn twin_of(listed: &ListedRound<'_>, rounds: &[ListedRound<'_>]) -> Option<Round> {
    let twin = rounds
        .iter()
        .find(|other| ran_together(listed, other) || ran_together(other, listed))?;
    Some(twin.round)
}

/// Whether the first round is an ABC and the second is its twin.
fn ran_together(beginner: &ListedRound<'_>, regular: &ListedRound<'_>) -> bool {
    if beginner.round.series != Series::Beginner || !regular.round.ran_with_a_beginner_round() {
        return false;
    }
    let [_, _, beginner_c, beginner_d] = &beginner.rows[..] else {
        return false;
    };
    let [regular_c, regular_d, _, _] = &regular.rows[..] else {
        return false;
    };

    // Unrelated problems share a title now and then, so both shared tasks must agree.
    beginner_c.title == regular_c.title && beginner_d.title == regular_d.title
}

/// Whether the folder of a round's twin may hold the round's task with this letter.
fn twin_may_hold(twin: Round, letter: &str) -> bool {
    match letter {
        "A" | "B" => twin.number <= LAST_SHARED_FOLDER,
        "C" | "D" => true,
        _ => false,
    }
}
