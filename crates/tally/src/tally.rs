//! The rows of `scores.jsonl`, which hold all that the summary and a report need to know.

use std::collections::{BTreeMap, BTreeSet};

use bugsmith_records::{Liveness, Mode, Verdict};
use serde::{Deserialize, Serialize};

use crate::bug::Bug;
use crate::estimate::{InstanceValue, pass_at_k};
use crate::reference_failure::ReferenceFailure;
use crate::repairs::RepairSums;
use crate::shortfalls::Shortfalls;

/// One group's samples of one instance, or of one plain problem.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    #[serde(flatten)]
    pub group: Group,
    /// The place of the instance or problem in the data set.
    pub order: usize,
    pub task_id: String,
    pub instance_id: Option<String>,
    /// Those of the samples that were answered.
    pub verdicts: BTreeMap<Verdict, usize>,
    #[serde(default, skip_serializing_if = "Shortfalls::is_empty")]
    pub shortfalls: Shortfalls,
    /// How many samples pass the base inputs, if the problem has base and plus inputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base_passed: Option<usize>,
    /// With one, the tally is left out of every score.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failing_reference: Option<ReferenceFailure>,
    pub bug: Option<Bug>,
    /// Whether the instance's buggy prefix is dead, if its build probed that.
    #[serde(
        rename = "dead_prefix",
        default,
        deserialize_with = "Liveness::deserialize_present",
        skip_serializing_if = "Option::is_none"
    )]
    pub liveness: Option<Liveness>,
    /// Only an instance of the repair task has them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repairs: Option<RepairSums>,
    pub gap: Option<Gap>,
    /// The samples, by the hash of what the model wrote.
    pub completions: BTreeMap<String, CompletionCount>,
    /// How its samples say that they were drawn. Only format 1 can have more than one way.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sampling: Vec<String>,
}

impl Tally {
    /// The number of those that were answered.
    pub fn samples(&self) -> usize {
        self.verdicts.values().sum()
    }

    /// Whether its problem can be scored, and the model has answered at all.
    pub fn is_scored(&self) -> bool {
        self.failing_reference.is_none() && self.samples() > 0
    }

    /// Whether it would have `k` samples, had they all been answered. It is then left out of
    /// pass@k, which the other instances still give.
    pub fn lacks_answers_for(&self, k: usize) -> bool {
        self.samples() < k && self.samples() + self.shortfalls.unanswered >= k
    }

    /// The `value_of` each tally that counts for pass@`k`. There are none if one of them has no
    /// value.
    pub fn values_at<'a>(
        k: usize,
        tallies: impl IntoIterator<Item = &'a Self>,
        value_of: impl Fn(&Self) -> Option<f64>,
    ) -> Option<Vec<InstanceValue<'a>>> {
        let mut instances = Vec::new();
        for tally in tallies {
            if !tally.lacks_answers_for(k) {
                instances.push(InstanceValue {
                    task_id: &tally.task_id,
                    value: value_of(tally)?,
                });
            }
        }
        (!instances.is_empty()).then_some(instances)
    }

    fn passed(&self) -> usize {
        self.verdicts.get(&Verdict::Pass).copied().unwrap_or(0)
    }

    /// It is `None` if there are fewer than `k` samples.
    pub fn pass_at(&self, k: usize) -> Option<f64> {
        pass_at_k(self.samples(), self.passed(), k)
    }

    /// Like [`pass_at`](Self::pass_at), on the base inputs alone. Most problems have none.
    pub(crate) fn base_pass_at(&self, k: usize) -> Option<f64> {
        pass_at_k(self.samples(), self.base_passed?, k)
    }

    /// Whether it is of an instance, and not of a plain problem.
    pub fn is_of_instance(&self) -> bool {
        self.instance_id.is_some()
    }

    pub(crate) fn key(&self) -> TallyKey {
        TallyKey {
            group: self.group.clone(),
            is_of_instance: self.is_of_instance(),
            order: self.order,
        }
    }

    /// Those of the `tallies` whose buggy prefix is of this kind.
    pub fn with_liveness(tallies: &[Self], liveness: Liveness) -> impl Iterator<Item = &Self> {
        tallies
            .iter()
            .filter(move |tally| tally.liveness == Some(liveness))
    }

    /// Each way in which the samples of these tallies were drawn, sorted and without repeats.
    pub fn sampling_of(tallies: &[Self]) -> Vec<String> {
        let all: BTreeSet<_> = tallies.iter().flat_map(|tally| &tally.sampling).collect();
        all.into_iter().cloned().collect()
    }
}

/// What tells one tally from another. `scores.jsonl` is sorted by it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct TallyKey {
    pub group: Group,
    pub is_of_instance: bool,
    pub order: usize,
}

/// What samples are averaged by. A part is null where the samples do not name it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Group {
    pub model: Option<String>,
    pub method: Option<String>,
    /// The files list groups in the order of their names, which puts buggy before clean. So the
    /// name is what is stored, and [`Group::mode`] says what it means.
    #[serde(rename = "mode")]
    pub mode_name: Option<String>,
}

impl Group {
    pub fn new(model: Option<String>, method: Option<String>, mode: Option<Mode>) -> Self {
        Self {
            model,
            method,
            mode_name: mode.map(|mode| mode.to_string()),
        }
    }

    pub fn mode(&self) -> Option<Mode> {
        self.mode_name.as_ref()?.parse().ok()
    }

    /// What messages call the group.
    pub(crate) fn label(&self) -> String {
        let parts = [&self.model, &self.method, &self.mode_name];
        let names: Vec<&str> = parts.into_iter().filter_map(Option::as_deref).collect();
        if names.is_empty() {
            "samples".to_owned()
        } else {
            names.join(", ")
        }
    }
}

/// The line of a prefix with the highest likelihood gap, as its samples tell it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub line: usize,
    pub score: f64,
}

/// How many samples have one and the same completion. In JSON it is `[samples, passed]`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "[usize; 2]", into = "[usize; 2]")]
pub struct CompletionCount {
    pub samples: usize,
    pub passed: usize,
}

impl From<[usize; 2]> for CompletionCount {
    fn from([samples, passed]: [usize; 2]) -> Self {
        Self { samples, passed }
    }
}

impl From<CompletionCount> for [usize; 2] {
    fn from(count: CompletionCount) -> Self {
        [count.samples, count.passed]
    }
}
