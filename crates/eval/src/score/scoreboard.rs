//! Gathers the verdicts of samples into tallies.

use std::collections::{BTreeMap, HashMap};

use bugsmith_records::Verdict;

use super::sample::Sample;
use super::tally::{Tally, TallyKey};

/// The verdicts so far. Samples must reach it in their file's order.
#[derive(Default)]
pub(super) struct Scoreboard {
    by_program: HashMap<String, Verdict>,
    tallies: BTreeMap<TallyKey, Tally>,
}

impl Scoreboard {
    /// The verdict of a program. Only the first of equal programs is run and has its `own`. The
    /// others come after it, and get the same. It is `None` only if that order was broken.
    pub(super) fn verdict_of(
        &mut self,
        program_key: String,
        own: Option<Verdict>,
    ) -> Option<Verdict> {
        if let Some(verdict) = own {
            self.by_program.insert(program_key, verdict);
            return own;
        }
        self.by_program.get(&program_key).copied()
    }

    pub(super) fn count(&mut self, sample: Sample<'_>, verdict: Verdict) {
        let target = sample.target;
        let key = TallyKey {
            group: sample.group,
            is_of_instance: sample.instance_id.is_some(),
            order: target.order,
        };
        let tally = self.tallies.entry(key).or_insert_with_key(|key| Tally {
            group: key.group.clone(),
            order: target.order,
            task_id: target.problem.task_id.clone(),
            instance_id: sample.instance_id,
            verdicts: BTreeMap::new(),
            bug: target.bug.clone(),
            gap: sample.gap,
            completions: BTreeMap::new(),
            sampling: Vec::new(),
        });

        *tally.verdicts.entry(verdict).or_default() += 1;

        let completion = tally.completions.entry(sample.completion_hash).or_default();
        completion.samples += 1;
        if verdict == Verdict::Pass {
            completion.passed += 1;
        }

        if let Some(sampling) = sample.sampling
            && !tally.sampling.contains(&sampling)
        {
            tally.sampling.push(sampling);
        }
    }

    /// The tallies, in the order of `scores.jsonl`.
    pub(super) fn into_tallies(self) -> Vec<Tally> {
        self.tallies.into_values().collect()
    }
}
