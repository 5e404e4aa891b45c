//! What samples are judged against: plain problems, or a data set's instances.

use std::collections::HashMap;
use std::sync::Arc;

use bugsmith_records::{ContestTests, Error, FileDigest, Problem, Row, digest_of};
use bugsmith_sandbox::Suites;
use bugsmith_syntax::{line_and_column, tokens};

use super::Bug;
use crate::Subject;

pub struct Targets {
    pub(super) instances: HashMap<String, Target>,
    /// Each problem as a target of its own, for samples that have only a `task_id`.
    pub(super) problems: HashMap<String, Target>,
    pub(super) suites: Suites,
    /// Whether reviewers' decisions took rows out or put some in, which moves the ids after them.
    pub(super) ids_have_moved: bool,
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
    pub fn read(subject: Subject) -> Result<Self, Error> {
        let empty = |contest, digest| Self {
            instances: HashMap::new(),
            problems: HashMap::new(),
            suites: Suites::new(contest),
            ids_have_moved: false,
            digest,
        };
        match subject {
            Subject::Problems(problems, digest) => {
                let mut targets = empty(ContestTests::default(), digest);
                problems
                    .into_iter()
                    .for_each(|problem| drop(targets.add_problem(problem)));
                Ok(targets)
            }
            Subject::Instances(dataset) => {
                let path = dataset.instances_path();
                let mut targets = empty(dataset.contest_tests()?, digest_of(&path)?);
                let reviewed = dataset
                    .manifest()
                    .and_then(|manifest| manifest.funnel.as_ref()?.decisions.as_ref());
                targets.ids_have_moved =
                    reviewed.is_some_and(|reviewed| reviewed.excluded + reviewed.restored > 0);
                for row in dataset.rows()? {
                    targets
                        .add_instance(row?)
                        .map_err(|(line, cause)| Error::at_line(&path, line, cause))?;
                }
                Ok(targets)
            }
        }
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
        let new = || Target {
            order,
            problem: Arc::new(problem.clone()),
            prefixes: None,
            bug: None,
        };
        let known = &self
            .problems
            .entry(problem.task_id.clone())
            .or_insert_with(new)
            .problem;
        if **known == problem {
            Arc::clone(known)
        } else {
            Arc::new(problem)
        }
    }

    fn add_instance(&mut self, row: Row) -> Result<(), (u64, String)> {
        let (problem, bug) = (self.add_problem(row.instance.problem()), bug(&row));
        let (line, instance) = (row.line, row.instance);
        let prefixes = Some([instance.clean_prompt, instance.buggy_prompt]);
        match self.instances.insert(
            instance.instance_id.clone(),
            Target {
                order: self.instances.len(),
                problem,
                prefixes,
                bug,
            },
        ) {
            Some(_) => Err((
                line,
                format!("repeated instance_id {:?}", instance.instance_id),
            )),
            None => Ok(()),
        }
    }
}

/// From the evidence, or for a bare file from the first token in which the prefixes differ.
fn bug(row: &Row) -> Option<Bug> {
    let (clean, suffix) = (&row.instance.clean_prompt, row.suffix()?);
    let (cut_line, lines) = (
        clean.lines().count(),
        format!("{clean}{suffix}").lines().count(),
    );
    if let Some(evidence) = &row.evidence {
        let (change, position) = (&evidence.change, evidence.position);
        let kind = if bugsmith_syntax::Family::from_name(&change.family)
            == Some(bugsmith_syntax::Family::Flip)
        {
            format!("{} → {}", change.from, change.to)
        } else {
            change.family.clone()
        };
        return Some(Bug {
            kind,
            line: position.line,
            header_line: position.header_line,
            cut_line,
            lines,
        });
    }
    let (from, to) = tokens(clean)
        .zip(tokens(&row.instance.buggy_prompt))
        .find(|(from, to)| from.text != to.text)?;
    let (kind, header) = match row.instance.entry_point.as_str() {
        "" => (
            "submission".to_owned(),
            row.instance.prompt.trim_end().len(),
        ),
        name => (
            format!("{} → {}", from.text, to.text),
            clean.rfind(&format!("def {name}(")).unwrap_or(0),
        ),
    };
    Some(Bug {
        kind,
        line: line_and_column(clean, from.range.start).0,
        header_line: line_and_column(clean, header).0,
        cut_line,
        lines,
    })
}
