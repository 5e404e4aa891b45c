//! Reads a data set: an output folder, or a bare file of instances.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::ops::Range;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{
    ContestRow, Error, Evidence, Instance, IoTest, Manifest, Problem, RecordReader, files,
};

pub struct Dataset {
    path: PathBuf,
    manifest: Option<Manifest>,
}

/// An instance, with its evidence if the data set is a folder.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Row {
    pub line: u64,
    pub instance: Instance,
    pub evidence: Option<Evidence>,
}

impl Dataset {
    pub fn open(path: &Path) -> Result<Self, Error> {
        path.metadata().map_err(|cause| Error::input(path, cause))?;
        let manifest = path.is_dir().then(|| Manifest::read(path)).transpose()?;
        match manifest
            .as_ref()
            .filter(|manifest| manifest.funnel.is_none())
        {
            Some(manifest) => Err(Error::input(
                path,
                format!(
                    "is no data set, but another kind of output ({})",
                    manifest.kind
                ),
            )),
            None => Ok(Self {
                path: path.to_owned(),
                manifest,
            }),
        }
    }

    /// Why results on this data set may not be what its user thinks.
    pub fn caveats(&self) -> Vec<String> {
        let Some(manifest) = &self.manifest else {
            return Vec::new();
        };
        let path = self.path.display();
        let shard = manifest
            .shard
            .map(|shard| format!("{path} is only shard {shard}; `bugsmith merge` makes the whole"));
        // The card is there to be edited.
        let mut rows = manifest.clone();
        rows.outputs.remove(files::CARD);
        rows.damage(&self.path)
            .map(|damage| format!("{path} has changed since it was built: {damage}"))
            .chain(shard)
            .collect()
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// A bare file has none.
    pub fn manifest(&self) -> Option<&Manifest> {
        self.manifest.as_ref()
    }

    pub fn instances_path(&self) -> PathBuf {
        if self.manifest.is_some() {
            self.path.join(files::INSTANCES)
        } else {
            self.path.clone()
        }
    }

    /// Whether its first record is an instance. Otherwise it may be a file of plain problems.
    pub fn holds_instances(&self) -> Result<bool, Error> {
        let first = RecordReader::open(&self.instances_path())?
            .next()
            .map(|record| record?.raw_fields())
            .transpose()?;
        let names = ["instance_id", "clean_prompt", "buggy_prompt"];
        Ok(first.is_some_and(|fields| names.iter().any(|name| fields.contains_key(*name))))
    }

    /// Streams the rows.
    pub fn rows(&self) -> Result<impl Iterator<Item = Result<Row, Error>> + Send + use<>, Error> {
        let mut instances = RecordReader::open(&self.instances_path())?;
        let mut evidence = None;
        if self.manifest.is_some() {
            instances = instances.allow_empty();
            evidence = Some(RecordReader::open(&self.path.join(files::EVIDENCE))?.allow_empty());
        }
        Ok(instances.map(move |record| {
            let record = record?;
            let instance: Instance = record.parse().map_err(|error| {
                let is_problem =
                    record.parse::<Problem>().is_ok() && !record.text().contains("_prompt\"");
                if is_problem {
                    record.error(
                        "is a plain problem, of which `bugsmith build humaneval` makes instances",
                    )
                } else {
                    error
                }
            })?;
            // It moves on past the evidence of rows that someone has deleted.
            let find = |reader: &mut RecordReader| {
                let mut rows = reader.map(|record| record?.parse::<Evidence>());
                let found = rows.find(|row| {
                    row.as_ref()
                        .map_or(true, |row| row.instance_id == instance.instance_id)
                });
                found.unwrap_or_else(|| {
                    Err(record.error(format!(
                        "{} has no line in evidence.jsonl",
                        instance.instance_id
                    )))
                })
            };
            Ok(Row {
                line: record.line(),
                evidence: evidence.as_mut().map(find).transpose()?,
                instance,
            })
        }))
    }

    /// The tests of the contest problems, which lie beside the instances. Empty if there are none.
    pub fn contest_tests(&self) -> Result<ContestTests, Error> {
        ContestTests::open(self.instances_path().parent().unwrap_or(Path::new("")))
    }
}

impl Instance {
    pub fn problem(&self) -> Problem {
        let Self {
            task_id,
            prompt,
            entry_point,
            canonical_solution,
            test,
            ..
        } = self.clone();
        Problem {
            task_id,
            prompt,
            entry_point,
            canonical_solution,
            test,
        }
    }
}

impl Row {
    /// From the evidence, or else what the reference has after the clean prefix. `None` if it starts otherwise.
    pub fn suffix(&self) -> Option<String> {
        if let Some(evidence) = &self.evidence {
            return Some(evidence.suffix.clone());
        }
        let Instance {
            prompt,
            canonical_solution,
            clean_prompt,
            ..
        } = &self.instance;
        let reference = format!("{prompt}{canonical_solution}");
        let lines: Vec<&str> = reference
            .split(['\n', '\r'])
            .filter(|line| !line.trim().is_empty())
            .collect();
        [lines.join("\n"), reference]
            .iter()
            .find_map(|program| program.strip_prefix(clean_prompt))
            .map(str::to_owned)
    }
}

/// An index of `tests.jsonl`, whose tests can be too large to hold all at once.
#[derive(Default)]
pub struct ContestTests {
    path: PathBuf,
    lines: HashMap<String, Vec<Range<u64>>>,
    time_limits: HashMap<String, u64>,
}

impl ContestTests {
    fn open(folder: &Path) -> Result<Self, Error> {
        let mut index = Self {
            path: folder.join(files::TESTS),
            ..Self::default()
        };
        // Someone else's files of these names are no concern of a bare file beside them.
        if !Manifest::read(&folder.join("."))
            .is_ok_and(|manifest| manifest.outputs.contains_key(files::TESTS))
        {
            return Ok(index);
        }
        for record in RecordReader::open(&folder.join(files::PROBLEMS))?.allow_empty() {
            let row: ContestRow = record?.parse()?;
            index.time_limits.insert(row.task_id, row.time_limit_ms);
        }
        #[derive(Deserialize)]
        struct Owner {
            task_id: String,
        }
        let path = &index.path;
        let mut start = 0;
        for (number, line) in (1..).zip(
            BufReader::new(File::open(path).map_err(|cause| Error::input(path, cause))?)
                .split(b'\n'),
        ) {
            let line = line.map_err(|cause| Error::input(path, cause))?;
            let end = start + line.len() as u64;
            if !line.trim_ascii().is_empty() {
                let owner: Owner = serde_json::from_slice(&line)
                    .map_err(|cause| Error::at_line(path, number, cause))?;
                index
                    .lines
                    .entry(owner.task_id)
                    .or_default()
                    .push(start..end);
            }
            start = end + 1;
        }
        Ok(index)
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// A problem's tests, of which there is at least one, and its time limit in milliseconds.
    pub fn load(&self, task_id: &str) -> Result<(Vec<IoTest>, u64), Error> {
        let Some((lines, &limit)) = self.lines.get(task_id).zip(self.time_limits.get(task_id))
        else {
            return Err(Error::input(
                &self.path,
                format!("the tests of {task_id} are missing; use the data set's whole folder"),
            ));
        };
        let read = || {
            let file = File::open(&self.path)?;
            let read_line = |range: &Range<u64>| {
                let mut bytes = vec![0; (range.end - range.start) as usize];
                file.read_exact_at(&mut bytes, range.start)?;
                Ok(serde_json::from_slice(&bytes)?)
            };
            lines.iter().map(read_line).collect::<std::io::Result<_>>()
        };
        Ok((
            read().map_err(|cause| Error::input(&self.path, cause))?,
            limit,
        ))
    }
}
