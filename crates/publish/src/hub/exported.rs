//! Reads a folder that was written for the Hub, so that what is published can be checked.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bugsmith_files::{Error, RecordReader};
use bugsmith_records::{
    Comparison, Instance, IoTest, Manifest, OutputFolder, TestRow, TestedProblem, Testing, Tests,
    files,
};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::test_archive::Reader;
use super::{KIND, PARTS, table_of};
use crate::subset::check_part_name;

/// The `kind` of the folder into which one is unpacked.
const UNPACKED_KIND: &str = "unpacked-hub";

/// What the manifest of a folder for the Hub says.
pub struct HubFolder {
    pub manifest: Manifest,
    /// The manifest of the data set that each split was exported from.
    pub parts: IndexMap<String, Manifest>,
}

/// The cell that only a repair row has.
#[derive(Deserialize)]
struct Bugs {
    bugs: Option<String>,
}

#[derive(Serialize)]
struct Unpacked<'a> {
    #[serde(flatten)]
    instance: &'a Instance,
    bugs: Option<String>,
}

/// What a contest's row has for judging a program.
#[derive(Deserialize)]
struct Judging {
    time_limit_ms: u64,
    comparison: Comparison,
    tests: Option<Vec<IoTest>>,
}

impl HubFolder {
    /// It is `None` for the manifest of any other output. Messages name it by its `path`.
    pub fn of(manifest: &Manifest, path: &Path) -> Result<Option<Self>, Error> {
        if manifest.kind != KIND {
            return Ok(None);
        }
        let parts = manifest.settings.get(PARTS).cloned().unwrap_or_default();
        let parts: IndexMap<String, Manifest> =
            serde_json::from_value(parts).map_err(|cause| Error::input(path, cause))?;
        if parts.is_empty() {
            return Err(Error::input(path, "lists no split"));
        }
        // Each name becomes that of a folder.
        for name in parts.keys() {
            check_part_name(name).map_err(|cause| Error::input(path, cause))?;
        }
        let manifest = manifest.clone();
        Ok(Some(Self { manifest, parts }))
    }

    /// Writes the rows of all splits in `folder` into `out`, as a bare file with their tests beside
    /// it. Returns that file.
    pub fn unpack(&self, folder: &Path, out: &Path) -> Result<PathBuf, Error> {
        let mut unpacked = OutputFolder::begin(out, UNPACKED_KIND)?;
        let mut instances = unpacked.create(files::INSTANCES)?;
        let mut problems = unpacked.create(files::PROBLEMS)?;
        let mut all_tests = unpacked.create(files::TESTS)?;
        let mut archive = Reader::of_folder(folder);
        let mut task_ids = HashSet::new();

        for name in self.parts.keys() {
            for record in RecordReader::open(&folder.join(table_of(name)))? {
                let record = record?;
                let instance: Instance = record.parse()?;
                let Bugs { bugs } = record.parse()?;
                instances.write_row(&Unpacked {
                    instance: &instance,
                    bugs,
                })?;
                let problem = instance
                    .problem()
                    .parse()
                    .map_err(|cause| record.error(cause))?;
                let task_id = problem.task_id;
                if problem.tests != Tests::Stdio || !task_ids.insert(task_id.clone()) {
                    continue;
                }

                let judging: Judging = record.parse()?;
                let tests = match judging.tests {
                    Some(tests) => tests,
                    None => archive.tests_of(&task_id)?,
                };
                problems.write_row(&TestedProblem {
                    task_id: task_id.clone(),
                    title: None,
                    statement: String::new(),
                    constraints: None,
                    time_limit_ms: judging.time_limit_ms,
                    comparison: judging.comparison,
                    tests: Some(Testing::of(&tests)),
                })?;
                for test in tests {
                    all_tests.write_row(&TestRow {
                        task_id: task_id.clone(),
                        test,
                        votes: Default::default(),
                    })?;
                }
            }
        }
        for file in [instances, problems, all_tests] {
            unpacked.finish(file)?;
        }
        unpacked.commit(Manifest::new(UNPACKED_KIND))?;
        Ok(out.join(files::INSTANCES))
    }
}
