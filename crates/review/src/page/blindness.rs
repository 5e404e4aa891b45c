//! What an audit hides. Agreement means something only if each reviewer judges the whole sample
//! without knowing what the others said.

use std::collections::HashSet;

use bugsmith_records::{Decision, Reason};

use super::filter::Filter;
use super::index::Record;
use super::sample::Sample;
use super::state::ReviewState;

/// By default, it hides nothing.
#[derive(Default)]
pub(super) struct Blindness {
    pub(super) is_on: bool,
    /// The keys whose fate a build has changed since the draw, because a reviewer said so.
    moved: HashSet<Box<str>>,
}

impl Blindness {
    /// It lasts until the reviewer has judged the whole sample, or asks for the others' verdicts.
    pub(super) fn of(state: &ReviewState, filter: &Filter, sample: Option<&Sample>) -> Self {
        let Some(sample) = sample else {
            return Self::default();
        };
        let is_own = |&place: &usize| state.statuses[place].has_own_decision;
        if sample.places.iter().all(is_own) || filter.asks_for_verdicts() {
            return Self::default();
        }

        let dropped_then = sample.drawn.dropped_keys();
        let mut moved = HashSet::new();
        for &place in &sample.places {
            let record = &state.index.records[place];
            let was_kept = !dropped_then.contains(&*record.key);
            if record.is_moved_by_a_decision() && record.is_kept() != was_kept {
                moved.insert(record.key.clone());
            }
        }
        Self { is_on: true, moved }
    }

    /// A dropped record has no cuts and no kind. So once a build has moved one record, these would
    /// give it away, and no record shows them.
    pub(super) fn hides_cuts(&self) -> bool {
        !self.moved.is_empty()
    }

    /// Why a record is shown as dropped.
    pub(super) fn reason(&self, record: &Record) -> Option<Reason> {
        if self.moved.contains(&record.key) {
            record.overruled
        } else {
            record.reason()
        }
    }

    /// Whether a record was run only because a reviewer restored it.
    pub(super) fn hides_run(&self, record: &Record) -> bool {
        record.is_kept() && self.moved.contains(&record.key)
    }
}

/// The decisions on a key that a page shows.
pub(super) fn shown_decisions<'a>(
    state: &'a ReviewState,
    key: &str,
    is_blind: bool,
) -> Vec<&'a Decision> {
    let decisions = state.decisions.all_for(key).iter();
    decisions
        .filter(|decision| !is_blind || state.is_own(decision))
        .collect()
}

/// Whether one of those can be withdrawn by this reviewer.
pub(super) fn can_withdraw(state: &ReviewState, key: &str, is_blind: bool) -> bool {
    let decision = state.withdrawable_decision(key);
    decision.is_some_and(|decision| !is_blind || state.is_own(decision))
}
