//! Gathers the verdicts of samples into tallies.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use bugsmith_judge::Ruling;
use bugsmith_messages::counted;
use bugsmith_records::Verdict;
use bugsmith_tally::{ReferenceFailure, RepairGrade, Shortfalls, Tally, TallyKey};

use crate::sample::Sample;

const MAX_NAMED_MODULES: usize = 5;

/// The verdicts so far. Samples must reach it in their file's order.
#[derive(Default)]
pub(crate) struct Scoreboard<'a> {
    /// Each tally, with the key of its problem.
    tallies: BTreeMap<TallyKey, (Tally, &'a str)>,
    /// How many samples could not import each module.
    missing_modules: BTreeMap<Box<str>, usize>,
    /// Whether any of those is in another language than Python.
    lacks_libraries: bool,
    hasher: RandomState,
    /// A hash of each sample's draw, group, instance and text, which takes less memory than they
    /// would.
    draws: HashSet<u64>,
    copies: usize,
}

impl<'a> Scoreboard<'a> {
    pub(crate) fn count(
        &mut self,
        sample: &Sample<'a>,
        ruling: &Ruling,
        grade: Option<&RepairGrade>,
    ) {
        // pass@k takes the samples for independent, which a copy is not.
        if let Some(draw) = sample.draw {
            let identity = (
                draw,
                &sample.group,
                sample.target.order,
                &sample.completion_hash,
            );
            if !self.draws.insert(self.hasher.hash_one(identity)) {
                self.copies += 1;
                return;
            }
        }
        if let Some(module) = &ruling.missing_module {
            self.lacks_libraries |= !sample.target.problem.language.is_python();
            *self.missing_modules.entry(module.clone()).or_default() += 1;
        }

        let verdict = ruling.verdict;
        let target = sample.target;
        let key = TallyKey {
            group: sample.group.clone(),
            is_of_instance: target.is_instance(),
            order: target.order,
        };
        let (tally, _) = self.tallies.entry(key).or_insert_with_key(|key| {
            let tally = Tally {
                group: key.group.clone(),
                order: target.order,
                task_id: target.problem.task_id.clone(),
                instance_id: target.instance_id.clone(),
                verdicts: BTreeMap::new(),
                shortfalls: Shortfalls::default(),
                base_passed: None,
                failing_reference: None,
                bug: target.bug.clone(),
                liveness: target.liveness,
                repairs: target.repair.as_ref().map(|row| row.empty_sums()),
                gap: sample.gap,
                completions: BTreeMap::new(),
                sampling: Vec::new(),
            };
            (tally, &target.problem_key)
        });

        tally.shortfalls.add(&sample.shortfalls);
        if sample.is_unanswered() {
            return;
        }
        *tally.verdicts.entry(verdict).or_default() += 1;
        if let (Some(sums), Some(grade)) = (&mut tally.repairs, grade) {
            sums.add(grade);
        }
        if let Some(passed_base) = ruling.passed_base {
            *tally.base_passed.get_or_insert(0) += usize::from(passed_base);
        }

        let hash = sample.completion_hash.clone();
        let completion = tally.completions.entry(hash).or_default();
        completion.samples += 1;
        if verdict == Verdict::Pass {
            completion.passed += 1;
        }

        if let Some(sampling) = &sample.sampling
            && !tally.sampling.contains(sampling)
        {
            tally.sampling.push(sampling.clone());
        }
    }

    pub(crate) fn copies_warning(&self) -> Option<String> {
        (self.copies > 0).then(|| {
            format!(
                "{} an earlier one's instance, index, seed and text; such copies count once",
                counted(self.copies, "sample has", "samples have")
            )
        })
    }

    /// Names the modules that most samples lacked. A model may have made one up, so it is no error.
    pub(crate) fn missing_modules_warning(&self) -> Option<String> {
        let mut modules: Vec<_> = self.missing_modules.iter().collect();
        modules.sort_by_key(|&(_, count)| Reverse(count));
        let mut named = Vec::new();
        for (module, count) in modules.iter().take(MAX_NAMED_MODULES) {
            named.push(format!("{module} ({count})"));
        }
        if named.is_empty() {
            return None;
        }

        let what = if self.lacks_libraries {
            "a library that --library does not name"
        } else {
            "a module that this Python lacks"
        };
        let total = self.missing_modules.values().sum();
        Some(format!(
            "{} for want of {what}, such as {}",
            counted(total, "sample fails", "samples fail"),
            named.join(", ")
        ))
    }

    /// The tallies, in the order of `scores.jsonl`. `failures` are by the keys of their problems.
    pub(crate) fn into_tallies(self, failures: &BTreeMap<&str, ReferenceFailure>) -> Vec<Tally> {
        let mut tallies = Vec::new();
        for (mut tally, problem_key) in self.tallies.into_values() {
            tally.failing_reference = failures.get(problem_key).cloned();
            tallies.push(tally);
        }
        tallies
    }
}
