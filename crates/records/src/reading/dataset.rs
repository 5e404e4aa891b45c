//! Reads a data set: an output folder, or a bare file of instances.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bugsmith_files::{Error, Record, RecordReader};
use bugsmith_messages::Progress;
use serde::Deserialize;
use serde_json::Value;

use super::{ContestTests, LonePrefix, Project, Snapshot, follow_up};
use crate::schema::{
    BugInRow, Evidence, Instance, Liveness, Manifest, Mode, Problem, StoredProblem, SuiteTest,
    Task, files,
};

/// The fields that an instance has and a plain problem lacks.
const INSTANCE_FIELDS: [&str; 3] = ["instance_id", "clean_prompt", "buggy_prompt"];

const ONE_PREFIX: &str =
    "has no `clean_prompt` and no `task_id`; only `complete` and `score` take such rows";

/// A build's output folder, or a bare file of instances such as the published one.
pub struct Dataset {
    path: PathBuf,
    manifest: Option<Manifest>,
}

/// An instance, with its evidence if the data set is a folder.
#[derive(Debug, Clone)]
pub struct Row {
    /// The line on which the instance starts.
    pub line: u64,
    /// The fields as they are stored.
    pub instance: Instance,
    /// What they say of the problem. Rows that follow each other share an equal one.
    pub problem: Arc<Problem>,
    pub evidence: Option<Evidence>,
    /// Those of a repair row. A bare file has them only if it was exported with its evidence.
    pub bugs: Vec<BugInRow>,
    /// Only [`Dataset::rows_of_any_shape`] gives rows that have it.
    pub lone_prefix: Option<LonePrefix>,
}

impl Dataset {
    /// Reads the manifest, if there is one, and no row yet.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let mut dataset = Self {
            path: path.to_owned(),
            manifest: None,
        };
        if path.metadata().map_err(Error::reading(path))?.is_dir() {
            let manifest = Manifest::read(path)?;
            if manifest.funnel.is_none() {
                let kind = manifest.kind;
                let cause = format!("is no data set, but another kind of output ({kind})");
                return Err(Error::input(path, cause));
            }
            dataset.manifest = Some(manifest);
        }
        Ok(dataset)
    }

    /// Like [`open`](Self::open), and warns if it has been edited or is only a shard.
    pub fn open_and_warn(path: &Path, progress: &dyn Progress) -> Result<Self, Error> {
        let dataset = Self::open(path)?;
        for caveat in dataset.caveats() {
            progress.warn(&caveat);
        }
        Ok(dataset)
    }

    /// Why results on this data set may not be what its user thinks.
    pub fn caveats(&self) -> Vec<String> {
        let Some(manifest) = &self.manifest else {
            return Vec::new();
        };

        let path = self.path.display();
        let mut caveats = Vec::new();
        for damage in manifest.damage_to_rows(&self.path) {
            caveats.push(format!("{path} has changed since it was built: {damage}"));
        }
        if let Some(shard) = manifest.shard {
            caveats.push(format!(
                "{path} is only shard {shard}; `bugsmith merge` makes the whole"
            ));
        }
        caveats
    }

    /// The folder or the file, as it was named.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A bare file has no manifest.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref()
    }

    /// A bare file is for repair if its first row's clean program is whole.
    pub fn task(&self) -> Result<Task, Error> {
        if let Some(manifest) = &self.manifest {
            return Ok(manifest.task.unwrap_or_default());
        }
        let Some(first) = self.rows_of_any_shape()?.next().transpose()? else {
            return Ok(Task::Completion);
        };
        if first.lone_prefix.is_none() && first.suffix().is_some_and(|rest| rest.is_empty()) {
            return Ok(Task::Repair);
        }
        Ok(Task::Completion)
    }

    /// The file that holds the instances.
    pub fn instances_path(&self) -> PathBuf {
        if self.manifest.is_some() {
            self.path.join(files::INSTANCES)
        } else {
            self.path.clone()
        }
    }

    /// Whether its first record is an instance. Otherwise it may be a file of plain problems.
    pub fn holds_instances(&self) -> Result<bool, Error> {
        let Some(first) = RecordReader::open(&self.instances_path())?.next() else {
            return Ok(false);
        };
        let fields = first?.raw_fields()?;
        Ok(INSTANCE_FIELDS
            .iter()
            .any(|&name| fields.contains_key(name)))
    }

    /// Streams the rows.
    pub fn rows(&self) -> Result<impl Iterator<Item = Result<Row, Error>> + Send + use<>, Error> {
        let path = self.instances_path();
        Ok(self.rows_of_any_shape()?.map(move |row| match row {
            Ok(row) if row.lone_prefix.is_some() => {
                Err(Error::at_line(&path, row.line, ONE_PREFIX))
            }
            row => row,
        }))
    }

    /// Like [`rows`](Self::rows), and also takes those of the authors' follow-up paper, which have
    /// only one prefix.
    pub fn rows_of_any_shape(
        &self,
    ) -> Result<impl Iterator<Item = Result<Row, Error>> + Send + use<>, Error> {
        let mut evidence = None;
        if self.manifest.is_some() {
            evidence = Some(self.path.join(files::EVIDENCE));
        }
        read_rows(&self.instances_path(), evidence.as_deref())
    }

    /// The project from which it was built, if it was built from one.
    pub fn project(&self) -> Result<Option<Project>, Error> {
        let Some(manifest) = &self.manifest else {
            return Ok(None);
        };
        let Some(facts) = manifest.project.clone() else {
            return Ok(None);
        };
        let snapshot = Snapshot::of_folder(&self.path, manifest)?;
        let packages = manifest.packages.clone().unwrap_or_default();
        Ok(Some(
            Project::new(snapshot, facts).surveyed(&self.suite()?, packages),
        ))
    }

    /// All tests of the project from which it was built.
    pub fn suite(&self) -> Result<Vec<SuiteTest>, Error> {
        let records = RecordReader::open(&self.path.join(files::SUITE))?;
        records.map(|record| record?.parse()).collect()
    }

    /// The tests of the contest problems, which lie beside the instances. It may be empty.
    pub fn contest_tests(&self) -> Result<ContestTests, Error> {
        let instances = self.instances_path();
        ContestTests::open(instances.parent().unwrap_or(Path::new("")))
    }
}

/// Joins instances with their evidence. Only a file that has evidence may be empty.
pub(crate) fn read_rows(
    instances: &Path,
    evidence: Option<&Path>,
) -> Result<impl Iterator<Item = Result<Row, Error>> + Send + use<>, Error> {
    let mut instances = RecordReader::open(instances)?.without_digest();
    let mut evidence_reader = None;
    if let Some(path) = evidence {
        instances = instances.allow_empty();
        evidence_reader = Some(RecordReader::open(path)?.without_digest().allow_empty());
    }
    let mut last_problem: Option<Arc<Problem>> = None;
    Ok(instances.map(move |record| {
        let mut row = Row::read(&record?, evidence_reader.as_mut())?;
        match &last_problem {
            Some(last) if *last == row.problem => row.problem = Arc::clone(last),
            _ => last_problem = Some(Arc::clone(&row.problem)),
        }
        Ok(row)
    }))
}

impl Row {
    fn read(record: &Record, evidence: Option<&mut RecordReader>) -> Result<Self, Error> {
        let (instance, lone_prefix) = parse_instance(record)?;
        let problem = instance
            .problem()
            .parse()
            .map_err(|cause| record.error(cause))?;
        let mut row = Self {
            line: record.line(),
            instance,
            problem: Arc::new(problem),
            evidence: None,
            bugs: Vec::new(),
            lone_prefix,
        };
        if let Some(reader) = evidence {
            let evidence = find_evidence(reader, &row.instance.instance_id, record)?;
            row.bugs.clone_from(&evidence.bugs);
            row.evidence = Some(evidence);
        } else if record.text().contains("\"bugs\"") {
            row.bugs = bugs_in_bare_row(record).unwrap_or_default();
        }
        Ok(row)
    }

    /// Whether its buggy prefix is dead, if the build probed that.
    pub fn liveness(&self) -> Option<Liveness> {
        self.evidence.as_ref()?.liveness
    }

    /// The mode of a row that has only one prefix.
    pub fn only_mode(&self) -> Option<Mode> {
        let is_clean = self.lone_prefix.as_ref()?.is_clean;
        Some(if is_clean { Mode::Clean } else { Mode::Buggy })
    }

    /// The rest of the program. Without evidence, it is what the reference has after the clean
    /// prefix, or `None` if the reference does not start with that prefix.
    pub fn suffix(&self) -> Option<String> {
        if let Some(evidence) = &self.evidence {
            return Some(evidence.suffix.clone());
        }
        let instance = &self.instance;
        let reference = self.problem.reference();

        // A build cuts the reference after taking out its blank lines, as the authors did.
        let lines: Vec<&str> = reference
            .split(['\n', '\r'])
            .filter(|line| !line.trim().is_empty())
            .collect();
        for program in [lines.join("\n"), reference] {
            if let Some(suffix) = program.strip_prefix(&instance.clean_prompt) {
                return Some(suffix.to_owned());
            }
        }
        None
    }
}

fn parse_instance(record: &Record) -> Result<(Instance, Option<LonePrefix>), Error> {
    match record.parse() {
        Ok(instance) => Ok((instance, None)),
        Err(_) if follow_up::is_such_a_row(record) => {
            let (instance, lone_prefix) = follow_up::parse(record)?;
            Ok((instance, Some(lone_prefix)))
        }
        Err(_) if is_plain_problem(record) => {
            Err(record
                .error("is a plain problem, of which `bugsmith build humaneval` makes instances"))
        }
        Err(error) => Err(error),
    }
}

/// A table has them as JSON in a cell. Other tools may keep anything under that name.
fn bugs_in_bare_row(record: &Record) -> Option<Vec<BugInRow>> {
    #[derive(Deserialize)]
    struct Fields {
        bugs: Value,
    }
    match record.parse::<Fields>().ok()?.bugs {
        Value::String(cell) => serde_json::from_str(&cell).ok(),
        list => serde_json::from_value(list).ok(),
    }
}

fn is_plain_problem(record: &Record) -> bool {
    let has_prefix = record.text().contains("_prompt\"");
    !has_prefix && record.parse::<StoredProblem>().is_ok()
}

/// Reads on to an instance's evidence, past that of any rows that someone has deleted.
fn find_evidence(
    reader: &mut RecordReader,
    instance_id: &str,
    instance: &Record,
) -> Result<Evidence, Error> {
    for record in reader {
        let line: Evidence = record?.parse()?;
        if line.instance_id == instance_id {
            return Ok(line);
        }
    }
    Err(instance.error(format!("{instance_id} has no line in evidence.jsonl")))
}
