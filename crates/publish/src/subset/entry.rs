//! What a subset needs to know of each instance, and which instances pass its filters.

use std::collections::HashMap;

use bugsmith_files::content_key;
use bugsmith_messages::JobError as Error;
use bugsmith_problems::count_tests;
use bugsmith_records::{Dataset, Evidence, Liveness, Problem, Row, Selection, Tests};

/// The heading under which `plus` adds the constraints to the end of a contest's statement.
const CONSTRAINTS: &str = "\nConstraints:";

pub(super) struct Entry {
    pub(super) id: String,
    pub(super) key: String,
    pub(super) task_id: String,
    pub(super) family: String,
    /// It is the same for instances that a split must not part. It starts as a hash of the
    /// statement, which twins share.
    pub(super) group: String,
    /// Only an instance of a project has it.
    pub(super) in_file: Option<InFile>,
    /// With the key, it identifies the instance by its content.
    pub(super) suffix_bytes: usize,
}

/// Where a project's function stands.
#[derive(Clone)]
pub(super) struct InFile {
    pub(super) path: String,
    /// A hash of its name and its body.
    pub(super) function: String,
}

/// What is worked out once for each problem.
struct ProblemFacts {
    tests: usize,
    statement: String,
    in_file: Option<InFile>,
}

/// The instances that pass the filters, of which there is at least one.
pub(super) fn read_filtered(dataset: &Dataset, selection: &Selection) -> Result<Vec<Entry>, Error> {
    if selection.alive && dataset.task()?.is_repair() {
        return Err(Error::input(
            "--alive is for completion, and this data set is for repair",
        ));
    }
    let mut entries = Vec::new();
    let mut problems: HashMap<String, ProblemFacts> = HashMap::new();
    for row in dataset.rows()? {
        let row = row?;
        if selection.alive && row.liveness().is_none() {
            return Err(Error::input(
                "--alive needs a data set that was built with --probe-prefixes or --recipe plus",
            ));
        }
        let problem = problems
            .entry(row.instance.task_id.clone())
            .or_insert_with(|| ProblemFacts {
                tests: count_tests(&row),
                statement: statement_key(&row),
                in_file: InFile::of(&row.problem),
            });

        let is_alive_enough = !selection.alive || row.liveness() == Some(Liveness::Alive);
        let has_enough_tests = selection
            .min_tests
            .is_none_or(|fewest| problem.tests >= fewest);
        if let Some(evidence) = row.evidence
            && !selection.errata.contains_key(&evidence.key)
            && is_alive_enough
            && has_enough_tests
            && (selection.verdicts.is_empty() || selection.verdicts.contains(&evidence.verdict))
        {
            entries.push(Entry::new(evidence, problem));
        }
    }

    if entries.is_empty() {
        let path = dataset.path().display();
        return Err(Error::input(format!(
            "{path} has no instance that passes the filters"
        )));
    }
    Ok(entries)
}

impl InFile {
    fn of(problem: &Problem) -> Option<Self> {
        let tests = problem.tests.in_project()?;
        let mut words: Vec<&str> = problem.canonical_solution.split_whitespace().collect();
        words.push(tests.function_name());
        Some(Self {
            path: tests.path.clone(),
            function: content_key(&words),
        })
    }
}

impl Entry {
    fn new(evidence: Evidence, problem: &ProblemFacts) -> Self {
        Self {
            id: evidence.instance_id,
            key: evidence.key,
            task_id: evidence.task_id,
            family: evidence.change.group().to_owned(),
            group: problem.statement.clone(),
            in_file: problem.in_file.clone(),
            suffix_bytes: evidence.suffix.len(),
        }
    }
}

/// Twins are often the easy and the hard form of one task, so constraints and spacing do not count.
fn statement_key(row: &Row) -> String {
    let mut statement = row.instance.prompt.as_str();
    if row.problem.tests == Tests::Stdio {
        let docstring = statement.trim().trim_start_matches('r').trim_matches('"');
        statement = docstring.split(CONSTRAINTS).next().unwrap_or(docstring);
    }
    let words: Vec<&str> = statement.split_whitespace().collect();
    if words.is_empty() {
        return content_key(&["no statement", &row.instance.task_id]);
    }
    content_key(&words)
}
