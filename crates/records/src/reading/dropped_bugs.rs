//! Finds out why a data set has no row with a sample's id.

use std::collections::HashSet;
use std::path::Path;

use bugsmith_files::RecordReader;
use serde::Deserialize;

use crate::schema::{IdEnding, Manifest, Reason, TestedProblem, files};

/// What is needed of a line of `dropped.jsonl`.
#[derive(Deserialize)]
struct DroppedBug {
    key: String,
    task_id: String,
    reason: Reason,
    #[serde(default)]
    instance_ids: Vec<String>,
}

/// The bugs that a build left out, by which it can say what became of an id.
#[derive(Default)]
pub struct DroppedBugs(Vec<DroppedBug>);

impl DroppedBugs {
    /// It only adds to a message, so whatever cannot be read is passed over.
    pub fn read(folder: &Path) -> Self {
        let mut bugs = Vec::new();
        if Manifest::read(folder).is_ok()
            && let Ok(reader) = RecordReader::open(&folder.join(files::DROPPED))
        {
            for record in reader.without_digest().map_while(Result::ok) {
                bugs.extend(record.parse::<DroppedBug>().ok());
            }
        }
        // Without the test that proved it, a bug passes. That too is a reviewer's doing.
        let weakened = problems_with_excluded_tests(folder);
        for bug in &mut bugs {
            let passes = matches!(bug.reason, Reason::RejectedPasses | Reason::SplicePasses);
            if bug.reason == Reason::ExcludedBug || (passes && weakened.contains(&bug.task_id)) {
                bug.reason = Reason::Excluded;
            }
        }
        Self(bugs)
    }

    /// Why the bug of this id was left out, if the build met it.
    pub fn reason_for(&self, instance_id: &str) -> Option<Reason> {
        let (task_id, ending) = IdEnding::split(instance_id)?;
        for bug in &self.0 {
            let is_its_bug = match ending {
                IdEnding::KeyStart(start) => bug.task_id == task_id && bug.key.starts_with(start),
                IdEnding::Index(_) => bug.instance_ids.iter().any(|id| id == instance_id),
            };
            // A repeat has the key of the bug that it repeats.
            if is_its_bug && bug.reason != Reason::Duplicate {
                return Some(bug.reason);
            }
        }
        None
    }
}

fn problems_with_excluded_tests(folder: &Path) -> HashSet<String> {
    let mut task_ids = HashSet::new();
    let Ok(reader) = RecordReader::open(&folder.join(files::PROBLEMS)) else {
        return task_ids;
    };
    for record in reader.without_digest().map_while(Result::ok) {
        if let Ok(problem) = record.parse::<TestedProblem>()
            && problem.tests.is_some_and(|it| !it.excluded.is_empty())
        {
            task_ids.insert(problem.task_id);
        }
    }
    task_ids
}
