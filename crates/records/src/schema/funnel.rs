//! The counts of a build: how many candidates each rule dropped, and how many are left.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Audit, PrefixCounts, Reason, TestStrength, Verdict};

/// Where every candidate of a build went: `candidates` is `kept` plus the steps' `dropped`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Funnel {
    /// What a candidate is, in the plural: `sites`, `pairs`, or `mutants` if some are combined.
    pub unit: String,
    pub problems_read: usize,
    pub candidates: usize,
    /// In the order in which the rules apply.
    pub steps: Vec<Step>,
    pub kept: usize,
    pub instances: usize,
    /// Problems with an instance.
    pub problems: usize,
    /// For repair, the instances by the number of their bugs.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub instances_by_bugs: BTreeMap<usize, usize>,
    /// The problems whose reference fails its own tests.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub failed_references: BTreeSet<String>,
    /// The mutants that were run, by family of bug. A build of pairs has none.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub families: BTreeMap<String, Kills>,
    /// Absent if there were no decisions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decisions: Option<Reviewed>,
    /// The audits among those decisions that have judged a record.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub audits: Vec<Audit>,
    /// Only a set of contest problems has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub test_strength: Option<TestStrength>,
    /// Only a build that probed its prefixes has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prefixes: Option<PrefixCounts>,
    /// How many accepted programs fail for want of each package.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub accepted_lacking: BTreeMap<String, usize>,
}

/// Of the mutants that were run: those that the tests caught, and those that they did not.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Kills {
    pub killed: usize,
    pub survived: usize,
}

/// What came of reviewers' decisions. Each is counted once.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reviewed {
    /// `exclude`, of a candidate that the rules keep.
    pub excluded: usize,
    /// `exclude`, of a whole problem.
    #[serde(default)]
    pub excluded_problems: usize,
    /// `exclude`, of a generated test.
    #[serde(default)]
    pub excluded_tests: usize,
    /// `keep`, of a pair that a heuristic rule drops.
    pub restored: usize,
    /// `keep`, of a candidate that stays out because it is unproved, a repeat, or over a cap.
    pub refused: usize,
    /// The rules came to the same result.
    pub confirmed: usize,
    /// No candidate has the key.
    pub unmatched: usize,
}

/// A rule, and the number of candidates that it dropped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    pub reason: Reason,
    pub dropped: usize,
}

impl Funnel {
    /// A funnel with a step for each of `reasons`, and nothing counted yet.
    pub fn new(unit: &str, reasons: &[Reason]) -> Self {
        let mut steps = Vec::new();
        for &reason in reasons {
            steps.push(Step { reason, dropped: 0 });
        }
        Self {
            unit: unit.to_owned(),
            steps,
            ..Self::default()
        }
    }

    /// Counts a candidate that was dropped.
    pub(crate) fn count_dropped(&mut self, reason: Reason) {
        self.candidates += 1;
        match self.steps.iter_mut().find(|step| step.reason == reason) {
            Some(step) => step.dropped += 1,
            None => self.steps.push(Step { reason, dropped: 1 }),
        }
    }

    /// Counts a candidate that was kept and cut into so many instances.
    pub(crate) fn count_kept(&mut self, instances: usize) {
        self.candidates += 1;
        self.kept += 1;
        self.instances += instances;
    }

    /// Counts a mutant that was run.
    pub(crate) fn count_run(&mut self, family: &str, verdict: Verdict) {
        let kills = self.families.entry(family.to_owned()).or_default();
        if verdict == Verdict::Pass {
            kills.survived += 1;
        } else {
            kills.killed += 1;
        }
    }

    /// Adds the counts of another shard. Shards have the same steps and the same decisions, and no
    /// problem in common.
    pub(crate) fn add_shard(&mut self, other: &Self) {
        self.problems_read += other.problems_read;
        self.candidates += other.candidates;
        self.kept += other.kept;
        self.instances += other.instances;
        self.problems += other.problems;
        for (&bugs, instances) in &other.instances_by_bugs {
            *self.instances_by_bugs.entry(bugs).or_default() += instances;
        }
        for task_id in &other.failed_references {
            self.failed_references.insert(task_id.clone());
        }
        for (ours, theirs) in self.steps.iter_mut().zip(&other.steps) {
            ours.dropped += theirs.dropped;
        }
        for (family, theirs) in &other.families {
            let ours = self.families.entry(family.clone()).or_default();
            ours.killed += theirs.killed;
            ours.survived += theirs.survived;
        }
        if let Some(theirs) = &other.test_strength {
            self.test_strength.get_or_insert_default().add_shard(theirs);
        }
        if let Some(theirs) = other.prefixes {
            self.prefixes.get_or_insert_default().include(theirs);
        }
        for (package, programs) in &other.accepted_lacking {
            *self.accepted_lacking.entry(package.clone()).or_default() += programs;
        }
        if let Some(ours) = &mut self.decisions
            && let Some(theirs) = &other.decisions
        {
            ours.add_shard(theirs);
        }
        for (ours, theirs) in self.audits.iter_mut().zip(&other.audits) {
            ours.found += theirs.found;
        }
    }

    /// The steps that dropped something, each with the number of candidates left after it.
    pub fn losses(&self) -> impl Iterator<Item = (Step, usize)> + '_ {
        let mut losses = Vec::new();
        let mut left = self.candidates;
        for &step in &self.steps {
            if step.dropped > 0 {
                left = left.saturating_sub(step.dropped);
                losses.push((step, left));
            }
        }
        losses.into_iter()
    }
}

impl Reviewed {
    fn add_shard(&mut self, other: &Self) {
        self.excluded += other.excluded;
        self.excluded_problems += other.excluded_problems;
        self.excluded_tests += other.excluded_tests;
        self.restored += other.restored;
        self.refused += other.refused;
        self.confirmed += other.confirmed;

        // A decision that matched in the other shard has counted as unmatched in this one.
        let excluded_there = other.excluded + other.excluded_problems + other.excluded_tests;
        let matched_there = excluded_there + other.restored + other.refused + other.confirmed;
        self.unmatched = self.unmatched.saturating_sub(matched_there);
    }
}
