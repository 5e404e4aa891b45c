//! The records that a filter admits, in its order. A record is named by its place in the index.

use std::borrow::Cow;

use super::blindness::Blindness;
use super::filter::{Filter, Order};
use super::matcher::{Match, Matcher};
use super::sample::Sample;
use super::state::ReviewState;

pub(super) struct Selection<'a> {
    /// The places of all records that the filter could admit, in its order.
    order: Cow<'a, [usize]>,
    /// One for the record in each place.
    pub(super) matches: Vec<Match>,
    pub(super) sample: Option<Sample>,
    pub(super) blindness: Blindness,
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
        let sample = Sample::of(state, filter);
        let orders = &state.index.orders;
        let order = match (filter.order, &sample) {
            // In this order, an audit that is left unfinished is still a random sample.
            (None, Some(sample)) => Cow::from(sample.places.clone()),
            (None | Some(Order::Problem), _) => Cow::from(&orders.by_problem),
            (Some(Order::Distance), _) => Cow::from(&orders.by_distance),
            (Some(Order::Shuffled), _) => Cow::from(&orders.by_key),
        };
        let matches = match &sample {
            Some(sample) => matches_in_sample(state, filter, sample),
            None => Matcher::new(state, filter).match_all(),
        };
        Self {
            order,
            matches,
            blindness: Blindness::of(state, filter, sample.as_ref()),
            sample,
        }
    }

    /// The places of the admitted records, in order.
    pub(super) fn places(&self) -> impl Iterator<Item = usize> {
        self.admitted_among(&self.order)
    }

    pub(super) fn count(&self) -> usize {
        self.matches.iter().filter(|it| it.is_admitted()).count()
    }

    pub(super) fn contains(&self, place: usize) -> bool {
        self.matches[place].is_admitted()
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

/// A search of the reasons could tell what other reviewers said, so a sample has none.
fn matches_in_sample(state: &ReviewState, filter: &Filter, sample: &Sample) -> Vec<Match> {
    let records = &state.index.records;
    let within = filter.within_sample();
    let matcher = Matcher::new(state, &within);
    let mut matches = vec![Match::No; records.len()];
    for &place in &sample.places {
        let found = matcher.matches(&records[place], state.statuses[place]);
        if found.is_admitted() {
            matches[place] = found;
        }
    }
    matches
}
