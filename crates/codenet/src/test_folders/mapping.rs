//! Works out from the problem list which task of which round a problem is.
//!
//! No column gives a task's letter, so it follows from the row's position. That is trusted only for the three
//! numbered series, and only where the list has the whole round.

use std::collections::BTreeMap;

use crate::catalog::Catalog;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Series {
    Beginner,
    Regular,
    Grand,
}

const SERIES: [(Series, &str, &str); 3] = [
    (Series::Beginner, "ABC", "AtCoder Beginner Contest "),
    (Series::Regular, "ARC", "AtCoder Regular Contest "),
    (Series::Grand, "AGC", "AtCoder Grand Contest "),
];

/// Up to this ARC, its folder also holds tasks A and B of the ABC that ran with it.
const LAST_SHARED_FOLDER: u16 = 98;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Round(Series, u16);

/// A round and a letter in upper case.
pub(super) type Task = (Round, String);

impl Round {
    /// The rounds that a folder such as `agc044` or `ARC058_ABC042` names.
    pub(super) fn of_folder(name: &str) -> Option<Vec<Self>> {
        let round = |part: &str| {
            SERIES
                .iter()
                .find_map(|&(series, short, _)| Self::parse(series, short, part))
        };
        name.split('_').map(round).collect()
    }

    fn of_contest(name: &str) -> Option<Self> {
        SERIES
            .iter()
            .find_map(|&(series, _, long)| Self::parse(series, long, name))
    }

    fn parse(series: Series, prefix: &str, name: &str) -> Option<Self> {
        let (start, digits) = name.split_at_checked(prefix.len())?;
        let matches =
            start.eq_ignore_ascii_case(prefix) && digits.bytes().all(|byte| byte.is_ascii_digit());
        Some(Self(series, digits.parse().ok().filter(|_| matches)?))
    }

    /// The letters of the round's rows, if it can have that many.
    fn letters(self, rows: usize) -> Option<&'static [&'static str]> {
        let letters: &[&str] = match self {
            Self(Series::Beginner, 151) if rows == 5 => &["A", "C", "D", "E", "F"],
            Self(Series::Beginner, ..=125) | Self(Series::Regular, ..=57) => &["A", "B", "C", "D"],
            Self(Series::Regular, 58..=103) => &["C", "D", "E", "F"],
            Self(Series::Grand, 9) => &["A", "B", "C", "D", "E"],
            Self(Series::Grand, 28) => &["A", "B", "C", "D", "E", "F", "F2"],
            _ => &["A", "B", "C", "D", "E", "F"],
        };
        (letters.len() == rows).then_some(letters)
    }
}

#[derive(Default)]
pub(super) struct Mapping<'a> {
    /// Where a problem's tests may be: its own task first, then the same task of the round that ran with it.
    pub(super) tasks: BTreeMap<&'a str, Vec<Task>>,
    /// The problems whose letters are unknown, because the list has too few or too many rows for their round.
    pub(super) unlettered: BTreeMap<&'a str, Round>,
}

pub(super) fn map(catalog: &Catalog) -> Mapping<'_> {
    let mut rounds = BTreeMap::<Round, Vec<(&str, &str)>>::new();
    for (id, listing) in catalog {
        if let Some(round) = listing.contest.as_deref().and_then(Round::of_contest) {
            rounds.entry(round).or_default().push((id, &listing.title));
        }
    }
    let mut mapping = Mapping::default();
    for (&round, rows) in &rounds {
        let Some(letters) = round.letters(rows.len()) else {
            mapping
                .unlettered
                .extend(rows.iter().map(|&(id, _)| (id, round)));
            continue;
        };
        let twin = rounds.iter().find(|&(&other, others)| {
            ran_together((round, rows), (other, others))
                || ran_together((other, others), (round, rows))
        });
        for (&(id, _), &letter) in rows.iter().zip(letters) {
            let twin = twin.map(|(&twin, _)| twin).filter(|twin| match letter {
                "A" | "B" => twin.1 <= LAST_SHARED_FOLDER,
                _ => matches!(letter, "C" | "D"),
            });
            mapping.tasks.insert(
                id,
                [round]
                    .into_iter()
                    .chain(twin)
                    .map(|round| (round, letter.to_owned()))
                    .collect(),
            );
        }
    }
    mapping
}

type Rows<'a> = (Round, &'a [(&'a str, &'a str)]);

/// Unrelated problems share a title now and then, so both shared tasks must agree, each in its place.
fn ran_together(beginner: Rows<'_>, regular: Rows<'_>) -> bool {
    match (beginner, regular) {
        (
            (Round(Series::Beginner, _), [_, _, c, d]),
            (Round(Series::Regular, 58..=103), [first, second, _, _]),
        ) => (c.1, d.1) == (first.1, second.1),
        _ => false,
    }
}
