//! A data set and its decisions, kept in step with the folder.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use bugsmith_records::{Choice, Decision, Decisions, Error, files, to_python_json};
use chrono::{SecondsFormat, Utc};

use super::index::Index;

/// What tells that a file has changed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Stamp {
    inode: u64,
    length: u64,
    modified: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Self {
        path.metadata().map_or_else(
            |_| Self::default(),
            |file| Self {
                inode: file.ino(),
                length: file.len(),
                modified: (file.mtime(), file.mtime_nsec()),
            },
        )
    }

    fn of_build(folder: &Path) -> [Self; 5] {
        [
            files::MANIFEST,
            files::INSTANCES,
            files::EVIDENCE,
            files::DROPPED,
            files::PROBLEMS,
        ]
        .map(|name| Self::of(&folder.join(name)))
    }
}

/// The decisions on a record in brief, so that a filter hashes no keys.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Mark {
    pub(super) choice: Option<Choice>,
    pub(super) is_disputed: bool,
}

pub(super) struct Desk {
    pub(super) folder: PathBuf,
    pub(super) reviewer: String,
    pub(super) index: Index,
    pub(super) decisions: Decisions,
    /// One for each record.
    pub(super) marks: Vec<Mark>,
    /// The keys of the decisions that match no record.
    pub(super) unmatched: Vec<String>,
    /// Why the folder or the decisions could not be read again. What was last read is shown meanwhile.
    pub(super) build_fault: Option<String>,
    pub(super) decisions_fault: Option<String>,
    build_stamp: [Stamp; 5],
    decisions_stamp: Stamp,
}

impl Desk {
    pub(super) fn open(folder: &Path, reviewer: String) -> Result<Self, Error> {
        let path = folder.join(files::DECISIONS);
        // Taken before reading, so that a change meanwhile is noticed next time.
        let (build_stamp, decisions_stamp) = (Stamp::of_build(folder), Stamp::of(&path));
        let mut desk = Self {
            index: Index::read(folder)?,
            decisions: Decisions::read_if_present(&path)?,
            // A path through the current folder would follow the old one when a build replaces it.
            folder: std::path::absolute(folder).map_err(|cause| Error::input(folder, cause))?,
            reviewer,
            marks: Vec::new(),
            unmatched: Vec::new(),
            build_fault: None,
            decisions_fault: None,
            build_stamp,
            decisions_stamp,
        };
        desk.mark_all();
        Ok(desk)
    }

    /// Reads again whatever a build, an editor or another process has changed.
    pub(super) fn refresh(&mut self) {
        let (build, decisions) = (
            Stamp::of_build(&self.folder),
            Stamp::of(&self.decisions_path()),
        );
        let is_rebuilt = std::mem::replace(&mut self.build_stamp, build) != build;
        if is_rebuilt {
            self.build_fault = Index::read(&self.folder)
                .map(|new| self.index = new)
                .err()
                .map(|fault| fault.to_string());
        }
        let is_decided = std::mem::replace(&mut self.decisions_stamp, decisions) != decisions;
        if is_decided {
            let read = Decisions::read_if_present(&self.decisions_path());
            self.decisions_fault = read
                .map(|new| self.decisions = new)
                .err()
                .map(|fault| fault.to_string());
        }
        if is_rebuilt || is_decided {
            self.mark_all();
        }
    }

    /// This reviewer's standing decision.
    pub(super) fn own(&self, key: &str) -> Option<&Decision> {
        self.decisions
            .all_for(key)
            .iter()
            .find(|decision| self.is_own(decision))
    }

    /// Records a choice, or with `None` withdraws this reviewer's. It is on the disk when this returns.
    pub(super) fn decide(
        &mut self,
        place: usize,
        choice: Option<Choice>,
        reason: Option<String>,
    ) -> Result<(), Error> {
        let record = &self.index.records[place];
        let uncovered = self
            .decisions
            .all_for(&record.key)
            .iter()
            .rfind(|decision| !self.is_own(decision));
        let by_rules = if record.rules_keep() {
            Choice::Keep
        } else {
            Choice::Exclude
        };
        let mut line = Decision::new(
            record.key.to_string(),
            choice
                .or(uncovered.map(|other| other.decision))
                .unwrap_or(by_rules),
        );
        line.reason = reason;
        line.reviewer = Some(self.reviewer.clone());
        line.time = Some(Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true).into());
        line.undone = choice.is_none();
        let path = self.decisions_path();
        line.append_to(&path)?;

        // If the file grew by this line alone, a long review need not be read again after every key press.
        let mut bytes = vec![b'\n'];
        to_python_json(&mut bytes, &line).map_err(|cause| Error::input(&path, cause))?;
        let (before, after) = (self.decisions_stamp, Stamp::of(&path));
        if after.inode == before.inode && after.length == before.length + bytes.len() as u64 {
            self.decisions_stamp = after;
            self.decisions.add(line);
            self.marks[place] = self.mark(&record.key);
        } else {
            self.refresh();
        }
        Ok(())
    }

    fn is_own(&self, decision: &Decision) -> bool {
        decision.reviewer.as_ref() == Some(&self.reviewer)
    }

    fn decisions_path(&self) -> PathBuf {
        self.folder.join(files::DECISIONS)
    }

    fn mark(&self, key: &str) -> Mark {
        Mark {
            choice: self.decisions.choice(key),
            is_disputed: self.decisions.is_disputed(key),
        }
    }

    fn mark_all(&mut self) {
        self.marks = vec![Mark::default(); self.index.records.len()];
        self.unmatched.clear();
        for key in self.decisions.keys() {
            match self.index.find(key) {
                Some(place) => self.marks[place] = self.mark(key),
                None => self.unmatched.push(key.to_owned()),
            }
        }
        self.unmatched.sort_unstable();
    }
}
