//! Applies a filter to every record. A record is named by its place in the index.

use std::convert::Infallible;
use std::ops::Range;

use memchr::memmem::Finder;

use super::filter::{Filter, Order};
use super::index::{ProblemEntry, Record};
use super::parallel::workers;
use super::state::{DecisionStatus, ReviewState};

/// For fewer records, another thread would cost more than it saves.
const MIN_RECORDS_PER_WORKER: usize = 10_000;

/// The records that a filter admits.
pub(super) struct Selection<'a> {
    /// The places of all records, in the filter's order.
    order: &'a [usize],
    /// Whether the record in each place is admitted.
    is_admitted: Vec<bool>,
}

/// Where one record stands among those of a selection.
pub(super) struct Neighbours {
    pub(super) previous: Option<usize>,
    pub(super) next: Option<usize>,
    /// How many admitted records come before it.
    pub(super) count_before: usize,
}

impl<'a> Selection<'a> {
    pub(super) fn new(state: &'a ReviewState, filter: &Filter) -> Self {
        let orders = &state.index.orders;
        let order = match filter.order {
            None | Some(Order::Problem) => &orders.by_problem,
            Some(Order::Distance) => &orders.by_distance,
            Some(Order::Shuffled) => &orders.by_key,
        };
        Self {
            order,
            is_admitted: Matcher::new(state, filter).match_all(),
        }
    }

    /// The places of the admitted records, in order.
    pub(super) fn places(&self) -> impl Iterator<Item = usize> {
        self.admitted_among(self.order)
    }

    pub(super) fn count(&self) -> usize {
        self.is_admitted
            .iter()
            .filter(|&&admitted| admitted)
            .count()
    }

    pub(super) fn contains(&self, place: usize) -> bool {
        self.is_admitted[place]
    }

    /// The record at `place` need not be admitted itself. A decision may just have taken it out.
    pub(super) fn neighbours_of(&self, place: usize) -> Neighbours {
        let rank = self.order.iter().position(|&other| other == place);
        let (earlier, from_here) = self.order.split_at(rank.unwrap_or(0));
        Neighbours {
            previous: self.admitted_among(earlier).next_back(),
            next: self.admitted_among(from_here).find(|&other| other != place),
            count_before: self.admitted_among(earlier).count(),
        }
    }

    fn admitted_among(&self, places: &[usize]) -> impl DoubleEndedIterator<Item = usize> {
        places.iter().copied().filter(|&place| self.contains(place))
    }
}

/// A filter, with the work done that need not be repeated for each record.
struct Matcher<'a> {
    state: &'a ReviewState,
    filter: &'a Filter,
    search: Search,
    /// One for each of the index's problems.
    problems: Vec<ProblemMatch>,
}

/// What a problem settles for all of its records.
#[derive(Clone, Copy)]
enum ProblemMatch {
    /// The filter asks for another problem.
    Excluded,
    /// The problem's id or title holds the text that is searched for.
    Found,
    /// Each record must be searched.
    NotFound,
}

impl<'a> Matcher<'a> {
    fn new(state: &'a ReviewState, filter: &'a Filter) -> Self {
        let search = Search::new(filter.q.as_deref().unwrap_or_default());
        let problems = state
            .index
            .problems
            .iter()
            .map(|problem| match_problem(problem, filter, &search))
            .collect();
        Self {
            state,
            filter,
            search,
            problems,
        }
    }

    /// Gives an answer for each place. A search reads every record's text, so the cores share the
    /// records, and visit them as they lie in memory whatever order was asked for.
    fn match_all(&self) -> Vec<bool> {
        let count = self.state.index.records.len();
        let part_length = count.div_ceil(workers()).max(MIN_RECORDS_PER_WORKER);
        let parts = (0..count)
            .step_by(part_length)
            .map(|start| start..count.min(start + part_length));

        let Ok(answers) = bugsmith_workers::map(parts.len(), parts, |places| {
            Ok::<_, Infallible>(self.match_part(places))
        });
        answers.concat()
    }

    fn match_part(&self, places: Range<usize>) -> Vec<bool> {
        let records = &self.state.index.records[places.clone()];
        let statuses = &self.state.statuses[places];
        records
            .iter()
            .zip(statuses)
            .map(|(record, &status)| self.matches(record, status))
            .collect()
    }

    fn matches(&self, record: &Record, status: DecisionStatus) -> bool {
        match self.problems[record.problem] {
            ProblemMatch::Excluded => false,
            ProblemMatch::Found => self.filter.admits(record, status),
            ProblemMatch::NotFound => {
                self.filter.admits(record, status) && self.search_finds(record, status)
            }
        }
    }

    fn search_finds(&self, record: &Record, status: DecisionStatus) -> bool {
        if self.search.is_in_lower_case(&record.search_text) {
            return true;
        }
        // The status spares an undecided record the look-up of its key.
        if !status.is_decided() {
            return false;
        }
        let decisions = self.state.decisions.all_for(&record.key);
        decisions
            .iter()
            .filter_map(|decision| decision.reason.as_deref())
            .any(|reason| self.search.is_in(reason))
    }
}

fn match_problem(problem: &ProblemEntry, filter: &Filter, search: &Search) -> ProblemMatch {
    if let Some(id) = &filter.problem
        && !id.trim().eq_ignore_ascii_case(&problem.id)
    {
        return ProblemMatch::Excluded;
    }
    let title = problem.title.as_deref().unwrap_or_default();
    if search.is_in(&problem.id) || search.is_in(title) {
        ProblemMatch::Found
    } else {
        ProblemMatch::NotFound
    }
}

/// Text to search for, whatever the case of its ASCII letters. An empty one is found everywhere.
struct Search(Finder<'static>);

impl Search {
    fn new(text: &str) -> Self {
        let needle = text.trim().to_ascii_lowercase();
        Self(Finder::new(&needle).into_owned())
    }

    fn is_in(&self, text: &str) -> bool {
        self.is_in_lower_case(&text.to_ascii_lowercase())
    }

    /// This spares a copy of a `text` that is in lower case already.
    fn is_in_lower_case(&self, text: &str) -> bool {
        self.0.find(text.as_bytes()).is_some()
    }
}
