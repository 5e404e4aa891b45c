//! Copies some instances of a data set into a folder, with their evidence and their tests.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use bugsmith_files::{Error, Record, RecordReader};
use bugsmith_records::{Evidence, Funnel, Manifest, OutputFolder, Owner, TestedProblem, files};
use serde::Deserialize;

#[derive(Deserialize)]
struct InstanceId {
    instance_id: String,
}

/// Writes every file of rows that the `parent` has, with only the lines that the instances with
/// these `ids` need. Returns a funnel in which they are all kept and nothing is dropped.
pub(super) fn copy_subset(
    parent: &Path,
    ids: &HashSet<&str>,
    folder: &mut OutputFolder,
) -> Result<Funnel, Error> {
    let manifest = Manifest::read(parent)?;
    let mut funnel = Funnel::new(&manifest.funnel.unwrap_or_default().unit, &[]);
    let mut copier = Copier { parent, folder };

    copier.copy(files::INSTANCES, |record| {
        let InstanceId { instance_id } = record.parse()?;
        Ok(ids.contains(instance_id.as_str()))
    })?;

    let mut keys = HashSet::new();
    let mut instances_by_problem: HashMap<String, usize> = HashMap::new();
    copier.copy(files::EVIDENCE, |record| {
        let evidence: Evidence = record.parse()?;
        if !ids.contains(evidence.instance_id.as_str()) {
            return Ok(false);
        }
        keys.insert(evidence.key);
        *instances_by_problem.entry(evidence.task_id).or_default() += 1;
        if let Some(liveness) = evidence.liveness {
            funnel.prefixes.get_or_insert_default().count(liveness);
        }
        Ok(true)
    })?;
    funnel.candidates = keys.len();
    funnel.kept = keys.len();
    funnel.instances = instances_by_problem.values().sum();
    funnel.problems = instances_by_problem.len();
    funnel.problems_read = instances_by_problem.len();

    if manifest.outputs.contains_key(files::TESTS) {
        copier.copy(files::TESTS, |record| {
            let Owner { task_id } = record.parse()?;
            Ok(instances_by_problem.contains_key(&task_id))
        })?;
        copier.copy(files::PROBLEMS, |record| {
            let problem: TestedProblem = record.parse()?;
            let Some(&instances) = instances_by_problem.get(&problem.task_id) else {
                return Ok(false);
            };
            if let Some(testing) = &problem.tests {
                funnel
                    .test_strength
                    .get_or_insert_default()
                    .count(testing, instances);
            }
            Ok(true)
        })?;
    }

    if manifest.project.is_some() {
        for name in files::OF_PROJECT {
            folder.copy(parent, name)?;
        }
    }

    folder.write(files::DROPPED, b"")?;
    Ok(funnel)
}

struct Copier<'a> {
    parent: &'a Path,
    folder: &'a mut OutputFolder,
}

impl Copier<'_> {
    /// Lines are copied as they stand, so that no field is lost.
    fn copy(
        &mut self,
        name: &str,
        mut is_wanted: impl FnMut(&Record) -> Result<bool, Error>,
    ) -> Result<(), Error> {
        let mut file = self.folder.create(name)?;
        for record in RecordReader::open(&self.parent.join(name))?.allow_empty() {
            let record = record?;
            if is_wanted(&record)? {
                file.write(record.text().as_bytes())?;
                file.write(b"\n")?;
            }
        }
        self.folder.finish(file)?;
        Ok(())
    }
}
