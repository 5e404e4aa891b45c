//! The random sample of records that a filter with `sample=N` stands for.

use std::collections::HashSet;

use bugsmith_files::content_key;
use bugsmith_records::{Audit, AuditSample};

use super::filter::Filter;
use super::matcher::Matcher;
use super::state::ReviewState;

pub(super) struct Sample {
    pub(super) drawn: AuditSample,
    /// The places of those of its records that this build has, in the order of the draw.
    pub(super) places: Vec<usize>,
    /// Whether the file of decisions has it, which fixes it for good.
    pub(super) is_recorded: bool,
}

impl Sample {
    /// It is `None` if the filter asks for no sample.
    pub(super) fn of(state: &ReviewState, filter: &Filter) -> Option<Self> {
        let size = filter.sample?;
        let name = filter.audit_name();
        let samples = state.decisions.samples_of(&name);
        // A number past the last must not draw a further sample.
        match samples
            .take(filter.draw.unwrap_or(0).saturating_add(1))
            .last()
        {
            Some(recorded) => Some(Self::recorded(state, recorded)),
            None => Some(Self::draw(state, filter, size)),
        }
    }

    fn recorded(state: &ReviewState, recorded: &AuditSample) -> Self {
        let keys = recorded.keys.iter();
        Self {
            drawn: recorded.clone(),
            places: keys.filter_map(|key| state.index.find(key)).collect(),
            is_recorded: true,
        }
    }

    /// Takes the records with the lowest ranks. A rank follows from a key and the seed alone, so a
    /// larger sample starts with the smaller one, and a few records more or less change little.
    fn draw(state: &ReviewState, filter: &Filter, size: usize) -> Self {
        let records = &state.index.records;
        // Keys are hashes already, and an odd factor shuffles them. Hashing each again is slow.
        let factor = as_number(&content_key(&seed_and_spent_audits(state, filter))) | 1;

        let matches = Matcher::ignoring_decisions(state, &filter.of_draw()).match_all();
        let mut ranked = Vec::new();
        for (place, record) in records.iter().enumerate() {
            if matches[place].is_admitted() {
                ranked.push((as_number(&record.key).wrapping_mul(factor), place));
            }
        }
        let population = ranked.len();
        if size < population {
            ranked.select_nth_unstable(size);
            ranked.truncate(size);
        }
        ranked.sort_unstable();

        let places: Vec<usize> = ranked.into_iter().map(|(_rank, place)| place).collect();
        let mut keys = Vec::new();
        let mut dropped = Vec::new();
        let mut decided_before = Vec::new();
        for &place in &places {
            let key = records[place].key.to_string();
            if !records[place].is_kept() {
                dropped.push(key.clone());
            }
            if state.decisions.get(&key).is_some() {
                decided_before.push(key.clone());
            }
            keys.push(key);
        }
        Self {
            drawn: AuditSample {
                filter: filter.audit_name(),
                population,
                keys,
                dropped: Some(dropped),
                decided_before,
            },
            places,
            is_recorded: false,
        }
    }
}

/// What the ranks follow from: the seed, and the earlier audits with that seed whose findings a
/// build has applied. With their ranks, a new sample would open with the records that passed them.
fn seed_and_spent_audits(state: &ReviewState, filter: &Filter) -> Vec<String> {
    let seed = filter.seed.unwrap_or_default();
    let is_moved = |key: &String| match state.index.find(key) {
        Some(place) => state.index.records[place].is_moved_by_a_decision(),
        None => state.decisions.get(key).is_some(),
    };

    let mut parts = vec![seed.to_string()];
    for earlier in state.decisions.audit_samples() {
        if seed_of(&earlier.filter) == Some(seed) && earlier.keys.iter().any(is_moved) {
            parts.push(earlier.filter.clone());
        }
    }
    for earlier in audits_without_decisions(state) {
        if seed_of(&earlier.filter) == Some(seed) {
            parts.push(earlier.filter.clone());
        }
    }
    parts
}

/// The audits that the build has applied, and of which the folder's decisions know nothing.
pub(super) fn audits_without_decisions(state: &ReviewState) -> impl Iterator<Item = &Audit> {
    let audits = state.index.funnel.audits.iter();
    audits.filter(|audit| state.decisions.samples_of(&audit.filter).next().is_none())
}

/// The lowest seed that no audit has had.
pub(super) fn unused_seed(state: &ReviewState) -> u64 {
    let mut used = HashSet::new();
    for sample in state.decisions.audit_samples() {
        used.extend(seed_of(&sample.filter));
    }
    for audit in audits_without_decisions(state) {
        used.extend(seed_of(&audit.filter));
    }
    (0..).find(|seed| !used.contains(seed)).unwrap_or_default()
}

fn seed_of(audit_name: &str) -> Option<u64> {
    Filter::of_audit(audit_name)?.seed
}

/// The 128 bits of a key. One that no build made is hashed first.
fn as_number(key: &str) -> u128 {
    match u128::from_str_radix(key, 16) {
        Ok(number) => number,
        Err(_) => as_number(&content_key(&[key])),
    }
}
