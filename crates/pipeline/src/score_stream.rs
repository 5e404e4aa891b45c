//! Judges samples as they come, for a caller that waits for each verdict.

use std::io::{Read, Write};
use std::path::PathBuf;

use bugsmith_messages::Progress;
use bugsmith_problems::Subject;
use bugsmith_score::{Settings, Targets, judge_stream};

use crate::running::{self, Purpose};
use crate::{Error, RunOptions, environments};

/// The options of [`score_stream`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct StreamOptions {
    /// A built folder, a file of instances, or a file of plain problems.
    pub dataset: PathBuf,
    /// The time limit, whether tests are counted, and the mode of samples that name none.
    pub settings: Settings,
    pub run: RunOptions,
}

impl StreamOptions {
    pub fn new(dataset: impl Into<PathBuf>) -> Self {
        Self {
            dataset: dataset.into(),
            settings: Settings::default(),
            run: RunOptions::default(),
        }
    }
}

/// Reads a sample a line from `input`, and answers each with a line of `output`: its result, or
/// what is wrong with it. The interpreters stay warm until the input ends.
pub fn score_stream(
    options: &StreamOptions,
    input: impl Read + Send + 'static,
    mut output: impl Write,
    progress: &dyn Progress,
) -> Result<(), Error> {
    if options.settings.shard.is_some() {
        return Err(Error::input(
            "a stream answers every line, and so has no shards",
        ));
    }
    let (sandbox, targets) = options.run.for_dataset(&options.dataset).sandbox_while(
        Purpose::Judging(None),
        progress,
        || Ok(Targets::read(Subject::open(&options.dataset, progress)?)?),
    )?;
    targets.check(&options.settings)?;
    running::require(&sandbox, &targets.languages())?;
    environments::compare(&options.dataset, &sandbox, progress);
    judge_stream(
        Box::new(input),
        &mut output,
        &targets,
        &options.settings,
        &sandbox,
    )?;
    Ok(())
}
