//! What a model is tried on.

use std::path::Path;

use bugsmith_files::{Error, FileDigest};
use bugsmith_messages::Progress;
use bugsmith_records::{Dataset, Problem};

use crate::read::read_problems;

/// What a model is tried on.
pub enum Subject {
    /// A data set, each of whose instances has a clean and a buggy prefix.
    Instances(Box<Dataset>),
    /// Plain problems with distinct ids, and the hash of their file. Their prompts are the clean
    /// prefixes.
    Problems(Vec<Problem>, FileDigest),
}

impl Subject {
    /// Opens a data set, or a problem set of any format that a build takes.
    pub fn open(path: &Path, progress: &dyn Progress) -> Result<Self, Error> {
        let dataset = Dataset::open_and_warn(path, progress)?;
        if dataset.holds_instances()? {
            return Ok(Self::Instances(Box::new(dataset)));
        }
        let (problems, digest) = read_problems(&dataset.instances_path())?;
        Ok(Self::Problems(problems, digest))
    }
}
