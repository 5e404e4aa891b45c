//! Which records an address asks for, and in what order.

use bugsmith_records::{Choice, Reason, Verdict};
use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use super::desk::{Desk, Mark};
use super::record::{Problem, Record};

const RECORDS_WORTH_A_THREAD: usize = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Fate {
    Kept,
    Dropped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Review {
    Undecided,
    Decided,
    Keep,
    Exclude,
    Disputed,
    /// The decisions ask for a fate that the last build did not give it.
    Pending,
}

impl Review {
    pub(super) fn admits(self, record: &Record, mark: Mark) -> bool {
        match self {
            Self::Undecided => mark.choice.is_none(),
            Self::Decided => mark.choice.is_some(),
            Self::Keep => mark.choice == Some(Choice::Keep),
            Self::Exclude => mark.choice == Some(Choice::Exclude),
            Self::Disputed => mark.is_disputed,
            Self::Pending => {
                let wanted = mark
                    .choice
                    .map_or(record.rules_keep(), |choice| choice == Choice::Keep);
                record.can_be_kept() && wanted != record.is_kept()
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Order {
    Problem,
    Distance,
    /// By key, which is a hash: the first hundred are a fair sample, and the same for everyone.
    Shuffled,
}

/// The query of an address.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Filter {
    pub(super) show: Option<Fate>,
    pub(super) review: Option<Review>,
    pub(super) problem: Option<String>,
    pub(super) reason: Option<Reason>,
    pub(super) verdict: Option<Verdict>,
    pub(super) change: Option<String>,
    pub(super) min: Option<usize>,
    pub(super) max: Option<usize>,
    pub(super) q: Option<String>,
    pub(super) order: Option<Order>,
    /// Not written back, so that a record's address does not depend on the page that it was found on.
    #[serde(skip_serializing)]
    pub(super) page: Option<usize>,
}

impl Filter {
    pub(super) fn parse(query: &str) -> Result<Self, String> {
        // A form sends its empty fields too.
        let given: Vec<_> = query
            .split('&')
            .filter(|field| {
                field
                    .split_once('=')
                    .is_some_and(|(_, value)| !value.is_empty())
            })
            .collect();
        serde_urlencoded::from_str(&given.join("&"))
            .map_err(|cause| format!("This address has a bad filter: {cause}."))
    }

    /// The address of `path` under this filter.
    pub(super) fn at(&self, path: &str) -> String {
        match serde_urlencoded::to_string(self) {
            Ok(query) if !query.is_empty() => format!("{path}?{query}"),
            _ => path.to_owned(),
        }
    }

    pub(super) fn list(&self) -> String {
        self.at("/records")
    }

    pub(super) fn list_page(&self, page: usize) -> String {
        let list = self.list();
        if page <= 1 {
            list
        } else {
            format!(
                "{list}{}page={page}",
                if list.contains('?') { '&' } else { '?' }
            )
        }
    }

    pub(super) fn record(&self, record: &Record) -> String {
        self.at(&format!("/records/{}", record.key))
    }

    /// The places of the records that it admits, in its order.
    pub(super) fn select(&self, desk: &Desk) -> Vec<usize> {
        let admitted = self.admitted(desk);
        self.sequence(desk)
            .iter()
            .copied()
            .filter(|&place| admitted[place])
            .collect()
    }

    /// Where a record stands among those admitted. It need not be one of them: deciding may just have taken it out.
    pub(super) fn around(&self, desk: &Desk, place: usize) -> Around {
        let (admitted, sequence) = (self.admitted(desk), self.sequence(desk));
        let (earlier, later) = sequence.split_at(
            sequence
                .iter()
                .position(|&other| other == place)
                .unwrap_or(0),
        );
        let is_admitted = |other: &usize| admitted[*other];
        Around {
            previous: earlier.iter().copied().rfind(is_admitted),
            next: later.iter().copied().skip(1).find(is_admitted),
            before: earlier.iter().copied().filter(is_admitted).count(),
            is_inside: admitted[place],
            total: admitted.iter().filter(|&&admitted| admitted).count(),
        }
    }

    fn sequence<'a>(&self, desk: &'a Desk) -> &'a [usize] {
        match self.order {
            None | Some(Order::Problem) => &desk.index.by_problem,
            Some(Order::Distance) => &desk.index.by_distance,
            Some(Order::Shuffled) => &desk.index.by_key,
        }
    }

    /// One answer for each record. They are visited as they lie in memory, whatever the order asked for.
    fn admitted(&self, desk: &Desk) -> Vec<bool> {
        let needle = self.q.as_deref().unwrap_or("").trim().to_ascii_lowercase();
        let finder = Finder::new(&needle);
        let holds = |text: &Option<String>| {
            text.as_ref()
                .is_some_and(|text| text.to_ascii_lowercase().contains(&needle))
        };
        let judge = |problem: &Problem| {
            let is_asked = self
                .problem
                .as_ref()
                .is_none_or(|id| id.trim().eq_ignore_ascii_case(&problem.id));
            (
                is_asked,
                problem.id.to_ascii_lowercase().contains(&needle) || holds(&problem.title),
            )
        };
        let problems: Vec<(bool, bool)> = desk.index.problems.iter().map(judge).collect();
        let in_decisions = |record: &Record| {
            desk.decisions
                .all_for(&record.key)
                .iter()
                .any(|decision| holds(&decision.reason))
        };
        let admits = |(record, &mark): (&Record, &Mark)| {
            let (is_asked, is_found) = problems[record.problem];
            is_asked
                && self.admits(record, mark)
                && (is_found
                    || finder.find(record.text.as_bytes()).is_some()
                    || mark.choice.is_some() && in_decisions(record))
        };
        // A search reads every record's text, so the cores share them.
        let part = desk
            .marks
            .len()
            .div_ceil(super::workers())
            .max(RECORDS_WORTH_A_THREAD);
        let mut admitted = vec![false; desk.marks.len()];
        std::thread::scope(|scope| {
            let parts = desk.index.records.chunks(part).zip(desk.marks.chunks(part));
            for ((records, marks), answers) in parts.zip(admitted.chunks_mut(part)) {
                scope.spawn(move || {
                    records
                        .iter()
                        .zip(marks)
                        .zip(answers)
                        .for_each(|(one, answer)| *answer = admits(one))
                });
            }
        });
        admitted
    }

    fn admits(&self, record: &Record, mark: Mark) -> bool {
        self.show
            .is_none_or(|fate| record.is_kept() == (fate == Fate::Kept))
            && self.review.is_none_or(|review| review.admits(record, mark))
            && self
                .reason
                .is_none_or(|reason| record.dropped.iter().any(|row| row.0 == reason))
            && self
                .verdict
                .is_none_or(|verdict| record.verdict == Some(verdict))
            && self
                .change
                .as_deref()
                .is_none_or(|change| record.change.as_deref() == Some(change))
            && self
                .min
                .is_none_or(|min| record.distance.is_some_and(|distance| distance >= min))
            && self
                .max
                .is_none_or(|max| record.distance.is_some_and(|distance| distance <= max))
    }

    /// The pairs that the distance rule dropped, the nearest first.
    pub(super) fn just_over_the_limit() -> Self {
        Self {
            reason: Some(Reason::Distance),
            order: Some(Order::Distance),
            ..Self::default()
        }
    }
}

pub(super) struct Around {
    pub(super) previous: Option<usize>,
    pub(super) next: Option<usize>,
    /// How many admitted records come before it.
    pub(super) before: usize,
    pub(super) is_inside: bool,
    pub(super) total: usize,
}
