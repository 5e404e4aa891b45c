//! `scores.jsonl`: all that the summary and a report need to know.

use std::collections::{BTreeMap, BTreeSet};

use bugsmith_records::Verdict;
use serde::{Deserialize, Serialize};

/// What samples are averaged by. A part is null where the samples do not name it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Group {
    pub(crate) model: Option<String>,
    pub(crate) method: Option<String>,
    pub(crate) mode: Option<String>,
}

/// An instance's bug and cut, by line.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Bug {
    /// The flip, or the family of any other change.
    pub(crate) kind: String,
    pub(crate) line: usize,
    pub(crate) header_line: usize,
    pub(crate) cut_line: usize,
    pub(crate) lines: usize,
}

/// The line of a prefix with the highest likelihood gap.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Gap {
    pub(crate) line: usize,
    pub(crate) score: f64,
}

/// One group's samples of one instance, or of one plain problem.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    #[serde(flatten)]
    pub(crate) group: Group,
    /// The place of the instance or problem in the data set.
    pub(crate) order: usize,
    pub(crate) task_id: String,
    pub(crate) instance_id: Option<String>,
    pub(crate) verdicts: BTreeMap<Verdict, usize>,
    pub(crate) bug: Option<Bug>,
    pub(crate) gap: Option<Gap>,
    /// By the hash of what the model wrote: how many samples, and how many of them passed.
    pub(crate) completions: BTreeMap<String, [usize; 2]>,
    /// Each way in which its samples say that they were drawn. More than one makes pass@k meaningless.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) sampling: Vec<String>,
}

impl Tally {
    pub(crate) fn samples(&self) -> usize {
        self.verdicts.values().sum()
    }

    pub(crate) fn passed(&self) -> usize {
        self.verdicts.get(&Verdict::Pass).copied().unwrap_or(0)
    }

    pub(crate) fn pass_at(&self, k: usize) -> Option<f64> {
        crate::estimate::pass_at_k(self.samples(), self.passed(), k)
    }

    pub(crate) fn sampling_of<'a>(tallies: impl IntoIterator<Item = &'a Self>) -> Vec<String> {
        let all: BTreeSet<_> = tallies
            .into_iter()
            .flat_map(|tally| &tally.sampling)
            .collect();
        all.into_iter().cloned().collect()
    }

    /// Puts tallies in the order of `scores.jsonl`.
    pub(crate) fn sort(tallies: &mut [Self]) {
        tallies.sort_by(|a, b| {
            (&a.group, a.instance_id.is_some(), a.order).cmp(&(
                &b.group,
                b.instance_id.is_some(),
                b.order,
            ))
        });
    }
}
