//! The random sample of records that a filter with `sample=N` stands for.

use bugsmith_records::{AuditSample, sha256};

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

    /// Takes the records with the smallest hashes of seed and key. So the draw depends on no order
    /// and no generator, and a larger sample starts with the smaller one.
    fn draw(state: &ReviewState, filter: &Filter, size: usize) -> Self {
        let records = &state.index.records;
        let seed = filter.seed.unwrap_or_default();

        let is_admitted = Matcher::ignoring_decisions(state, filter).match_all();
        let mut places: Vec<usize> = (0..records.len()).collect();
        places.retain(|&place| is_admitted[place]);
        let population = places.len();

        places.sort_by_cached_key(|&place| {
            sha256(format!("{seed}:{}", records[place].key).as_bytes())
        });
        places.truncate(size);

        let keys = places.iter().map(|&place| records[place].key.to_string());
        Self {
            drawn: AuditSample::new(filter.audit_name(), population, keys.collect()),
            places,
            is_recorded: false,
        }
    }
}
