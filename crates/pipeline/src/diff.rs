//! Compares two data sets.

use std::path::PathBuf;

use bugsmith_messages::Progress;
use bugsmith_records::Dataset;
use bugsmith_verify::Difference;

use crate::Error;

/// The options of [`diff`]. Each side is a built folder or a file of instances.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct DiffOptions {
    pub before: PathBuf,
    pub after: PathBuf,
}

impl DiffOptions {
    pub fn new(before: impl Into<PathBuf>, after: impl Into<PathBuf>) -> Self {
        Self {
            before: before.into(),
            after: after.into(),
        }
    }
}

/// Tells what was added, removed and changed.
pub fn diff(options: &DiffOptions, progress: &dyn Progress) -> Result<Difference, Error> {
    let before = Dataset::open(&options.before)?;
    let after = Dataset::open(&options.after)?;
    let difference = bugsmith_verify::diff(&before, &after)?;
    if difference.tests_are_not_compared {
        progress.warn(
            "the contest problems' tests are not compared, since a bare file does not hold them",
        );
    }
    Ok(difference)
}
