//! Reads a data set: an output folder, or a bare file of instances.

use std::path::{Path, PathBuf};

use super::{ContestTests, Record, RecordReader};
use crate::Error;
use crate::schema::{Evidence, Instance, Manifest, Problem, files};

/// The fields that an instance has and a plain problem lacks.
const INSTANCE_FIELDS: [&str; 3] = ["instance_id", "clean_prompt", "buggy_prompt"];

/// A build's output folder, or a bare file of instances such as the published one.
pub struct Dataset {
    path: PathBuf,
    manifest: Option<Manifest>,
}

/// An instance, with its evidence if the data set is a folder.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Row {
    /// The line on which the instance starts.
    pub line: u64,
    pub instance: Instance,
    pub evidence: Option<Evidence>,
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

    /// Why results on this data set may not be what its user thinks.
    pub fn caveats(&self) -> Vec<String> {
        let Some(mut manifest) = self.manifest.clone() else {
            return Vec::new();
        };
        // The card is there to be edited.
        manifest.outputs.remove(files::CARD);

        let path = self.path.display();
        let mut caveats = Vec::new();
        for damage in manifest.damage(&self.path) {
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
        let mut instances = RecordReader::open(&self.instances_path())?;
        let mut evidence = None;
        if self.manifest.is_some() {
            instances = instances.allow_empty();
            evidence = Some(RecordReader::open(&self.path.join(files::EVIDENCE))?.allow_empty());
        }
        Ok(instances.map(move |record| Row::read(&record?, evidence.as_mut())))
    }

    /// The tests of the contest problems, which lie beside the instances. It may be empty.
    pub fn contest_tests(&self) -> Result<ContestTests, Error> {
        let instances = self.instances_path();
        ContestTests::open(instances.parent().unwrap_or(Path::new("")))
    }
}

impl Row {
    fn read(record: &Record, evidence: Option<&mut RecordReader>) -> Result<Self, Error> {
        let mut row = Self {
            line: record.line(),
            instance: parse_instance(record)?,
            evidence: None,
        };
        if let Some(reader) = evidence {
            row.evidence = Some(find_evidence(reader, &row.instance.instance_id, record)?);
        }
        Ok(row)
    }

    /// The rest of the program. Without evidence, it is what the reference has after the clean
    /// prefix, or `None` if the reference does not start with that prefix.
    pub fn suffix(&self) -> Option<String> {
        if let Some(evidence) = &self.evidence {
            return Some(evidence.suffix.clone());
        }
        let instance = &self.instance;
        let reference = format!("{}{}", instance.prompt, instance.canonical_solution);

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

fn parse_instance(record: &Record) -> Result<Instance, Error> {
    match record.parse() {
        Err(_) if is_plain_problem(record) => {
            Err(record
                .error("is a plain problem, of which `bugsmith build humaneval` makes instances"))
        }
        result => result,
    }
}

fn is_plain_problem(record: &Record) -> bool {
    let has_prefix = record.text().contains("_prompt\"");
    !has_prefix && record.parse::<Problem>().is_ok()
}

/// Reads on to an instance's evidence, past that of any rows that someone has deleted.
fn find_evidence(
    reader: &mut RecordReader,
    instance_id: &str,
    instance: &Record,
) -> Result<Evidence, Error> {
    for record in reader {
        let evidence: Evidence = record?.parse()?;
        if evidence.instance_id == instance_id {
            return Ok(evidence);
        }
    }
    Err(instance.error(format!("{instance_id} has no line in evidence.jsonl")))
}
