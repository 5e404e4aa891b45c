//! The records that a filter admits, in its order. A record is named by its place in the index.

use std::borrow::Cow;

use super::filter::{Filter, Order};
use super::matcher::Matcher;
use super::sample::Sample;
use super::state::ReviewState;

pub(super) struct Selection<'a> {
    /// The places of all records that the filter could admit, in its order.
    order: Cow<'a, [usize]>,
    /// Whether the record in each place is admitted.
    is_admitted: Vec<bool>,
    pub(super) sample: Option<Sample>,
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
        let is_admitted = match &sample {
            Some(sample) => admitted_of_sample(state, filter, sample),
            None => Matcher::new(state, filter).match_all(),
        };
        Self {
            order,
            is_admitted,
            sample,
        }
    }

    /// The places of the admitted records, in order.
    pub(super) fn places(&self) -> impl Iterator<Item = usize> {
        self.admitted_among(&self.order)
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

/// The other fields of the filter have chosen the sample, so only `review` is left to apply.
fn admitted_of_sample(state: &ReviewState, filter: &Filter, sample: &Sample) -> Vec<bool> {
    let records = &state.index.records;
    let mut is_admitted = vec![false; records.len()];
    for &place in &sample.places {
        is_admitted[place] = filter.admits_review(&records[place], state.statuses[place]);
    }
    is_admitted
}
