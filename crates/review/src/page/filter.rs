//! The query of an address, which says what records to show and in what order.

use bugsmith_messages::thousands;
use bugsmith_records::{Choice, Liveness, Reason, Verdict};
use serde::{Deserialize, Serialize};

use super::index::Record;
use super::state::DecisionStatus;

/// The file of decisions holds a sample's keys on one line.
const MAX_SAMPLE: usize = 10_000;

/// The fields are those of the address. A record must meet all that are given.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Filter {
    pub(super) show: Option<Fate>,
    pub(super) review: Option<ReviewFilter>,
    /// A task id.
    pub(super) problem: Option<String>,
    pub(super) reason: Option<Reason>,
    pub(super) verdict: Option<Verdict>,
    pub(super) family: Option<String>,
    /// A flip's two operators, or a family.
    pub(super) change: Option<String>,
    /// What the buggy prefix must be at one of its cuts, at least.
    pub(super) prefix: Option<PrefixFilter>,
    /// The smallest edit distance.
    pub(super) min: Option<usize>,
    /// The largest edit distance.
    pub(super) max: Option<usize>,
    /// Text to search for.
    pub(super) q: Option<String>,
    /// How many of the records that meet the other fields are drawn. `review` applies afterwards.
    pub(super) sample: Option<usize>,
    pub(super) seed: Option<u64>,
    pub(super) order: Option<Order>,
    /// It is not written back, so that a record's address does not depend on the page of the list
    /// that it was found on.
    #[serde(skip_serializing)]
    pub(super) page: Option<usize>,
}

/// What the last build did with a record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Fate {
    Kept,
    Dropped,
}

/// A [`Liveness`] by its name, where files have true, false and null.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "&str")]
pub(super) struct PrefixFilter(pub(super) Liveness);

impl TryFrom<String> for PrefixFilter {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        let found = name.parse().ok();
        found.map(Self).ok_or("a prefix is alive, dead or unknown")
    }
}

impl From<PrefixFilter> for &str {
    fn from(filter: PrefixFilter) -> Self {
        filter.0.into_str()
    }
}

/// What reviewers must have made of a record.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ReviewFilter {
    Undecided,
    /// This reviewer has no decision on it, whatever others have.
    NotMine,
    Decided,
    Keep,
    Exclude,
    Disputed,
    /// The decisions ask for a fate that the last build did not give it.
    Pending,
    /// The decision is to keep it, which no build will do.
    Refused,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Order {
    Problem,
    Distance,
    /// By key. A key is a hash, so the first hundred are a fair sample, and the same for everyone.
    Shuffled,
}

impl Filter {
    /// The error is a message for the reviewer.
    pub(super) fn parse(query: &str) -> Result<Self, String> {
        // A form sends its empty fields too.
        let given: Vec<&str> = query.split('&').filter(|field| has_value(field)).collect();
        let mut filter: Self = serde_urlencoded::from_str(&given.join("&"))
            .map_err(|cause| format!("This address has a bad filter: {cause}."))?;

        match filter.sample {
            None => filter.seed = None,
            Some(1..=MAX_SAMPLE) => {}
            Some(_) => {
                let limit = thousands(MAX_SAMPLE);
                return Err(format!("A sample has from 1 to {limit} records."));
            }
        }
        Ok(filter)
    }

    /// The pairs that the distance rule dropped, the nearest first.
    pub(super) fn just_over_the_limit() -> Self {
        Self {
            reason: Some(Reason::Distance),
            order: Some(Order::Distance),
            ..Self::default()
        }
    }

    /// The fields that choose its sample, as a query. All filters with that sample give the same.
    pub(super) fn audit_name(&self) -> String {
        let of_sample = Self {
            review: None,
            order: None,
            seed: Some(self.seed.unwrap_or_default()),
            ..self.clone()
        };
        serde_urlencoded::to_string(of_sample).unwrap_or_default()
    }

    /// The address of the list under this filter.
    pub(super) fn list_address(&self) -> String {
        self.address("/records")
    }

    /// The address of one page of that list, counted from 1.
    pub(super) fn page_address(&self, page: usize) -> String {
        let list = self.list_address();
        if page <= 1 {
            return list;
        }
        let separator = if list.contains('?') { '&' } else { '?' };
        format!("{list}{separator}page={page}")
    }

    /// The address of a record, from which "next" and "previous" follow this filter.
    pub(super) fn record_address(&self, record: &Record) -> String {
        self.address(&format!("/records/{}", record.key))
    }

    fn address(&self, path: &str) -> String {
        match serde_urlencoded::to_string(self) {
            Ok(query) if !query.is_empty() => format!("{path}?{query}"),
            _ => path.to_owned(),
        }
    }

    pub(super) fn admits_review(&self, record: &Record, status: DecisionStatus) -> bool {
        self.review
            .is_none_or(|review| review.admits(record, status))
    }

    /// Whether a record meets the fields that need no more than the record.
    pub(super) fn admits(&self, record: &Record) -> bool {
        if self.show.is_some_and(|fate| fate != Fate::of(record)) {
            return false;
        }
        if let Some(reason) = self.reason
            && record.count_dropped_for(reason) == 0
        {
            return false;
        }
        if self.verdict.is_some() && self.verdict != record.verdict {
            return false;
        }
        if let Some(PrefixFilter(liveness)) = self.prefix
            && record.count_cuts(liveness) == 0
        {
            return false;
        }
        let family = record.family.as_deref();
        if self.family.is_some() && self.family.as_deref() != family {
            return false;
        }
        let change = self.change.as_deref();
        if change.is_some() && change != record.operators.as_deref() && change != family {
            return false;
        }
        self.admits_distance(record.distance)
    }

    fn admits_distance(&self, distance: Option<usize>) -> bool {
        let Some(distance) = distance else {
            return self.min.is_none() && self.max.is_none();
        };
        self.min.is_none_or(|min| distance >= min) && self.max.is_none_or(|max| distance <= max)
    }
}

impl Fate {
    pub(super) fn of(record: &Record) -> Self {
        if record.is_kept() {
            Self::Kept
        } else {
            Self::Dropped
        }
    }
}

impl ReviewFilter {
    pub(super) fn admits(self, record: &Record, status: DecisionStatus) -> bool {
        match self {
            Self::Undecided => !status.is_decided(),
            Self::NotMine => !status.has_own_decision,
            Self::Decided => status.is_decided(),
            Self::Keep => status.choice == Some(Choice::Keep),
            Self::Exclude => status.choice == Some(Choice::Exclude),
            Self::Disputed => status.is_disputed,
            Self::Pending => awaits_a_build(record, status),
            Self::Refused => status.choice == Some(Choice::Keep) && !record.can_be_kept(),
        }
    }
}

/// Whether the next build may change a record's fate.
pub(super) fn awaits_a_build(record: &Record, status: DecisionStatus) -> bool {
    if !record.can_be_kept() {
        return false;
    }
    match status.choice.unwrap_or(record.choice_of_the_rules()) {
        Choice::Keep => !record.is_kept(),
        Choice::Exclude => record.is_kept(),
    }
}

fn has_value(field: &str) -> bool {
    field
        .split_once('=')
        .is_some_and(|(_name, value)| !value.is_empty())
}
