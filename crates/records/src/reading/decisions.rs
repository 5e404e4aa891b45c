//! Reviewers' decisions: an append-only file in which the last line for a key wins.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use bugsmith_files::FileDigest;

use super::Standing;
use super::decision_history::{History, NumberedLine};
use crate::schema::{AuditSample, Choice, Decision, problem_key};

/// What makes two samples the same. Under one filter, the one from more records sorts first.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Draw {
    filter: String,
    population: Reverse<usize>,
    keys: Vec<String>,
}

/// The decisions that stand.
#[derive(Debug, Clone, Default)]
pub struct Decisions {
    by_key: HashMap<String, History>,
    lines: usize,
    audit_samples: BTreeMap<Draw, AuditSample>,
    pub(super) torn_lines: Vec<u64>,
    pub(super) digest: Option<FileDigest>,
}

impl Decisions {
    /// Takes `decision` as the newest. It replaces its reviewer's earlier one on the same key.
    pub fn add(&mut self, mut decision: Decision) {
        decision.key = tidy_key(&decision.key);
        if let Some(sample) = decision.audit_sample.take() {
            self.add_sample(*sample);
        }
        self.lines += 1;
        let history = self.by_key.entry(decision.key.clone()).or_default();
        history.add(NumberedLine {
            number: self.lines,
            decision,
        });
    }

    /// Reviewers who start the same audit in two files each record its sample. If a build came
    /// between them, they drew other records, and each sample is an audit of its own.
    fn add_sample(&mut self, mut sample: AuditSample) {
        tidy_keys(&mut sample.keys);
        sample.dropped.iter_mut().for_each(tidy_keys);
        tidy_keys(&mut sample.decided_before);

        let draw = Draw {
            filter: sample.filter.clone(),
            population: Reverse(sample.population),
            keys: sample.keys.clone(),
        };
        // Their other fields may differ, and the order of the files must not choose among them.
        if self
            .audit_samples
            .get(&draw)
            .is_none_or(|known| *known < sample)
        {
            self.audit_samples.insert(draw, sample);
        }
    }

    /// A reviewer's last line on a key, which is the one that they can revert, after its number
    /// among all lines. It may be a withdrawal.
    pub fn last_line(&self, key: &str, reviewer: Option<&str>) -> Option<(usize, &Decision)> {
        let line = self.by_key.get(key)?.last_line_of(reviewer)?;
        Some((line.number, &line.decision))
    }

    /// What [`all_for`](Self::all_for) would give for the key of `line`, if that were added.
    pub fn all_after(&self, line: &Decision) -> Vec<Decision> {
        let mut history = self.by_key.get(&line.key).cloned().unwrap_or_default();
        history.add(NumberedLine {
            number: self.lines + 1,
            decision: line.clone(),
        });
        history.standing().to_vec()
    }

    /// The sample of each audit that has been started.
    pub fn audit_samples(&self) -> impl Iterator<Item = &AuditSample> {
        self.audit_samples.values()
    }

    /// The samples that were drawn with one filter. There is seldom more than one.
    pub fn samples_of(&self, filter: &str) -> impl Iterator<Item = &AuditSample> {
        self.audit_samples()
            .filter(move |sample| sample.filter == filter)
    }

    /// The decision that a build follows.
    pub fn get(&self, key: &str) -> Option<&Decision> {
        Standing(self.all_for(key)).followed()
    }

    /// What that decision says.
    pub fn choice(&self, key: &str) -> Option<Choice> {
        self.get(key).map(|decision| decision.decision)
    }

    /// The decision that excludes a whole problem, if a build follows one.
    pub fn exclusion_of_problem(&self, task_id: &str) -> Option<&Decision> {
        let decision = self.get(&problem_key(task_id));
        decision.filter(|decision| decision.decision == Choice::Exclude)
    }

    /// The decision that a build follows for a record. The exclusion of its problem beats its own.
    pub fn for_record(&self, task_id: &str, key: &str) -> Option<&Decision> {
        // Most builds have no decisions, and need not hash a key for each record.
        if self.by_key.is_empty() {
            return None;
        }
        self.exclusion_of_problem(task_id).or(self.get(key))
    }

    /// What that decision says.
    pub fn choice_for_record(&self, task_id: &str, key: &str) -> Option<Choice> {
        let decision = self.for_record(task_id, key)?;
        Some(decision.decision)
    }

    /// What each reviewer decided first, apart from slips that they undid.
    pub(super) fn first_for(&self, key: &str) -> Vec<&Decision> {
        let history = self.by_key.get(key);
        history.map(History::first_decisions).unwrap_or_default()
    }

    /// Each reviewer's standing decision, the oldest first.
    pub fn all_for(&self, key: &str) -> &[Decision] {
        match self.by_key.get(key) {
            Some(history) => history.standing(),
            None => &[],
        }
    }

    /// Whether reviewers disagree, and nobody has settled it.
    pub fn is_disputed(&self, key: &str) -> bool {
        Standing(self.all_for(key)).is_disputed()
    }

    /// The keys that have a decision, in no order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.by_key
            .iter()
            .filter(|(_, history)| !history.standing().is_empty())
            .map(|(key, _)| key.as_str())
    }

    /// The lines that a kill or a full disk cut short. None of them was ever confirmed.
    pub fn torn_lines(&self) -> &[u64] {
        &self.torn_lines
    }

    /// The hash of the file, if one was read.
    pub fn digest(&self) -> Option<&FileDigest> {
        self.digest.as_ref()
    }
}

fn tidy_key(key: &str) -> String {
    key.trim().to_ascii_lowercase()
}

/// A record counts once, however often a sample lists it.
fn tidy_keys(keys: &mut Vec<String>) {
    let mut seen = HashSet::new();
    keys.retain_mut(|key| {
        *key = tidy_key(key);
        seen.insert(key.clone())
    });
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn by(reviewer: &str, key: &str, choice: Choice) -> Decision {
        Decision {
            reviewer: Some(reviewer.to_owned()),
            reason: Some("é {\"key\"".to_owned()),
            ..Decision::new(key.to_owned(), choice)
        }
    }

    fn undo_by(reviewer: &str, key: &str) -> Decision {
        Decision {
            undone: true,
            ..by(reviewer, key, Choice::Keep)
        }
    }

    #[test]
    fn the_last_line_wins_and_an_undo_uncovers_the_other_reviewer() {
        let mut decisions = Decisions::default();
        decisions.add(by("one", "k", Choice::Keep));
        decisions.add(by("two", "k", Choice::Exclude));
        assert_eq!(decisions.choice("k"), Some(Choice::Exclude));
        assert!(decisions.is_disputed("k"));

        decisions.add(undo_by("two", "k"));
        assert_eq!(decisions.choice("k"), Some(Choice::Keep));
        assert!(!decisions.is_disputed("k"));

        decisions.add(undo_by("one", "k"));
        assert_eq!(decisions.keys().count(), 0);
    }

    #[test]
    fn a_reverted_line_leaves_the_earlier_one_as_old_as_it_was() {
        let mut decisions = Decisions::default();
        decisions.add(by("one", "k", Choice::Keep));
        decisions.add(by("two", "k", Choice::Exclude));
        let before = decisions.all_for("k").to_vec();
        let revert = Decision {
            reverts: true,
            ..undo_by("one", "k")
        };

        decisions.add(by("one", "k", Choice::Exclude));
        decisions.add(undo_by("one", "k"));
        decisions.add(revert.clone());
        assert_eq!(decisions.all_after(&revert), before);
        decisions.add(revert.clone());
        assert_eq!(decisions.all_for("k"), before);

        decisions.add(revert.clone());
        decisions.add(revert);
        assert_eq!(decisions.all_for("k"), &before[1..]);
    }

    #[test]
    fn a_line_torn_anywhere_loses_nothing_that_was_confirmed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = file.path();
        by("one", "first", Choice::Keep).append_to(path).unwrap();
        let line = fs::read_to_string(path).unwrap();
        let joined = line.replace("first", "joined");

        for length in 1..line.len() - 1 {
            let torn = &line.replace("first", "torn_")[..length];
            fs::write(path, format!("{line}{torn}{joined}{torn}")).unwrap();
            by("one", "last", Choice::Exclude).append_to(path).unwrap();

            let decisions = Decisions::read(path).unwrap();
            let mut keys: Vec<_> = decisions.keys().collect();
            keys.sort_unstable();
            assert_eq!(keys, ["first", "joined", "last"], "{torn}");
            assert_eq!(decisions.torn_lines(), [2, 3], "{torn}");
        }
    }

    #[test]
    fn a_whole_line_that_is_wrong_is_an_error() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "\n{\"key\": \"k\", \"decision\": \"drop\"}\n").unwrap();
        let error = Decisions::read(file.path()).unwrap_err().to_string();
        assert!(
            error.contains("line 2: field `decision`: unknown variant `drop`"),
            "{error}"
        );
    }
}
