//! What samples are judged against: plain problems, or a data set's instances.

use std::collections::HashMap;
use std::sync::Arc;

use bugsmith_records::{Dataset, Error, FileDigest, Problem, RecordReader, Row, digest_of};
use bugsmith_sandbox::Suites;
use bugsmith_syntax::{line_and_column, tokens};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Bug;

pub struct Targets {
    pub(super) instances: HashMap<String, Target>,
    /// Each problem as a target of its own, for samples that have only a `task_id`.
    pub(super) problems: HashMap<String, Target>,
    pub(super) suites: Suites,
    digest: FileDigest,
}

pub(super) struct Target {
    /// Its place in the data set.
    pub(super) order: usize,
    pub(super) problem: Arc<Problem>,
    /// Clean, then buggy.
    pub(super) prefixes: Option<[String; 2]>,
    pub(super) bug: Option<Bug>,
}

impl Targets {
    pub fn read(dataset: &Dataset) -> Result<Self, Error> {
        let path = dataset.instances_path();
        let (suites, digest) = (Suites::new(dataset.contest_tests()?), digest_of(&path)?);
        let mut targets = Self { instances: HashMap::new(), problems: HashMap::new(), suites, digest };

        #[derive(Deserialize)]
        struct Shape {
            buggy_prompt: Option<IgnoredAny>,
        }
        let mut records = RecordReader::open(&path)?.peekable();
        if records.peek().is_some_and(|first| {
            first.as_ref().is_ok_and(|first| matches!(first.parse(), Ok(Shape { buggy_prompt: Some(_) })))
        }) {
            dataset.rows()?.try_for_each(|row| {
                targets.add_instance(row?).map_err(|(line, cause)| Error::at_line(&path, line, cause))
            })?;
            return Ok(targets);
        }
        for record in records {
            let record = record?;
            let problem: Problem = record.parse()?;
            if targets.problems.contains_key(&problem.task_id) {
                return Err(record.error(format!("repeated task_id {:?}", problem.task_id)));
            }
            targets.add_problem(problem);
        }
        Ok(targets)
    }

    pub fn digest(&self) -> &FileDigest {
        &self.digest
    }

    /// The numbers of instances and of problems.
    pub fn size(&self) -> (usize, usize) {
        (self.instances.len(), self.problems.len())
    }

    /// A problem's instances share one copy of its tests.
    fn add_problem(&mut self, problem: Problem) -> Arc<Problem> {
        let order = self.problems.len();
        let new = || Target { order, problem: Arc::new(problem.clone()), prefixes: None, bug: None };
        let known = &self.problems.entry(problem.task_id.clone()).or_insert_with(new).problem;
        if **known == problem { Arc::clone(known) } else { Arc::new(problem) }
    }

    fn add_instance(&mut self, row: Row) -> Result<(), (u64, String)> {
        let (problem, bug) = (self.add_problem(row.instance.problem()), bug(&row));
        let (line, instance) = (row.line, row.instance);
        let prefixes = Some([instance.clean_prompt, instance.buggy_prompt]);
        match self
            .instances
            .insert(instance.instance_id.clone(), Target { order: self.instances.len(), problem, prefixes, bug })
        {
            Some(_) => Err((line, format!("repeated instance_id {:?}", instance.instance_id))),
            None => Ok(()),
        }
    }
}

/// From the evidence, or for a bare file from the first token in which the prefixes differ.
fn bug(row: &Row) -> Option<Bug> {
    let (clean, suffix) = (&row.instance.clean_prompt, row.suffix()?);
    let (cut_line, lines) = (clean.lines().count(), format!("{clean}{suffix}").lines().count());
    if let Some(evidence) = &row.evidence {
        let (change, position) = (&evidence.change, evidence.position);
        let kind = if change.is_flip() { format!("{} → {}", change.from, change.to) } else { change.family.clone() };
        return Some(Bug { kind, line: position.line, header_line: position.header_line, cut_line, lines });
    }
    let (from, to) = tokens(clean).zip(tokens(&row.instance.buggy_prompt)).find(|(from, to)| from.text != to.text)?;
    let (kind, header) = match row.instance.entry_point.as_str() {
        "" => ("submission".to_owned(), row.instance.prompt.trim_end().len()),
        name => (format!("{} → {}", from.text, to.text), clean.rfind(&format!("def {name}(")).unwrap_or(0)),
    };
    Some(Bug {
        kind,
        line: line_and_column(clean, from.range.start).0,
        header_line: line_and_column(clean, header).0,
        cut_line,
        lines,
    })
}
