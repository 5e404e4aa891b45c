//! Compares two data sets.

use std::path::Path;

use bugsmith_records::{Dataset, Progress};
use bugsmith_review::Difference;

use crate::Error;

/// Tells what was added, removed and changed. Each side is a built folder or a file of instances.
pub fn diff(before: &Path, after: &Path, progress: &dyn Progress) -> Result<Difference, Error> {
    let before = Dataset::open(before)?;
    let after = Dataset::open(after)?;
    let difference = bugsmith_review::diff(&before, &after)?;
    if difference.tests_are_not_compared {
        progress.warn(
            "the contest problems' tests are not compared, since a bare file does not hold them",
        );
    }
    Ok(difference)
}
