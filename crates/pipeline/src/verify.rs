//! Checks a data set's files, and runs every program again.

use std::path::PathBuf;
use std::time::Duration;

use bugsmith_files::Scratch;
use bugsmith_messages::Progress;
use bugsmith_publish::HubFolder;
use bugsmith_records::{Dataset, Manifest};
use bugsmith_verify::{Check, Verification};

use crate::running::Purpose;
use crate::{Error, RunOptions, Task, environments};

/// The options of [`verify`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct VerifyOptions {
    /// A built folder, a folder for the Hub, or a file of instances.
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
    pub task: Task,
    pub checks: Vec<Check>,
    pub verification: Verification,
}

/// Checks hashes, ids and rows, and proves each row again. What it finds is a result, not an error.
pub fn verify(options: &VerifyOptions, progress: &dyn Progress) -> Result<Verified, Error> {
    if options.dataset.is_dir()
        && let Some(hub) = HubFolder::of(&Manifest::read(&options.dataset)?, &options.dataset)?
    {
        return verify_export(&hub, options, progress);
    }
    let dataset = Dataset::open(&options.dataset)?;
    prove(&dataset, dataset.manifest(), options, progress)
}

/// Proves the very rows and tests that are published.
fn verify_export(
    hub: &HubFolder,
    options: &VerifyOptions,
    progress: &dyn Progress,
) -> Result<Verified, Error> {
    let mut damage = Verification::default();
    for detail in hub.manifest.damage(&options.dataset) {
        damage.add_file_finding(Check::Hash, detail);
    }

    let scratch = Scratch::new().map_err(Error::machine)?;
    let mut verification = match hub.unpack(&options.dataset, &scratch.path().join("rows")) {
        Ok(rows) => {
            let built = hub.parts.values().next();
            prove(&Dataset::open(&rows)?, built, options, progress)?.verification
        }
        // A damaged file is this command's finding, and not its failure.
        Err(cause) if !damage.findings.is_empty() => {
            progress.warn(&format!("the rows were not checked: {cause}"));
            Verification::default()
        }
        Err(cause) => return Err(cause.into()),
    };
    verification.findings.splice(..0, damage.findings);
    let task = hub
        .parts
        .values()
        .find_map(|part| part.task)
        .unwrap_or_default();
    Ok(Verified {
        task,
        checks: Check::all_for(task),
        verification,
    })
}

/// `built` is the manifest that tells how the rows were made, if any does.
fn prove(
    dataset: &Dataset,
    built: Option<&Manifest>,
    options: &VerifyOptions,
    progress: &dyn Progress,
) -> Result<Verified, Error> {
    let mut run = options.run.for_dataset(&options.dataset);
    run.use_cache = false;
    let sandbox = run.sandbox(Purpose::Judging(None), progress)?;

    environments::compare(&options.dataset, &sandbox, progress);
    let ours = sandbox.python().version();
    if let Some(manifest) = built
        && let Some(theirs) = &manifest.python_version
        && major_and_minor(theirs) != major_and_minor(ours)
    {
        progress.warn(&format!(
            "the data set was built with Python {theirs}, and this is {ours}; see --python"
        ));
    }

    if let Some(language) = built.and_then(|manifest| manifest.language) {
        sandbox.require(language)?;
        let theirs = built.and_then(|manifest| manifest.toolchains.get(&language));
        if let (Some(theirs), Some(ours)) = (theirs, sandbox.toolchains().get(&language))
            && theirs.version.split('.').next() != ours.version.split('.').next()
        {
            progress.warn(&format!(
                "the data set was built with {} {}, and this is {}",
                theirs.name, theirs.version, ours.version
            ));
        }
    }

    let task = dataset.task()?;
    let mut checks = Check::all_for(task);
    if dataset.manifest().is_none() {
        // A bare file has no hashes to be checked against.
        checks.retain(|&check| check != Check::Hash);
        // Nor can its bugs be mended one by one, unless it lists them.
        if dataset
            .rows()?
            .next()
            .and_then(Result::ok)
            .is_none_or(|row| row.bugs.is_empty())
        {
            checks.retain(|&check| check != Check::PartlyMended);
        }
    }
    Ok(Verified {
        task,
        checks,
        verification: bugsmith_verify::verify(dataset, &sandbox, options.timeout, progress)?,
    })
}

fn major_and_minor(version: &str) -> Vec<&str> {
    version.split('.').take(2).collect()
}
