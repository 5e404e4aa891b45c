//! Counts the decisions on an audit's sample.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::{Decisions, Standing};
use crate::schema::{Agreement, Audit, AuditSample, Choice, ExclusionReason, Fate, Objections};

/// Only so many reviewers are compared, since each two of them take a line.
const MAX_COMPARED_REVIEWERS: usize = 8;

/// One reviewer's first choices on the sample, by key.
type Choices<'a> = BTreeMap<&'a str, Choice>;

impl Decisions {
    /// The samples of the audits that have judged a record.
    pub fn judged_samples(&self) -> impl Iterator<Item = &AuditSample> {
        self.audit_samples()
            .filter(|sample| sample.keys.iter().any(|key| self.get(key).is_some()))
    }

    /// What these decisions say of `sample`. `is_found` tells whether the data set has a key.
    pub fn audit(&self, sample: &AuditSample, is_found: impl Fn(&str) -> bool) -> Audit {
        let dropped_keys = sample.dropped_keys();
        let (of_dropped, of_kept): (Vec<&String>, Vec<&String>) = self
            .judged_keys(sample)
            .into_iter()
            .partition(|key| dropped_keys.contains(key.as_str()));

        let kept = self.objections(&of_kept, Fate::Kept);
        Audit {
            filter: sample.filter.clone(),
            population: sample.population,
            size: sample.keys.len(),
            found: sample.keys.iter().filter(|key| is_found(key)).count(),
            judged: of_kept.len() + of_dropped.len(),
            excluded: kept.objected,
            disputed: kept.disputed,
            dropped: self.objections(&of_dropped, Fate::Dropped),
            reasons: self.reasons_for_excluding(&of_kept),
            agreements: self.agreements(sample),
        }
    }

    /// The records that count so far. Those that were decided before the audit are no random part
    /// of it, so each counts only once all records before it in the draw are judged.
    fn judged_keys<'a>(&self, sample: &'a AuditSample) -> Vec<&'a String> {
        let decided_before: HashSet<&String> = sample.decided_before.iter().collect();
        let mut keys = Vec::new();
        let mut is_past_a_gap = false;
        for key in &sample.keys {
            if self.get(key).is_none() {
                is_past_a_gap = true;
            } else if !is_past_a_gap || !decided_before.contains(key) {
                keys.push(key);
            }
        }
        keys
    }

    fn objections(&self, keys: &[&String], fate: Fate) -> Objections {
        let mut counts = Objections::default();
        for key in keys {
            counts.judged += 1;
            match self.majority(key) {
                Some(choice) => counts.objected += usize::from(choice == fate.objection()),
                None => counts.disputed += 1,
            }
        }
        counts
    }

    /// An audit goes by this and not by the last line, since files are joined in any order.
    fn majority(&self, key: &str) -> Option<Choice> {
        Standing(self.all_for(key)).majority()
    }

    fn reasons_for_excluding(&self, keys: &[&String]) -> Vec<ExclusionReason> {
        let mut counts: BTreeMap<Option<&str>, usize> = BTreeMap::new();
        for key in keys {
            if self.majority(key) == Some(Choice::Exclude) {
                *counts.entry(self.reason_for_excluding(key)).or_default() += 1;
            }
        }

        let mut reasons = Vec::new();
        for (reason, records) in counts {
            let reason = reason.map(str::to_owned);
            reasons.push(ExclusionReason { reason, records });
        }
        reasons.sort_by_key(|reason| Reverse(reason.records));
        reasons
    }

    /// Of several reasons, it takes that of the first reviewer by name, so that the order of joined
    /// files makes no difference.
    fn reason_for_excluding(&self, key: &str) -> Option<&str> {
        let mut by_reviewer = BTreeMap::new();
        for decision in self.all_for(key) {
            let reason = decision.reason.as_deref().unwrap_or_default().trim();
            if decision.decision == Choice::Exclude && !reason.is_empty() {
                by_reviewer.insert(&decision.reviewer, reason);
            }
        }
        by_reviewer.into_values().next()
    }

    fn agreements(&self, sample: &AuditSample) -> Vec<Agreement> {
        let mut by_reviewer: BTreeMap<&str, Choices<'_>> = BTreeMap::new();
        // One who has only settled disputes has seen the others' answers, and only the hard cases.
        let mut judges = BTreeSet::new();
        for key in &sample.keys {
            for decision in self.first_for(key) {
                let Some(reviewer) = decision.signature() else {
                    continue;
                };
                let choices = by_reviewer.entry(reviewer).or_default();
                choices.insert(key, decision.decision);
                if !decision.settles {
                    judges.insert(reviewer);
                }
            }
        }

        let mut reviewers = Vec::from_iter(judges);
        reviewers.sort_by_key(|reviewer| Reverse(by_reviewer[reviewer].len()));
        reviewers.truncate(MAX_COMPARED_REVIEWERS);
        reviewers.sort_unstable();

        let mut agreements = Vec::new();
        for (index, &first) in reviewers.iter().enumerate() {
            for &second in &reviewers[index + 1..] {
                let agreement = Agreement {
                    reviewers: [first.to_owned(), second.to_owned()],
                    ..self.compare(&by_reviewer[first], &by_reviewer[second])
                };
                if agreement.records() > 0 {
                    agreements.push(agreement);
                }
            }
        }
        agreements
    }

    fn compare(&self, first: &Choices<'_>, second: &Choices<'_>) -> Agreement {
        let mut agreement = Agreement::default();
        for (key, first_choice) in first {
            let Some(second_choice) = second.get(key) else {
                continue;
            };
            match (first_choice, second_choice) {
                (Choice::Keep, Choice::Keep) => agreement.both_keep += 1,
                (Choice::Exclude, Choice::Exclude) => agreement.both_exclude += 1,
                (Choice::Exclude, Choice::Keep) => agreement.only_first_excludes += 1,
                (Choice::Keep, Choice::Exclude) => agreement.only_second_excludes += 1,
            }
            if first_choice != second_choice && self.majority(key).is_some() {
                agreement.settled += 1;
            }
        }
        agreement
    }
}
