//! Reviewers' decisions: an append-only file in which the last line for a key wins.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::reader::not_an_object;
use crate::{Error, FileDigest, RecordReader, open_text, to_python_json};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    Keep,
    Exclude,
}

/// A line of `decisions.jsonl`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Decision {
    pub key: String,
    pub decision: Choice,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reviewer: Option<String>,
    /// Only ever shown, so any form will do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub time: Option<serde_json::Value>,
    /// Withdraws this reviewer's decision. `decision` then repeats what the build did, so that a script that knows
    /// nothing of undoing still comes to the right rows.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undone: bool,
}

impl Decision {
    pub fn new(key: String, decision: Choice) -> Self {
        Self {
            key,
            decision,
            reason: None,
            reviewer: None,
            time: None,
            undone: false,
        }
    }

    /// Appends this to the file at `path`, and returns once it is on the disk.
    pub fn append_to(&self, path: &Path) -> Result<(), Error> {
        let append = || {
            let mut file = File::options()
                .create(true)
                .read(true)
                .append(true)
                .open(path)?;
            // Where there are no locks, one appending write is still whole.
            let _ = file.lock();
            let (mut head, mut last) = ([0; 5], [b'\n']);
            let count = file.read_at(&mut head, 0)?;
            if matches!(
                head[..count],
                [0x1f, 0x8b, ..]
                    | [0xff, 0xfe, ..]
                    | [0xfe, 0xff, ..]
                    | [0, 1..=0x7f, ..]
                    | [_, 0, 1..=0x7f, 0, ..]
            ) {
                return Err(io::Error::other(
                    "it is compressed or UTF-16; save it as plain UTF-8",
                ));
            }
            file.read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
            // A torn last line must not swallow this one.
            let mut line = if last == [b'\n'] {
                Vec::new()
            } else {
                vec![b'\n']
            };
            to_python_json(&mut line, self)?;
            line.push(b'\n');
            file.write_all(&line)?;
            file.sync_all()?;
            File::open(std::path::absolute(path)?.parent().unwrap_or(path))?.sync_all()
        };
        append().map_err(Error::writing(path))
    }
}

/// The decisions that stand.
#[derive(Debug, Clone, Default)]
pub struct Decisions {
    /// Each reviewer's latest, the oldest first.
    by_key: HashMap<String, Vec<Decision>>,
    torn_lines: Vec<u64>,
    digest: Option<FileDigest>,
}

impl Decisions {
    /// Reads a file, which may be several reviewers' files joined together.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut decisions = Self::default();
        let mut reader = RecordReader::open(path)?.allow_empty();
        let whole: Result<Vec<Decision>, Error> =
            reader.by_ref().map(|record| record?.parse()).collect();
        match whole {
            Ok(lines) => {
                lines
                    .into_iter()
                    .for_each(|decision| decisions.add(decision));
                decisions.digest = Some(reader.digest());
            }
            Err(error) => decisions.read_around_torn_lines(path, error)?,
        }
        Ok(decisions)
    }

    /// As [`read`](Self::read), but a file that is not there holds none. A link to nothing is an error.
    pub fn read_if_present(path: &Path) -> Result<Self, Error> {
        if path.symlink_metadata().is_ok() {
            Self::read(path)
        } else {
            Ok(Self::default())
        }
    }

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

    pub fn choice(&self, key: &str) -> Option<Choice> {
        self.get(key).map(|decision| decision.decision)
    }

    /// Each reviewer's standing decision, the oldest first.
    pub fn all_for(&self, key: &str) -> &[Decision] {
        self.by_key.get(key).map_or(&[], Vec::as_slice)
    }

    pub fn is_disputed(&self, key: &str) -> bool {
        self.all_for(key)
            .windows(2)
            .any(|two| two[0].decision != two[1].decision)
    }

    /// The keys that have a decision, in no order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.by_key.keys().map(String::as_str)
    }

    /// The lines that a kill or a full disk cut short. None of them was ever confirmed.
    pub fn torn_lines(&self) -> &[u64] {
        &self.torn_lines
    }

    pub fn digest(&self) -> Option<&FileDigest> {
        self.digest.as_ref()
    }

    /// `error` is what reading the file strictly gave.
    fn read_around_torn_lines(&mut self, path: &Path, error: Error) -> Result<(), Error> {
        let (mut input, mut bytes) = (open_text(path)?, Vec::new());
        input
            .read_to_end(&mut bytes)
            .map_err(|cause| Error::input(path, cause))?;
        self.digest = Some(input.digest());
        let text = String::from_utf8_lossy(&bytes);
        // We never write an array or a pretty-printed object, so a fault in one is not a torn line.
        if text.trim_start().starts_with('[')
            || text
                .lines()
                .take(2)
                .map(str::trim)
                .any(|line| line.starts_with("\"key\""))
        {
            return Err(error);
        }
        for (number, line) in (1..).zip(text.lines()) {
            // A power cut can leave zeros.
            let line = line.trim_matches(|next: char| {
                next.is_whitespace() || matches!(next, '\0' | '\u{feff}')
            });
            // Joining a torn file to another puts two records on one line.
            let mut starts: Vec<usize> = line
                .match_indices("{\"key\"")
                .map(|(at, _)| at)
                .chain([0, line.len()])
                .collect();
            starts.sort_unstable();
            starts.dedup();
            for part in starts.windows(2).map(|ends| &line[ends[0]..ends[1]]) {
                match serde_json::from_str(part) {
                    Ok(decision) => self.add(decision),
                    Err(_) if !part.starts_with('{') => {
                        return Err(Error::at_line(path, number, not_an_object(part)));
                    }
                    Err(cause) if cause.is_eof() => self.torn_lines.push(number),
                    Err(cause) => {
                        let cause = cause.to_string();
                        return Err(Error::at_line(
                            path,
                            number,
                            cause
                                .rsplit_once(" at line ")
                                .map_or(&*cause, |(cause, _)| cause),
                        ));
                    }
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn by(reviewer: &str, key: &str, choice: Choice) -> Decision {
        Decision {
            reviewer: Some(reviewer.to_owned()),
            reason: Some("é {\"key\"".to_owned()),
            ..Decision::new(key.to_owned(), choice)
        }
    }

    #[test]
    fn the_last_line_wins_and_an_undo_uncovers_the_other_reviewer() {
        let mut decisions = Decisions::default();
        decisions.add(by("one", "k", Choice::Keep));
        decisions.add(by("two", "k", Choice::Exclude));
        assert_eq!(
            (decisions.choice("k"), decisions.is_disputed("k")),
            (Some(Choice::Exclude), true)
        );
        decisions.add(Decision {
            undone: true,
            ..by("two", "k", Choice::Keep)
        });
        assert_eq!(
            (decisions.choice("k"), decisions.is_disputed("k")),
            (Some(Choice::Keep), false)
        );
        decisions.add(Decision {
            undone: true,
            ..by("one", "k", Choice::Keep)
        });
        assert_eq!(decisions.keys().count(), 0);
    }

    #[test]
    fn a_line_torn_anywhere_loses_nothing_that_was_confirmed() {
        let file = tempfile::NamedTempFile::new().unwrap();
        by("one", "first", Choice::Keep)
            .append_to(file.path())
            .unwrap();
        let line = std::fs::read_to_string(&file).unwrap();
        for length in 1..line.len() - 1 {
            let (torn, joined) = (
                &line.replace("first", "torn_")[..length],
                line.replace("first", "joined"),
            );
            std::fs::write(&file, format!("{line}{torn}{joined}{torn}")).unwrap();
            by("one", "last", Choice::Exclude)
                .append_to(file.path())
                .unwrap();
            let decisions = Decisions::read(file.path()).unwrap();
            let mut keys: Vec<_> = decisions.keys().collect();
            keys.sort_unstable();
            assert_eq!(
                (keys, decisions.torn_lines()),
                (vec!["first", "joined", "last"], &[2, 3][..]),
                "{torn}"
            );
        }
    }

    #[test]
    fn a_whole_line_that_is_wrong_is_an_error() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "\n{\"key\": \"k\", \"decision\": \"drop\"}\n").unwrap();
        assert!(
            Decisions::read(file.path())
                .unwrap_err()
                .to_string()
                .contains("line 2: unknown variant `drop`")
        );
    }
}
