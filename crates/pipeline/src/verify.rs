//! Checks a data set's files, and runs every program again.

use std::path::PathBuf;
use std::time::Duration;

use bugsmith_messages::Progress;
use bugsmith_records::Dataset;
use bugsmith_verify::{Check, Verification};
use strum::VariantArray;

use crate::running::Purpose;
use crate::{Error, RunOptions, environments};

/// The options of [`verify`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// A built folder, or a file of instances.
    pub dataset: PathBuf,
    /// The least CPU time that a buggy function gets. By default, it is 3 s.
    pub timeout: Duration,
    /// Whatever these say, the cache is never used.
    pub run: RunOptions,
}

impl VerifyOptions {
    pub fn new(dataset: impl Into<PathBuf>) -> Self {
        Self {
            dataset: dataset.into(),
            timeout: Duration::from_secs(3),
            run: RunOptions::default(),
        }
    }
}

/// What was checked, and what was found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Verified {
    pub checks: Vec<Check>,
    pub verification: Verification,
}

/// Checks hashes, ids and rows, and proves each row again. What it finds is a result, not an error.
pub fn verify(options: &VerifyOptions, progress: &dyn Progress) -> Result<Verified, Error> {
    let dataset = Dataset::open(&options.dataset)?;
    let mut run = options.run.for_dataset(&options.dataset);
    run.use_cache = false;
    let sandbox = run.sandbox(Purpose::Judging(None), progress)?;

    environments::compare(&options.dataset, &sandbox, progress);
    let ours = sandbox.python().version();
    if let Some(manifest) = dataset.manifest()
        && let Some(theirs) = &manifest.python_version
        && major_and_minor(theirs) != major_and_minor(ours)
    {
        progress.warn(&format!(
            "the data set was built with Python {theirs}, and this is {ours}; see --python"
        ));
    }

    let mut checks = Check::VARIANTS.to_vec();
    if dataset.manifest().is_none() {
        // A bare file has no hashes to be checked against.
        checks.retain(|&check| check != Check::Hash);
    }
    Ok(Verified {
        checks,
        verification: bugsmith_verify::verify(&dataset, &sandbox, options.timeout, progress)?,
    })
}

fn major_and_minor(version: &str) -> Vec<&str> {
    version.split('.').take(2).collect()
}
