//! Averages tallies into `summary.json`, which is also what `score` prints.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fmt;

use bugsmith_messages::{counted, thousands};
use bugsmith_records::{TestStrength, Verdict};
use serde::Serialize;

use crate::by_prefix::ByPrefix;
use crate::coverage::Coverage;
use crate::estimate::{Interval, MacroAverage, mean};
use crate::reference_failure::ReferenceFailure;
use crate::repairs::RepairMeans;
use crate::tally::{Group, Tally};

/// A warning names at most so many problems.
const MAX_NAMED_PROBLEMS: usize = 10;

/// pass@k for each model, method and mode.
#[derive(Debug, Serialize)]
pub struct Summary {
    /// A copy of the group, if there is just one.
    #[serde(flatten)]
    only: Option<GroupSummary>,
    groups: Vec<GroupSummary>,
    failing_references: BTreeSet<FailingReference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    test_strength: Option<TestStrength>,
}

/// An unscorable problem, and the cause.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct FailingReference {
    task_id: String,
    #[serde(flatten)]
    failure: ReferenceFailure,
}

/// pass@k for one model, method and mode.
#[derive(Debug, Clone, Serialize)]
pub struct GroupSummary {
    #[serde(flatten)]
    group: Group,
    #[serde(flatten)]
    coverage: Coverage,
    instances: usize,
    problems: usize,
    instances_without_samples: usize,
    /// Averaged within each problem and then over problems, as in the paper.
    pass_at_k: BTreeMap<usize, f64>,
    pass_at_k_interval: BTreeMap<usize, Interval>,
    /// Averaged over instances.
    pass_at_k_micro: BTreeMap<usize, f64>,
    /// As `pass_at_k`, on the base inputs alone, if every problem has base and plus inputs.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    base_pass_at_k: BTreeMap<usize, f64>,
    #[serde(skip_serializing_if = "ByPrefix::is_empty")]
    by_prefix: ByPrefix,
    #[serde(flatten)]
    repairs: Option<RepairMeans>,
    /// For each k that has no estimate, the number of instances with fewer than k samples.
    too_few_samples: BTreeMap<usize, usize>,
    /// For each k, the number of instances that are left out since fewer than k of their samples
    /// were answered.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    too_few_answers: BTreeMap<usize, usize>,
    verdicts: BTreeMap<Verdict, usize>,
    sampling: Vec<String>,
}

impl Summary {
    /// The `tallies` must be in the order of `scores.jsonl`. `size` is the data set's numbers of
    /// instances and of problems, and `seed` is for the intervals.
    pub fn new(tallies: &[Tally], size: (usize, usize), ks: &[usize], seed: u64) -> Self {
        let (instances, problems) = size;
        let mut groups = Vec::new();
        for tallies in tallies.chunk_by(are_averaged_together) {
            let available = if tallies[0].is_of_instance() {
                instances
            } else {
                problems
            };
            let scored: Vec<Tally> = tallies
                .iter()
                .filter(|it| it.is_scored())
                .cloned()
                .collect();
            let mut summary = GroupSummary::counts(tallies, &scored, available);
            summary.by_prefix = ByPrefix::new(&scored, ks, seed);
            for &k in ks {
                summary.add_pass_at(k, &scored, seed);
            }
            groups.push(summary);
        }

        let only = match groups.as_slice() {
            [only] => Some(only.clone()),
            _ => None,
        };
        let mut failing_references = BTreeSet::new();
        for tally in tallies {
            if let Some(failure) = tally.failing_reference.clone() {
                let task_id = tally.task_id.clone();
                failing_references.insert(FailingReference { task_id, failure });
            }
        }
        Self {
            only,
            groups,
            failing_references,
            test_strength: None,
        }
    }

    /// Adds how strong the data set's tests are, which says how far a pass can be trusted.
    pub fn with_test_strength(mut self, strength: Option<TestStrength>) -> Self {
        self.test_strength = strength;
        self
    }

    /// The figures of each model, method and mode, in the order of those names.
    pub fn groups(&self) -> &[GroupSummary] {
        &self.groups
    }

    /// What the figures leave out.
    pub fn warnings(&self) -> Vec<String> {
        let mut labels_by_warning: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for summary in &self.groups {
            for warning in summary.warnings() {
                let labels = labels_by_warning.entry(warning).or_default();
                labels.push(summary.group.label());
            }
        }

        let mut warnings = Vec::new();
        for (warning, labels) in labels_by_warning {
            let is_about_all = labels.len() == self.groups.len();
            if is_about_all {
                warnings.push(warning);
            } else {
                warnings.push(format!("{}: {warning}", labels.join("; ")));
            }
        }

        if self.groups.iter().any(GroupSummary::has_mode)
            && let Some(apart) = self.groups.iter().find(|summary| !summary.has_mode())
        {
            let samples_have = counted(apart.coverage.samples, "sample has", "samples have");
            warnings.push(format!(
                "{samples_have} no mode and neither prefix, which makes a group apart; --mode says \
                 which it is"
            ));
        }
        warnings.extend(self.failing_references_warning());
        warnings
    }

    fn failing_references_warning(&self) -> Option<String> {
        let count = self.failing_references.len();
        if count == 0 {
            return None;
        }

        let mut names = Vec::new();
        for reference in self.failing_references.iter().take(MAX_NAMED_PROBLEMS) {
            names.push(format!("{} ({})", reference.task_id, reference.failure));
        }
        Some(format!(
            "{} here; left out as unscorable: {}; summary.json lists each under \
             `failing_references`",
            counted(
                count,
                "reference fails its own tests",
                "references fail their own tests"
            ),
            names.join(", ")
        ))
    }
}

fn are_averaged_together(a: &Tally, b: &Tally) -> bool {
    a.group == b.group && a.is_of_instance() == b.is_of_instance()
}

impl GroupSummary {
    /// The model, if the samples name one.
    pub fn model(&self) -> Option<&str> {
        self.group.model.as_deref()
    }

    /// The completion method, if the samples name one.
    pub fn method(&self) -> Option<&str> {
        self.group.method.as_deref()
    }

    /// `clean` or `buggy`, if that can be told of the samples.
    pub fn mode(&self) -> Option<&str> {
        self.group.mode_name.as_deref()
    }

    /// pass@k from 0 to 1, averaged as in the paper. It is `None` if this `k` was not asked for, or
    /// if an instance has fewer samples.
    pub fn pass_at(&self, k: usize) -> Option<f64> {
        self.pass_at_k.get(&k).copied()
    }

    /// Like [`pass_at`](Self::pass_at), on the base inputs of HumanEval+ or MBPP+ alone, or on a
    /// contest's real tests without the generated ones.
    pub fn base_pass_at(&self, k: usize) -> Option<f64> {
        self.base_pass_at_k.get(&k).copied()
    }

    /// For repairs: the mean share of a sample's edits that were needed, from 0 to 1.
    pub fn edit_precision(&self) -> Option<f64> {
        Some(self.repairs?.edit_precision)
    }

    /// For repairs: the mean share of its bugs that a sample mends, from 0 to 1.
    pub fn bug_recall(&self) -> Option<f64> {
        Some(self.repairs?.bug_recall)
    }

    /// The number of samples that are left out, since they never reached the model or a filter
    /// withheld them.
    pub fn unanswered(&self) -> usize {
        self.coverage.shortfalls.unanswered
    }

    /// The number of problems that are left out, since their reference fails its own tests.
    pub fn unscorable(&self) -> usize {
        self.coverage.unscorable
    }

    /// Everything but the estimates. There is at least one tally, of the `available` instances, and
    /// the `scored` ones are among them.
    fn counts(tallies: &[Tally], scored: &[Tally], available: usize) -> Self {
        let mut problems = HashSet::new();
        let mut verdicts = BTreeMap::new();
        for tally in scored {
            problems.insert(&tally.task_id);
            for (&verdict, count) in &tally.verdicts {
                *verdicts.entry(verdict).or_default() += count;
            }
        }
        Self {
            group: tallies[0].group.clone(),
            coverage: Coverage::of(tallies),
            instances: scored.len(),
            problems: problems.len(),
            instances_without_samples: available.saturating_sub(tallies.len()),
            pass_at_k: BTreeMap::new(),
            pass_at_k_interval: BTreeMap::new(),
            pass_at_k_micro: BTreeMap::new(),
            base_pass_at_k: BTreeMap::new(),
            by_prefix: ByPrefix::default(),
            repairs: RepairMeans::of(scored),
            too_few_samples: BTreeMap::new(),
            too_few_answers: BTreeMap::new(),
            verdicts,
            sampling: Tally::sampling_of(tallies),
        }
    }

    fn add_pass_at(&mut self, k: usize, tallies: &[Tally], seed: u64) {
        let too_few = tallies.iter().filter(|tally| tally.samples() < k).count();
        let Some(instances) = Tally::values_at(k, tallies, |tally| tally.pass_at(k)) else {
            if too_few > 0 {
                self.too_few_samples.insert(k, too_few);
            }
            return;
        };
        if too_few > 0 {
            self.too_few_answers.insert(k, too_few);
        }

        let average = MacroAverage::of(&instances, seed);
        self.pass_at_k.insert(k, average.mean);
        self.pass_at_k_interval.insert(k, average.interval);
        let micro = mean(instances.iter().map(|instance| instance.value));
        self.pass_at_k_micro.insert(k, micro);

        if let Some(on_base) = Tally::values_at(k, tallies, |tally| tally.base_pass_at(k)) {
            let average = MacroAverage::of(&on_base, seed);
            self.base_pass_at_k.insert(k, average.mean);
        }
    }

    fn has_mode(&self) -> bool {
        self.group.mode_name.is_some()
    }

    fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.instances_without_samples > 0 {
            warnings.push(format!(
                "{} no samples, so the averages are over the other {}",
                instances_have(self.instances_without_samples),
                thousands(self.instances)
            ));
        }
        if self.sampling.len() > 1 {
            warnings.push(format!(
                "samples that were drawn with different settings are pooled ({})",
                self.sampling.join("; ")
            ));
        }
        if self.instances == 0 {
            warnings.push(
                "there is no score, since every sample is unanswered or unscorable".to_owned(),
            );
        }
        for (k, &count) in &self.too_few_answers {
            warnings.push(format!(
                "{} fewer than {k} answered samples, so pass@{k} is over the others",
                instances_have(count)
            ));
        }
        for (k, &count) in &self.too_few_samples {
            warnings.push(format!(
                "there is no pass@{k}, since {} fewer than {k} samples",
                instances_have(count)
            ));
        }
        warnings
    }

    fn write(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = self.group.label();
        let samples = counted(self.coverage.samples, "sample", "samples");
        let instances = counted(self.instances, "instance", "instances");
        let problems = counted(self.problems, "problem", "problems");
        writeln!(f, "{label}: {samples} of {instances} from {problems}")?;

        // `add_pass_at` gives the three maps the same keys.
        for (k, value) in &self.pass_at_k {
            let value = 100.0 * value;
            let low = 100.0 * self.pass_at_k_interval[k].low;
            let high = 100.0 * self.pass_at_k_interval[k].high;
            let micro = 100.0 * self.pass_at_k_micro[k];
            write!(
                f,
                "  pass@{k:<4} {value:5.1}%   95% interval {low:.1} to {high:.1}   \
                 micro {micro:.1}%"
            )?;
            if let Some(base) = self.base_pass_at(*k) {
                write!(f, "   base inputs alone {:.1}%", 100.0 * base)?;
            }
            writeln!(f)?;
            self.by_prefix.write(f, *k)?;
        }
        if let Some(repairs) = &self.repairs {
            write!(f, "{repairs}")?;
        }
        write!(f, "{}", self.coverage)
    }
}

fn instances_have(count: usize) -> String {
    counted(count, "instance has", "instances have")
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for summary in &self.groups {
            summary.write(f)?;
        }
        if let Some(strength) = &self.test_strength {
            writeln!(f, "\n{strength}")?;
        }
        Ok(())
    }
}
