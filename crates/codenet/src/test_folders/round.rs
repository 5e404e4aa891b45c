//! The rounds of AtCoder's three numbered series: their names, and the letters of their tasks.

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Series {
    Beginner,
    Regular,
    Grand,
}

impl Series {
    const ALL: [Self; 3] = [Self::Beginner, Self::Regular, Self::Grand];

    /// What stands before the number in the name of a round's folder.
    fn folder_prefix(self) -> &'static str {
        match self {
            Self::Beginner => "ABC",
            Self::Regular => "ARC",
            Self::Grand => "AGC",
        }
    }

    /// What stands before the number in the problem list.
    fn contest_prefix(self) -> &'static str {
        match self {
            Self::Beginner => "AtCoder Beginner Contest ",
            Self::Regular => "AtCoder Regular Contest ",
            Self::Grand => "AtCoder Grand Contest ",
        }
    }
}

/// One contest of a series, such as ABC179.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Round {
    pub(super) series: Series,
    pub(super) number: u16,
}

impl Round {
    /// The rounds that a folder such as `agc044` or `ARC058_ABC042` is named after.
    pub(super) fn of_folder(name: &str) -> Option<Vec<Self>> {
        name.split('_')
            .map(|part| Self::parse(part, Series::folder_prefix))
            .collect()
    }

    /// The round that the problem list calls `name`.
    pub(super) fn of_contest(name: &str) -> Option<Self> {
        Self::parse(name, Series::contest_prefix)
    }

    fn parse(name: &str, prefix_of: fn(Series) -> &'static str) -> Option<Self> {
        for series in Series::ALL {
            if let Some(number) = number_after(prefix_of(series), name) {
                return Some(Self { series, number });
            }
        }
        None
    }

    /// Whether this is an ARC that ran together with an ABC, and opens with its tasks C and D.
    pub(super) fn ran_with_a_beginner_round(self) -> bool {
        self.series == Series::Regular && (58..=103).contains(&self.number)
    }

    /// The letters of the round's rows in the problem list, or `None` if `row_count` shows that
    /// the list has too few or too many.
    pub(super) fn letters(self, row_count: usize) -> Option<&'static [&'static str]> {
        let letters: &[&str] = match (self.series, self.number) {
            // CodeNet lacks task B of this round.
            (Series::Beginner, 151) if row_count == 5 => &["A", "C", "D", "E", "F"],
            // The early rounds had four tasks.
            (Series::Beginner, ..=125) | (Series::Regular, ..=57) => &["A", "B", "C", "D"],
            _ if self.ran_with_a_beginner_round() => &["C", "D", "E", "F"],
            (Series::Grand, 9) => &["A", "B", "C", "D", "E"],
            // The seventh row is a variant of task F.
            (Series::Grand, 28) => &["A", "B", "C", "D", "E", "F", "F2"],
            _ => &["A", "B", "C", "D", "E", "F"],
        };

        if letters.len() == row_count {
            Some(letters)
        } else {
            None
        }
    }
}

/// The number in `name`, if that is `prefix` in any letter case and then only digits.
fn number_after(prefix: &str, name: &str) -> Option<u16> {
    let (start, digits) = name.split_at_checked(prefix.len())?;
    if !start.eq_ignore_ascii_case(prefix) || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    digits.parse().ok()
}

/// One task of a round, such as task A of ABC179.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RoundTask {
    pub(super) round: Round,
    /// The letter, in upper case.
    letter: String,
}

impl RoundTask {
    pub(super) fn new(round: Round, letter: &str) -> Self {
        Self {
            round,
            letter: letter.to_ascii_uppercase(),
        }
    }
}
