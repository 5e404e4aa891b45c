//! Counts the decisions on an audit's sample.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::Decisions;
use crate::schema::{Agreement, Audit, AuditSample, Choice, ExclusionReason};

/// Only so many reviewers are compared, since each two of them take a line.
const MAX_COMPARED_REVIEWERS: usize = 8;

/// One reviewer's choices on the sample, by key.
type Choices<'a> = BTreeMap<&'a str, Choice>;

impl Decisions {
    /// The samples of the audits that have judged a record.
    pub fn judged_samples(&self) -> impl Iterator<Item = &AuditSample> {
        self.audit_samples()
            .filter(|sample| sample.keys.iter().any(|key| self.get(key).is_some()))
    }

    /// What these decisions say of `sample`. `is_found` tells whether the data set has a key.
    pub fn audit(&self, sample: &AuditSample, is_found: impl Fn(&str) -> bool) -> Audit {
        let mut audit = Audit {
            filter: sample.filter.clone(),
            population: sample.population,
            size: sample.keys.len(),
            ..Audit::default()
        };
        let mut reasons: BTreeMap<Option<&str>, usize> = BTreeMap::new();
        for key in &sample.keys {
            if is_found(key) {
                audit.found += 1;
            }
            let Some(decision) = self.get(key) else {
                continue;
            };
            audit.judged += 1;
            if decision.decision == Choice::Exclude {
                audit.excluded += 1;
                let reason = decision.reason.as_deref().map(str::trim);
                let reason = reason.filter(|reason| !reason.is_empty());
                *reasons.entry(reason).or_default() += 1;
            }
        }

        for (reason, records) in reasons {
            let reason = reason.map(str::to_owned);
            audit.reasons.push(ExclusionReason { reason, records });
        }
        audit.reasons.sort_by_key(|reason| Reverse(reason.records));
        audit.agreements = self.agreements(sample);
        audit
    }

    fn agreements(&self, sample: &AuditSample) -> Vec<Agreement> {
        let mut by_reviewer: BTreeMap<&str, Choices<'_>> = BTreeMap::new();
        for key in &sample.keys {
            for decision in self.all_for(key) {
                if let Some(reviewer) = decision.signature() {
                    let choices = by_reviewer.entry(reviewer).or_default();
                    choices.insert(key, decision.decision);
                }
            }
        }

        let mut reviewers: Vec<&str> = by_reviewer.keys().copied().collect();
        reviewers.sort_by_key(|reviewer| Reverse(by_reviewer[reviewer].len()));
        reviewers.truncate(MAX_COMPARED_REVIEWERS);
        reviewers.sort_unstable();

        let mut agreements = Vec::new();
        for (index, &first) in reviewers.iter().enumerate() {
            for &second in &reviewers[index + 1..] {
                let agreement = Agreement {
                    reviewers: [first.to_owned(), second.to_owned()],
                    ..compare(&by_reviewer[first], &by_reviewer[second])
                };
                if agreement.records() > 0 {
                    agreements.push(agreement);
                }
            }
        }
        agreements
    }
}

fn compare(first: &Choices<'_>, second: &Choices<'_>) -> Agreement {
    let mut agreement = Agreement::default();
    for (key, first_choice) in first {
        match (first_choice, second.get(key)) {
            (_, None) => {}
            (Choice::Keep, Some(Choice::Keep)) => agreement.both_keep += 1,
            (Choice::Exclude, Some(Choice::Exclude)) => agreement.both_exclude += 1,
            (Choice::Exclude, Some(Choice::Keep)) => agreement.only_first_excludes += 1,
            (Choice::Keep, Some(Choice::Exclude)) => agreement.only_second_excludes += 1,
        }
    }
    agreement
}
