//! The debug events that tell what was run, under which limits, and how it ended.
//!
//! Every field is computed inside its macro, so that it costs nothing when nobody listens.

use std::time::Instant;

use bugsmith_files::sha256;
use bugsmith_jail::{readable_size, readable_time};
use tracing::{debug, field};

use crate::job::Job;
use crate::outcome::Outcome;

/// So many digits of a program's SHA-256 are enough to tell it from the others in a log.
const HASH_DIGITS: usize = 8;

/// Where an outcome came from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Run,
    Cache,
}

/// Logs a job that began at `start`. The caller's spans say which program it is.
pub(crate) fn run(job: Job<'_>, outcome: &Outcome, origin: Origin, start: Instant) {
    debug!(
        program = %&sha256(job.program.as_bytes())[..HASH_DIGITS],
        max_cpu = ?job.limits.cpu,
        max_call_cpu = job.limits.cpu_per_call.map(field::debug),
        // The largest limit only switches counting on.
        max_steps = job.limits.steps.filter(|&steps| steps != u64::MAX),
        max_memory = %readable_size(job.limits.memory),
        verdict = %outcome.verdict,
        steps = job.limits.steps.map(|_| outcome.steps),
        cpu = %readable_time(outcome.cpu),
        wall = %readable_time(start.elapsed()),
        cached = origin == Origin::Cache,
        "ran"
    );
}

/// Logs a run of a project's unchanged tests.
pub(crate) fn pytest(ending: &Outcome, origin: Origin, start: Instant) {
    debug!(
        ending = %ending.verdict,
        cpu = %readable_time(ending.cpu),
        wall = %readable_time(start.elapsed()),
        cached = origin == Origin::Cache,
        "ran pytest"
    );
}
