//! A data set and its decisions, kept in step with the folder.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use bugsmith_records::{Choice, Decision, Decisions, Error, files, to_python_json};
use chrono::{SecondsFormat, Utc};

use super::index::{Index, Record};

/// The files from which the index is read.
const BUILD_FILES: [&str; 5] = [
    files::MANIFEST,
    files::INSTANCES,
    files::EVIDENCE,
    files::DROPPED,
    files::PROBLEMS,
];

/// Everything that the page knows of the folder under review.
pub(super) struct ReviewState {
    pub(super) folder: PathBuf,
    /// The name that signs this page's decisions.
    pub(super) reviewer: String,
    pub(super) index: Index,
    pub(super) decisions: Decisions,
    /// One for each of the index's records, in the same order.
    pub(super) statuses: Vec<DecisionStatus>,
    /// The keys of the decisions that match no record.
    pub(super) unmatched_keys: Vec<String>,
    /// Why the build's files could not be read again. What was last read is shown meanwhile.
    pub(super) build_fault: Option<String>,
    /// The same for the file of decisions.
    pub(super) decisions_fault: Option<String>,
    build_stamps: [FileStamp; BUILD_FILES.len()],
    decisions_stamp: FileStamp,
}

/// What the decisions on a record come to. With this at hand, a filter need not look up any key.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct DecisionStatus {
    /// The choice that a build would follow, if anyone has decided.
    pub(super) choice: Option<Choice>,
    pub(super) is_disputed: bool,
}

impl DecisionStatus {
    pub(super) fn is_decided(self) -> bool {
        self.choice.is_some()
    }
}

impl ReviewState {
    pub(super) fn open(folder: &Path, reviewer: String) -> Result<Self, Error> {
        let decisions_path = folder.join(files::DECISIONS);
        // The stamps are taken before reading, so that a change meanwhile is noticed next time.
        let build_stamps = FileStamp::of_build(folder);
        let decisions_stamp = FileStamp::of(&decisions_path);

        let mut state = Self {
            index: Index::read(folder)?,
            decisions: Decisions::read_if_present(&decisions_path)?,
            // A path through the current folder would follow the old one when a build replaces it.
            folder: std::path::absolute(folder).map_err(Error::reading(folder))?,
            reviewer,
            statuses: Vec::new(),
            unmatched_keys: Vec::new(),
            build_fault: None,
            decisions_fault: None,
            build_stamps,
            decisions_stamp,
        };
        state.update_statuses();
        Ok(state)
    }

    /// Reads again whatever a build, an editor or another process has changed.
    pub(super) fn refresh(&mut self) {
        let build_stamps = FileStamp::of_build(&self.folder);
        let decisions_stamp = FileStamp::of(&self.decisions_path());
        let build_has_changed = build_stamps != self.build_stamps;
        let decisions_have_changed = decisions_stamp != self.decisions_stamp;
        self.build_stamps = build_stamps;
        self.decisions_stamp = decisions_stamp;

        if build_has_changed {
            self.reread_index();
        }
        if decisions_have_changed {
            self.reread_decisions();
        }
        if build_has_changed || decisions_have_changed {
            self.update_statuses();
        }
    }

    /// Every record with its status.
    pub(super) fn records(&self) -> impl Iterator<Item = (&Record, DecisionStatus)> {
        self.index.records.iter().zip(self.statuses.iter().copied())
    }

    /// This reviewer's standing decision on a key.
    pub(super) fn own_decision(&self, key: &str) -> Option<&Decision> {
        let decisions = self.decisions.all_for(key);
        decisions.iter().find(|decision| self.is_own(decision))
    }

    /// Records a choice for the record at `place`, or with `None` withdraws this reviewer's. It is
    /// on the disk when this returns.
    pub(super) fn decide(
        &mut self,
        place: usize,
        choice: Option<Choice>,
        reason: Option<String>,
    ) -> Result<(), Error> {
        let record = &self.index.records[place];
        let standing = choice.unwrap_or_else(|| self.choice_after_withdrawal(record));
        let mut decision = Decision::new(record.key.to_string(), standing);
        decision.reason = reason;
        decision.reviewer = Some(self.reviewer.clone());
        decision.time = Some(Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true).into());
        decision.undone = choice.is_none();

        let path = self.decisions_path();
        decision.append_to(&path)?;

        // If the file grew by this line alone, it need not be read again. That would be slow after
        // every key press of a long review.
        let stamp = FileStamp::of(&path);
        if stamp.has_grown_by(line_length(&decision, &path)?, self.decisions_stamp) {
            self.decisions_stamp = stamp;
            self.decisions.add(decision);
            self.statuses[place] = self.status_of(&record.key);
        } else {
            self.refresh();
        }
        Ok(())
    }

    /// What holds without this reviewer: the latest choice of another, or else that of the rules.
    fn choice_after_withdrawal(&self, record: &Record) -> Choice {
        let decisions = self.decisions.all_for(&record.key);
        match decisions.iter().rfind(|decision| !self.is_own(decision)) {
            Some(latest) => latest.decision,
            None => record.choice_of_the_rules(),
        }
    }

    fn is_own(&self, decision: &Decision) -> bool {
        decision.reviewer.as_ref() == Some(&self.reviewer)
    }

    fn decisions_path(&self) -> PathBuf {
        self.folder.join(files::DECISIONS)
    }

    fn reread_index(&mut self) {
        match Index::read(&self.folder) {
            Ok(index) => {
                self.index = index;
                self.build_fault = None;
            }
            Err(error) => self.build_fault = Some(error.to_string()),
        }
    }

    fn reread_decisions(&mut self) {
        match Decisions::read_if_present(&self.decisions_path()) {
            Ok(decisions) => {
                self.decisions = decisions;
                self.decisions_fault = None;
            }
            Err(error) => self.decisions_fault = Some(error.to_string()),
        }
    }

    fn update_statuses(&mut self) {
        self.statuses = vec![DecisionStatus::default(); self.index.records.len()];
        self.unmatched_keys.clear();
        for key in self.decisions.keys() {
            match self.index.find(key) {
                Some(place) => self.statuses[place] = self.status_of(key),
                None => self.unmatched_keys.push(key.to_owned()),
            }
        }
        self.unmatched_keys.sort_unstable();
    }

    fn status_of(&self, key: &str) -> DecisionStatus {
        DecisionStatus {
            choice: self.decisions.choice(key),
            is_disputed: self.decisions.is_disputed(key),
        }
    }
}

/// The bytes that a decision takes in its file, with the line break. `path` is for messages.
fn line_length(decision: &Decision, path: &Path) -> Result<u64, Error> {
    let mut line = Vec::new();
    to_python_json(&mut line, decision).map_err(|cause| Error::input(path, cause))?;
    line.push(b'\n');
    Ok(line.len() as u64)
}

/// What tells that a file has changed. A missing file has the default stamp.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct FileStamp {
    inode: u64,
    length: u64,
    modified_seconds: i64,
    modified_nanoseconds: i64,
}

impl FileStamp {
    fn of(path: &Path) -> Self {
        let Ok(metadata) = path.metadata() else {
            return Self::default();
        };
        Self {
            inode: metadata.ino(),
            length: metadata.len(),
            modified_seconds: metadata.mtime(),
            modified_nanoseconds: metadata.mtime_nsec(),
        }
    }

    fn of_build(folder: &Path) -> [Self; BUILD_FILES.len()] {
        BUILD_FILES.map(|name| Self::of(&folder.join(name)))
    }

    /// Whether it is the same file as `earlier`, and longer by exactly so many `bytes`.
    fn has_grown_by(self, bytes: u64, earlier: Self) -> bool {
        self.inode == earlier.inode && self.length == earlier.length + bytes
    }
}
