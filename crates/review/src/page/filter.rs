//! The query of an address, which says what records to show and in what order.

use bugsmith_messages::thousands;
use bugsmith_records::{Choice, Fate, Liveness, Reason, Verdict};
use serde::{Deserialize, Serialize};

use super::index::Record;
use super::query::{self, Query};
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
    pub(super) proof: Option<Proof>,
    /// The smallest edit distance.
    pub(super) min: Option<usize>,
    /// The largest edit distance.
    pub(super) max: Option<usize>,
    /// Text to search for.
    pub(super) q: Option<String>,
    /// Text that a record must have to be drawn for the sample.
    pub(super) among: Option<String>,
    /// Where to search. With a sample, that holds for `among`.
    #[serde(rename = "in")]
    pub(super) scope: Option<Scope>,
    /// How many of the records that meet the other fields are drawn. `review` and `q` apply
    /// afterwards.
    pub(super) sample: Option<usize>,
    pub(super) seed: Option<u64>,
    /// Which of the recorded samples with these fields is meant, if not the first. That one is 0.
    pub(super) draw: Option<usize>,
    pub(super) order: Option<Order>,
    /// It is not written back, so that a record's address does not depend on the page of the list
    /// that it was found on.
    #[serde(skip_serializing)]
    pub(super) page: Option<usize>,
}

/// What a kept record's proof must rest on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Proof {
    Generated,
}

/// Where a search looks. Without one, it looks in the code, the titles and the ids.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Scope {
    Code,
    /// The build's reasons for dropping, and the reviewers'.
    Reasons,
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
        match Self::parse_good_fields(query) {
            (filter, None) => Ok(filter),
            (_, Some(fault)) => Err(fault),
        }
    }

    /// The filter of the fields that can be read, and what is wrong with the others.
    pub(super) fn parse_good_fields(query: &str) -> (Self, Option<String>) {
        let Query {
            fields: mut filter,
            mut faults,
        } = Query::<Self>::parse(query);
        if filter
            .sample
            .is_some_and(|size| !(1..=MAX_SAMPLE).contains(&size))
        {
            let limit = thousands(MAX_SAMPLE);
            faults.push(format!("A sample has from 1 to {limit} records."));
        }

        if !faults.is_empty() {
            return (filter, Some(faults.join(" ")));
        }
        if filter.sample.is_none() {
            filter.seed = None;
            filter.draw = None;
            filter.q = filter.q.take().or(filter.among.take());
        }
        (filter, None)
    }

    /// The filter that draws the sample with this [name](Self::audit_name).
    pub(super) fn of_audit(name: &str) -> Option<Self> {
        let mut filter = Self::parse(name).ok()?;
        filter.among = filter.q.take();
        Some(filter)
    }

    /// All records of one problem.
    pub(super) fn of_problem(task_id: &str) -> Self {
        Self {
            problem: Some(task_id.to_owned()),
            ..Self::default()
        }
    }

    /// The pairs that the distance rule dropped, the nearest first.
    pub(super) fn just_over_the_limit() -> Self {
        Self {
            reason: Some(Reason::Distance),
            order: Some(Order::Distance),
            ..Self::default()
        }
    }

    /// The fields that choose its sample. All filters with that sample give the same.
    pub(super) fn of_draw(&self) -> Self {
        Self {
            review: None,
            order: None,
            draw: None,
            q: self.among.clone(),
            among: None,
            scope: self.scope.filter(|_| self.among.is_some()),
            seed: Some(self.seed.unwrap_or_default()),
            ..self.clone()
        }
    }

    /// The fields that narrow its sample once it is drawn.
    pub(super) fn within_sample(&self) -> Self {
        Self {
            review: self.review,
            q: self.q.clone(),
            ..Self::default()
        }
    }

    /// Whether it tells what other reviewers made of a record, and not just that they judged it.
    pub(super) fn asks_for_verdicts(&self) -> bool {
        self.review.is_some_and(ReviewFilter::shows_verdicts)
    }

    /// What the file of decisions calls its sample.
    pub(super) fn audit_name(&self) -> String {
        serde_urlencoded::to_string(self.of_draw()).unwrap_or_default()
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

    /// The address that leads to the first record of that list.
    pub(super) fn first_address(&self) -> String {
        self.address("/first")
    }

    fn address(&self, path: &str) -> String {
        query::address(path, self)
    }

    pub(super) fn admits_review(&self, record: &Record, status: DecisionStatus) -> bool {
        self.review
            .is_none_or(|review| review.admits(record, status))
    }

    /// Whether a record meets the fields that need no more than the record.
    pub(super) fn admits(&self, record: &Record) -> bool {
        if self.show.is_some_and(|fate| fate != record.fate()) {
            return false;
        }
        if let Some(reason) = self.reason
            && record.count_dropped_for(reason) == 0
        {
            return false;
        }
        if self.proof == Some(Proof::Generated) && !record.rests_on_a_generated_test() {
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

impl ReviewFilter {
    pub(super) fn shows_verdicts(self) -> bool {
        !matches!(self, Self::Undecided | Self::NotMine | Self::Decided)
    }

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
    if status.fails_an_excluded_test {
        return true;
    }
    if !record.can_be_kept() {
        return false;
    }
    match status.choice.unwrap_or(record.choice_of_the_rules()) {
        Choice::Keep => !record.is_kept(),
        Choice::Exclude => record.is_kept(),
    }
}
