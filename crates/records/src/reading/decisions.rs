//! Reviewers' decisions: an append-only file in which the last line for a key wins.

use std::collections::HashMap;
use std::path::Path;

use super::{RecordReader, torn_lines};
use crate::Error;
use crate::schema::{Choice, Decision, FileDigest};

/// The decisions that stand.
#[derive(Debug, Clone, Default)]
pub struct Decisions {
    /// Each reviewer's latest decision on a key, the oldest first.
    by_key: HashMap<String, Vec<Decision>>,
    pub(super) torn_lines: Vec<u64>,
    pub(super) digest: Option<FileDigest>,
}

impl Decisions {
    /// Reads a file, which may be several reviewers' files joined together.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let reader = RecordReader::open(path)?.allow_empty();
        match Self::read_strictly(reader) {
            Ok(decisions) => Ok(decisions),
            Err(error) => torn_lines::recover(path)?.ok_or(error),
        }
    }

    /// Like [`read`](Self::read), but a file that is not there holds no decisions. A link to
    /// nothing is still an error.
    pub fn read_if_present(path: &Path) -> Result<Self, Error> {
        if path.symlink_metadata().is_ok() {
            Self::read(path)
        } else {
            Ok(Self::default())
        }
    }

    fn read_strictly(mut reader: RecordReader) -> Result<Self, Error> {
        let mut decisions = Self::default();
        for record in &mut reader {
            decisions.add(record?.parse()?);
        }
        decisions.digest = Some(reader.digest());
        Ok(decisions)
    }

    /// Takes `decision` as the newest. It replaces its reviewer's earlier one on the same key.
    pub fn add(&mut self, mut decision: Decision) {
        decision.key = decision.key.trim().to_ascii_lowercase();
        let standing = self.by_key.entry(decision.key.clone()).or_default();
        standing.retain(|earlier| earlier.reviewer != decision.reviewer);
        if !decision.undone {
            standing.push(decision);
        } else if standing.is_empty() {
            self.by_key.remove(&decision.key);
        }
    }

    /// The decision that a build follows.
    pub fn get(&self, key: &str) -> Option<&Decision> {
        self.all_for(key).last()
    }

    /// What that decision says.
    pub fn choice(&self, key: &str) -> Option<Choice> {
        self.get(key).map(|decision| decision.decision)
    }

    /// Each reviewer's standing decision, the oldest first.
    pub fn all_for(&self, key: &str) -> &[Decision] {
        match self.by_key.get(key) {
            Some(standing) => standing,
            None => &[],
        }
    }

    /// Whether two reviewers disagree.
    pub fn is_disputed(&self, key: &str) -> bool {
        let Some((first, others)) = self.all_for(key).split_first() else {
            return false;
        };
        others.iter().any(|other| other.decision != first.decision)
    }

    /// The keys that have a decision, in no order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.by_key.keys().map(String::as_str)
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
        assert!(error.contains("line 2: unknown variant `drop`"), "{error}");
    }
}
