//! A data set and its decisions, kept in step with the folder.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use bugsmith_files::{Error, content_key, to_python_json};
use bugsmith_records::{Choice, Decision, Decisions, files};

use super::file_stamp::FileStamp;
use super::index::{GeneratedTest, Index, Record};

/// The files from which the index is read.
const BUILD_FILES: [&str; 6] = [
    files::MANIFEST,
    files::INSTANCES,
    files::EVIDENCE,
    files::DROPPED,
    files::PROBLEMS,
    files::TESTS,
];

/// Everything that the page knows of the folder under review.
pub(super) struct ReviewState {
    pub(super) folder: PathBuf,
    /// The name that signs this page's decisions.
    pub(super) reviewer: String,
    /// It stands for the folder and the reviewer. A tab can outlive its server, and the next one on
    /// the same port may have others.
    pub(super) id: String,
    pub(super) index: Index,
    pub(super) decisions: Decisions,
    /// One for each of the index's records, in the same order.
    pub(super) statuses: Vec<DecisionStatus>,
    /// The ids of the problems that have a decision, and of those that have one on a test.
    pub(super) decided_problems: BTreeSet<String>,
    /// The keys of the decisions that match no record, problem or test.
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
    /// The choice that a build would follow, if anyone has decided on it or excluded its problem.
    pub(super) choice: Option<Choice>,
    pub(super) is_disputed: bool,
    pub(super) has_own_decision: bool,
    /// Whether the next build will leave out its failing test.
    pub(super) fails_an_excluded_test: bool,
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
        let build_stamps = build_stamps(folder);
        let decisions_stamp = FileStamp::of(&decisions_path);

        let index = Index::read(folder)?;
        let real_path = folder.canonicalize().map_err(Error::reading(folder))?;
        let mut state = Self {
            id: content_key(&[
                real_path.as_os_str().as_encoded_bytes(),
                reviewer.as_bytes(),
            ]),
            index,
            decisions: Decisions::read_if_present(&decisions_path)?,
            // A path through the current folder would follow the old one when a build replaces it.
            folder: std::path::absolute(folder).map_err(Error::reading(folder))?,
            reviewer,
            statuses: Vec::new(),
            decided_problems: BTreeSet::new(),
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
        let build_stamps = build_stamps(&self.folder);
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

    /// The decision on a key that this reviewer can withdraw: their own, or else an unsigned one.
    pub(super) fn withdrawable_decision(&self, key: &str) -> Option<&Decision> {
        let mut decisions = self.decisions.all_for(key).iter();
        let unsigned = decisions.rfind(|decision| decision.signature().is_none());
        self.own_decision(key).or(unsigned)
    }

    pub(super) fn is_own(&self, decision: &Decision) -> bool {
        decision.reviewer.as_ref() == Some(&self.reviewer)
    }

    /// Adds a line. It is on the disk when this returns.
    pub(super) fn append(&mut self, line: Decision) -> Result<(), Error> {
        let path = self.decisions_path();
        line.append_to(&path)?;

        // If the file grew by this line alone, it need not be read again. That would be slow after
        // every key press of a long review.
        let stamp = FileStamp::of(&path);
        if stamp.has_grown_by(line_length(&line, &path)?, self.decisions_stamp) {
            self.decisions_stamp = stamp;
            let place = self.index.find(&line.key);
            self.decisions.add(line);
            match place {
                Some(place) => self.statuses[place] = self.status_of(place, self.statuses[place]),
                None => self.update_statuses(),
            }
        } else {
            self.refresh();
        }
        Ok(())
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
        let index = &self.index;
        let mut statuses = vec![DecisionStatus::default(); index.records.len()];
        let mut decided_problems = BTreeSet::new();
        let mut unmatched_keys = Vec::new();
        for key in self.decisions.keys() {
            if let Some(place) = index.find(key) {
                statuses[place] = self.status_of(place, statuses[place]);
            } else if let Some(problem) = index.problem_with_key(key) {
                decided_problems.insert(problem.id.clone());
                for &place in &problem.places {
                    statuses[place] = self.status_of(place, statuses[place]);
                }
            } else if let Ok(Some(test)) = index.test_with_key(key) {
                decided_problems.insert(test.task_id.clone());
                if !test.is_left_out && self.decisions.choice(key) == Some(Choice::Exclude) {
                    self.mark_records_that_fail(test, &mut statuses);
                }
            } else {
                unmatched_keys.push(key.to_owned());
            }
        }
        unmatched_keys.sort_unstable();

        self.statuses = statuses;
        self.decided_problems = decided_problems;
        self.unmatched_keys = unmatched_keys;
    }

    fn mark_records_that_fail(&self, test: &GeneratedTest, statuses: &mut [DecisionStatus]) {
        let Some(problem) = self.index.problem_with_id(&test.task_id) else {
            return;
        };
        for &place in &problem.places {
            if self.index.records[place].generated_test.as_deref() == Some(&test.name) {
                statuses[place].fails_an_excluded_test = true;
            }
        }
    }

    /// What the decisions on tests have put in the `earlier` status stays.
    fn status_of(&self, place: usize, earlier: DecisionStatus) -> DecisionStatus {
        let record = &self.index.records[place];
        let task_id = &self.index.problem_of(record).id;
        DecisionStatus {
            choice: self.decisions.choice_for_record(task_id, &record.key),
            is_disputed: self.decisions.is_disputed(&record.key),
            has_own_decision: self.own_decision(&record.key).is_some(),
            ..earlier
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

fn build_stamps(folder: &Path) -> [FileStamp; BUILD_FILES.len()] {
    BUILD_FILES.map(|name| FileStamp::of(&folder.join(name)))
}
