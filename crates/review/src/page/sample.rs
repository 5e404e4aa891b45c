//! The random sample of records that a filter with `sample=N` stands for.

use bugsmith_files::content_key;
use bugsmith_records::AuditSample;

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
        let mut samples = state.decisions.audit_samples();
        match samples.find(|recorded| recorded.filter == name) {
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
        let seed = filter.seed.unwrap_or_default();
        // Keys are hashes already, and an odd factor shuffles them. Hashing each again is slow.
        let factor = as_number(&content_key(&[seed.to_string()])) | 1;

        let is_admitted = Matcher::ignoring_decisions(state, filter).match_all();
        let mut ranked = Vec::new();
        for (place, record) in records.iter().enumerate() {
            if is_admitted[place] {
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
        let keys = places.iter().map(|&place| records[place].key.to_string());
        Self {
            drawn: AuditSample {
                filter: filter.audit_name(),
                population,
                keys: keys.collect(),
            },
            places,
            is_recorded: false,
        }
    }
}

/// The 128 bits of a key. One that no build made is hashed first.
fn as_number(key: &str) -> u128 {
    match u128::from_str_radix(key, 16) {
        Ok(number) => number,
        Err(_) => as_number(&content_key(&[key])),
    }
}
