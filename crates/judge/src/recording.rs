//! Expected values, which a reference computes once for all the samples of its problem.

use std::sync::Arc;

use bugsmith_jail::Limits;
use bugsmith_python::Stage;
use tracing::debug_span;

use crate::policy::more_memory;
use crate::shared::Recording;
use crate::{Error, Job, Runner, Suite};

/// A recording holds its inputs, so it may be larger than what a program may write.
const MAX_RECORDING_BYTES: u64 = 256 << 20;

/// The recording of one `part` of the `suite`, which is made if there is none yet.
pub(crate) fn of(runner: &mut Runner, suite: &Suite, part: u64) -> Result<Arc<Recording>, Error> {
    let shared = Arc::clone(&runner.shared);
    let key = (suite.key.clone(), part);
    shared
        .recordings
        .get_or_make(key, || record(runner, suite, part))
}

fn record(runner: &mut Runner, suite: &Suite, part: u64) -> Result<Arc<Recording>, Error> {
    let _span = debug_span!("expected_values").entered();
    // The tests hold their own copy of the reference.
    let mut job = Job::new("", suite).at_stage(Stage::Record { part });
    job.limits = Limits::of_reference();
    job.limits.output = MAX_RECORDING_BYTES;

    let mut run = runner.run_or_recall(job)?;
    while let Some(memory) = more_memory(job.limits.memory, run.outcome.verdict) {
        job.limits.memory = memory;
        run = runner.run_or_recall(job)?;
    }
    Ok(Arc::new(Recording {
        reference: run.outcome,
        memory: job.limits.memory,
        values: run.recording,
    }))
}
