//! Opens what a job is to use: a data set, or a set of plain problems.

use std::path::Path;

use bugsmith_eval::Subject;
use bugsmith_records::{Dataset, Progress};

use crate::Error;

/// Opens a data set, and warns if it has been edited or is only a shard.
pub(crate) fn open_dataset(path: &Path, progress: &dyn Progress) -> Result<Dataset, Error> {
    let dataset = Dataset::open(path)?;
    for caveat in dataset.caveats() {
        progress.warn(&caveat);
    }
    Ok(dataset)
}

/// Opens a data set, or a problem set of any format that a build takes.
pub(crate) fn open_subject(path: &Path, progress: &dyn Progress) -> Result<Subject, Error> {
    let dataset = open_dataset(path, progress)?;
    if dataset.holds_instances()? {
        return Ok(Subject::Instances(Box::new(dataset)));
    }
    let (problems, digest) = bugsmith_mutate::read_problems(&dataset.instances_path())?;
    Ok(Subject::Problems(problems, digest))
}
