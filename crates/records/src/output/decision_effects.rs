//! Accounts for reviewers' decisions in a build: what came of each.

use std::collections::HashMap;

use bugsmith_messages::Progress;

use crate::reading::Decisions;
use crate::schema::{Audit, Choice, Dropped, Kept, Reason, Reviewed, problem_key};

/// The most keys that a warning names.
const KEYS_SHOWN: usize = 10;

/// What came of a decision. Where several candidates share its key, the latest in this list counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Refused,
    Confirmed,
    Restored,
    Excluded,
    ExcludedProblem,
    ExcludedTest,
}

pub(super) struct DecisionEffects<'a> {
    decisions: &'a Decisions,
    by_key: HashMap<String, Effect>,
    /// The keys in the samples of audits, and whether the build has met each.
    audited: HashMap<&'a str, bool>,
    /// The problem of the last candidate.
    task_id: Option<String>,
}

impl<'a> DecisionEffects<'a> {
    pub(super) fn new(decisions: &'a Decisions) -> Self {
        let mut audited = HashMap::new();
        for sample in decisions.audit_samples() {
            for key in &sample.keys {
                audited.insert(key.as_str(), false);
            }
        }
        Self {
            decisions,
            by_key: HashMap::new(),
            audited,
            task_id: None,
        }
    }

    pub(super) fn count_kept(&mut self, task_id: &str, kept: &Kept) {
        self.meet(task_id, &kept.key);
        if self.decisions.choice(&kept.key).is_none() {
            return;
        }
        let effect = match &kept.pair {
            Some(pair) if pair.overruled.is_some() => Effect::Restored,
            _ => Effect::Confirmed,
        };
        self.record(&kept.key, effect);
    }

    pub(super) fn count_dropped(&mut self, dropped: &Dropped) {
        self.meet(&dropped.task_id, &dropped.key);
        let effect = match self.decisions.choice(&dropped.key) {
            None => return,
            Some(Choice::Keep) => Effect::Refused,
            Some(Choice::Exclude) if dropped.reason == Reason::Excluded => Effect::Excluded,
            Some(Choice::Exclude) => Effect::Confirmed,
        };
        self.record(&dropped.key, effect);
    }

    pub(super) fn count_generated_test(&mut self, key: &str) {
        self.count_excludable(key, Effect::ExcludedTest);
    }

    /// Counts the decision on a problem or a test, which stays unless it is excluded.
    fn count_excludable(&mut self, key: &str, if_excluded: Effect) {
        match self.decisions.choice(key) {
            Some(Choice::Exclude) => self.record(key, if_excluded),
            Some(Choice::Keep) => self.record(key, Effect::Confirmed),
            None => {}
        }
    }

    fn meet(&mut self, task_id: &str, key: &str) {
        if self.task_id.as_deref() != Some(task_id) {
            self.task_id = Some(task_id.to_owned());
            self.count_excludable(&problem_key(task_id), Effect::ExcludedProblem);
        }
        if let Some(is_met) = self.audited.get_mut(key) {
            *is_met = true;
        }
    }

    fn record(&mut self, key: &str, effect: Effect) {
        let recorded = self.by_key.entry(key.to_owned()).or_insert(effect);
        *recorded = effect.max(*recorded);
    }

    /// The counts for the funnel, or `None` if there were no decisions.
    pub(super) fn totals(&self) -> Option<Reviewed> {
        let mut totals = Reviewed::default();
        for key in self.decisions.keys() {
            match self.by_key.get(key) {
                Some(Effect::Excluded) => totals.excluded += 1,
                Some(Effect::ExcludedProblem) => totals.excluded_problems += 1,
                Some(Effect::ExcludedTest) => totals.excluded_tests += 1,
                Some(Effect::Restored) => totals.restored += 1,
                Some(Effect::Refused) => totals.refused += 1,
                Some(Effect::Confirmed) => totals.confirmed += 1,
                None => totals.unmatched += 1,
            }
        }
        if totals == Reviewed::default() {
            return None;
        }
        Some(totals)
    }

    /// The audits that have judged a record.
    pub(super) fn audits(&self) -> Vec<Audit> {
        let mut audits = Vec::new();
        for sample in self.decisions.judged_samples() {
            audits.push(self.decisions.audit(sample, |key| self.audited[key]));
        }
        audits
    }

    /// Names the decisions that match no candidate.
    pub(super) fn warn_of_unmatched(&self, progress: &dyn Progress) {
        let what = "match nothing in this build, and stay in their file";
        self.warn(progress, what, |key| !self.by_key.contains_key(key));
    }

    /// Names the decisions that did not do as their reviewer meant.
    pub(super) fn warn_of_unheeded(&self, progress: &dyn Progress) {
        let what = "say keep for a record that stays out, for the reason in dropped.jsonl";
        self.warn(progress, what, |key| {
            self.by_key.get(key) == Some(&Effect::Refused)
        });

        let what = "are disputed between reviewers, and the last line wins";
        self.warn(progress, what, |key| self.decisions.is_disputed(key));

        for sample in self.decisions.audit_samples() {
            let filter = &sample.filter;
            if self.decisions.samples_of(filter).nth(1) == Some(sample) {
                progress.warn(&format!(
                    "reviewers drew different samples for the audit {filter}; each has its own result"
                ));
            }
        }
    }

    fn warn(&self, progress: &dyn Progress, what: &str, applies: impl Fn(&str) -> bool) {
        let mut keys: Vec<&str> = self.decisions.keys().filter(|key| applies(key)).collect();
        let count = keys.len();
        if count == 0 {
            return;
        }
        keys.sort_unstable();
        if count > KEYS_SHOWN {
            keys.truncate(KEYS_SHOWN);
            keys.push("…");
        }
        progress.warn(&format!(
            "decisions that {what} ({count}): {}",
            keys.join(", ")
        ));
    }
}
