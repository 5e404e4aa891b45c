//! `summary.json`, and the table that `score` prints.

use std::collections::BTreeMap;
use std::fmt;

use bugsmith_records::{Verdict, counted, thousands};
use serde::Serialize;

use super::{Group, Tally};
use crate::estimate::{by_problem, interval, mean};

#[derive(Debug, Serialize)]
pub struct Summary {
    /// A copy of the group, if there is just one.
    #[serde(flatten)]
    only: Option<GroupSummary>,
    groups: Vec<GroupSummary>,
}

#[derive(Debug, Clone, Serialize)]
pub struct GroupSummary {
    #[serde(flatten)]
    group: Group,
    samples: usize,
    instances: usize,
    problems: usize,
    instances_without_samples: usize,
    /// Averaged within each problem and then over problems, as in the paper.
    pass_at_k: BTreeMap<usize, f64>,
    pass_at_k_interval: BTreeMap<usize, [f64; 2]>,
    pass_at_k_micro: BTreeMap<usize, f64>,
    /// For each k that has no estimate: the number of instances with fewer than k samples.
    too_few_samples: BTreeMap<usize, usize>,
    verdicts: BTreeMap<Verdict, usize>,
    sampling: Vec<String>,
}

impl Summary {
    /// `tallies` are in the order of `scores.jsonl`, and `size` is the data set's numbers of instances and of problems.
    pub fn new(tallies: &[Tally], size: (usize, usize), ks: &[usize], seed: u64) -> Self {
        let same = |a: &Tally, b: &Tally| {
            a.group == b.group && a.instance_id.is_some() == b.instance_id.is_some()
        };
        let groups: Vec<_> = tallies
            .chunk_by(same)
            .map(|tallies| GroupSummary::new(tallies, size, ks, seed))
            .collect();
        Self {
            only: groups.first().filter(|_| groups.len() == 1).cloned(),
            groups,
        }
    }

    /// What the figures leave out.
    pub fn warnings(&self) -> Vec<String> {
        let have = |count| counted(count, "instance has", "instances have");
        let mut by_text: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for summary in &self.groups {
            let mut say = |text| by_text.entry(text).or_default().push(summary.label());
            if summary.instances_without_samples > 0 {
                let (without, with) = (
                    have(summary.instances_without_samples),
                    thousands(summary.instances),
                );
                say(format!(
                    "{without} no samples, so the averages are over the other {with}"
                ));
            }
            if summary.sampling.len() > 1 {
                say(format!(
                    "samples that were drawn with different settings are pooled ({})",
                    summary.sampling.join("; ")
                ));
            }
            for (k, count) in &summary.too_few_samples {
                say(format!(
                    "there is no pass@{k}, since {} fewer than {k} samples",
                    have(*count)
                ));
            }
        }
        let line = |(text, labels): (String, Vec<String>)| {
            if labels.len() == self.groups.len() {
                text
            } else {
                format!("{}: {text}", labels.join("; "))
            }
        };
        let unnamed = |summary: &&GroupSummary| summary.group.mode.is_none();
        let mixed = self
            .groups
            .iter()
            .find(unnamed)
            .filter(|_| !self.groups.iter().all(|summary| unnamed(&summary)));
        let mixed = mixed.map(|summary| {
            format!(
                "{} neither prefix, which makes a group apart; --mode says which it is",
                counted(
                    summary.samples,
                    "sample has no mode and",
                    "samples have no mode and"
                )
            )
        });
        by_text.into_iter().map(line).chain(mixed).collect()
    }
}

impl GroupSummary {
    fn new(tallies: &[Tally], size: (usize, usize), ks: &[usize], seed: u64) -> Self {
        let available = if tallies[0].instance_id.is_some() {
            size.0
        } else {
            size.1
        };
        let mut summary = Self {
            group: tallies[0].group.clone(),
            samples: tallies.iter().map(Tally::samples).sum(),
            instances: tallies.len(),
            problems: by_problem(tallies.iter().map(|tally| (&*tally.task_id, 0.0))).len(),
            instances_without_samples: available.saturating_sub(tallies.len()),
            pass_at_k: BTreeMap::new(),
            pass_at_k_interval: BTreeMap::new(),
            pass_at_k_micro: BTreeMap::new(),
            too_few_samples: BTreeMap::new(),
            verdicts: BTreeMap::new(),
            sampling: Tally::sampling_of(tallies),
        };
        for (&verdict, count) in tallies.iter().flat_map(|tally| &tally.verdicts) {
            *summary.verdicts.entry(verdict).or_default() += count;
        }
        for &k in ks {
            let values: Vec<_> = tallies
                .iter()
                .filter_map(|tally| Some((&*tally.task_id, tally.pass_at(k)?)))
                .collect();
            if values.len() < tallies.len() {
                summary
                    .too_few_samples
                    .insert(k, tallies.len() - values.len());
                continue;
            }
            summary
                .pass_at_k_micro
                .insert(k, mean(values.iter().map(|&(_, value)| value)));
            let problems = by_problem(values);
            summary
                .pass_at_k_interval
                .insert(k, interval(&problems, seed));
            summary.pass_at_k.insert(k, mean(problems));
        }
        summary
    }

    fn label(&self) -> String {
        let Group {
            model,
            method,
            mode,
        } = &self.group;
        let parts: Vec<&str> = [model, method, mode]
            .into_iter()
            .flatten()
            .map(String::as_str)
            .collect();
        if parts.is_empty() {
            "samples".to_owned()
        } else {
            parts.join(", ")
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for summary in &self.groups {
            let samples = counted(summary.samples, "sample", "samples");
            let instances = counted(summary.instances, "instance", "instances");
            let problems = counted(summary.problems, "problem", "problems");
            writeln!(
                f,
                "{}: {samples} of {instances} from {problems}",
                summary.label()
            )?;
            for ((k, value), (range, micro)) in summary.pass_at_k.iter().zip(
                summary
                    .pass_at_k_interval
                    .values()
                    .zip(summary.pass_at_k_micro.values()),
            ) {
                let [value, low, high, micro] =
                    [value, &range[0], &range[1], micro].map(|fraction| 100.0 * fraction);
                writeln!(
                    f,
                    "  pass@{k:<4} {value:5.1}%   95% interval {low:.1} to {high:.1}   micro {micro:.1}%"
                )?;
            }
        }
        Ok(())
    }
}
