//! A record's programs and evidence, read from the files when a page needs them.

use bugsmith_edits::with_change;
use bugsmith_files::Error;
use bugsmith_records::{
    BugInRow, Change, Dropped, Evidence, Failure, Instance, PairFacts, Position, TestedProblem,
};

use super::Index;
use super::files::Files;
use super::record::{ProblemEntry, Record};
use super::text::skip_lines;

/// What a page shows of a record, in one form for the kept and the dropped.
pub(crate) struct Content {
    /// A mutant's whole program, or a pair's buggy prefix without the statement.
    pub(crate) buggy: String,
    /// The same for the clean side.
    pub(crate) clean: String,
    /// The rest of a pair's accepted program.
    pub(crate) suffix: String,
    pub(crate) change: Option<Change>,
    /// Those of a repair row or of a dropped combination.
    pub(crate) bugs: Vec<BugInRow>,
    pub(crate) position: Option<Position>,
    pub(crate) failure: Option<Failure>,
    pub(crate) pair: Option<PairFacts>,
}

impl Content {
    pub(crate) fn read(index: &Index, record: &Record) -> Result<Self, Error> {
        let mut content = Self::as_stored(&index.files, record)?;
        if !record.has_programs
            && let (Some(change), Some(position)) = (&content.change, content.position)
            && let Some(clean) = index.reference_of(index.problem_of(record), position.lines)?
            && let Some(buggy) = with_change(&clean, change, position.line, position.column)
        {
            content.clean = clean;
            content.buggy = buggy;
        }
        Ok(content)
    }

    /// The programs may be empty. That is enough for the change and the failure.
    pub(crate) fn as_stored(files: &Files, record: &Record) -> Result<Self, Error> {
        if let Some(instance_line) = record.first_instance
            && let Some(&evidence_line) = record.evidence.first()
        {
            let instance = files.instances.read(instance_line)?;
            let evidence = files.evidence.read(evidence_line)?;
            return Ok(Self::of_kept(&instance, evidence));
        }
        match record.dropped.last() {
            Some(line) => Ok(Self::of_dropped(files.dropped.read(line.span)?)),
            None => Err(Error::input((*record.key).as_ref(), "has no row")),
        }
    }

    fn of_kept(instance: &Instance, evidence: Evidence) -> Self {
        let buggy;
        let clean;
        let suffix;
        if !evidence.change.is_mutation() {
            let statement_lines = evidence.position.header_line;
            buggy = skip_lines(&instance.buggy_prompt, statement_lines).to_owned();
            clean = skip_lines(&instance.clean_prompt, statement_lines).to_owned();
            suffix = evidence.suffix;
        } else {
            buggy = format!("{}{}", instance.buggy_prompt, evidence.suffix);
            clean = format!("{}{}", instance.clean_prompt, evidence.suffix);
            suffix = String::new();
        }
        Self {
            buggy,
            clean,
            suffix,
            change: Some(evidence.change),
            bugs: evidence.bugs,
            position: Some(evidence.position),
            failure: Some(evidence.failing_test),
            pair: evidence.pair,
        }
    }

    fn of_dropped(dropped: Dropped) -> Self {
        Self {
            buggy: dropped.buggy_prompt,
            clean: dropped.clean_prompt,
            suffix: dropped.suffix,
            change: dropped.change,
            bugs: dropped.bugs,
            position: dropped.position,
            failure: dropped.failing_test,
            pair: dropped.pair,
        }
    }
}

impl Index {
    /// The fields that a problem's instances share. Without an instance, they are not stored.
    pub(crate) fn instance_of(&self, problem: &ProblemEntry) -> Result<Option<Instance>, Error> {
        let line = self.records_of(problem).find_map(|it| it.first_instance);
        line.map(|span| self.files.instances.read(span)).transpose()
    }

    /// A contest problem's line of `problems.jsonl`.
    pub(crate) fn contest_of(
        &self,
        problem: &ProblemEntry,
    ) -> Result<Option<TestedProblem>, Error> {
        match (&self.files.problems, problem.line) {
            (Some(file), Some(span)) => file.read(span).map(Some),
            _ => Ok(None),
        }
    }
}
