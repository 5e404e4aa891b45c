//! The debug events that tell what was run, under which limits, and how it ended.
//!
//! Every field is computed inside its macro, so that it costs nothing when nobody listens.

use std::panic::AssertUnwindSafe;
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use bugsmith_files::sha256;
use tracing::{Span, debug, debug_span, field};

use crate::job::{Job, Outcome};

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

/// The events of one confined command. They share a span that names the command and its limits.
pub(crate) struct CommandLog {
    /// A `Span` alone would take `UnwindSafe` from the public `Process`, which holds this.
    span: AssertUnwindSafe<Span>,
    start: Instant,
}

impl CommandLog {
    /// The command's environment is left out, since it may hold secrets.
    pub(crate) fn new(command: &Command, memory: u64, cpu: Option<Duration>) -> Self {
        let span = debug_span!(
            "command",
            program = ?command.get_program(),
            arguments = ?command.get_args().collect::<Vec<_>>(),
            max_memory = %readable_size(memory),
            max_cpu = cpu.map(field::debug),
            max_wall = field::Empty,
        );
        Self {
            span: AssertUnwindSafe(span),
            start: Instant::now(),
        }
    }

    /// Logs a request that was sent at `start`, and what came of it.
    pub(crate) fn asked(&self, request: &str, limit: Duration, result: &str, start: Instant) {
        debug!(
            parent: &*self.span,
            ?request,
            max_cpu = ?limit,
            %result,
            wall = %readable_time(start.elapsed()),
            "asked"
        );
    }

    /// Adds the limit on the wall clock, which is not known until somebody waits for the command.
    pub(crate) fn set_wall_limit(&self, limit: Duration) {
        self.span.record("max_wall", field::debug(limit));
    }

    pub(crate) fn ended(&self, status: ExitStatus) {
        debug!(
            parent: &*self.span,
            status = ?status.to_string(),
            wall = %readable_time(self.start.elapsed()),
            "ended"
        );
    }
}

/// Such as `1.5ms` or `2.0s`.
fn readable_time(time: Duration) -> String {
    let seconds = time.as_secs_f64();
    if seconds < 1.0 {
        format!("{:.1}ms", seconds * 1000.0)
    } else {
        format!("{seconds:.1}s")
    }
}

/// Such as `512MiB` or `2GiB`.
fn readable_size(bytes: u64) -> String {
    const MIB: u64 = 1 << 20;
    const GIB: u64 = 1 << 30;

    if bytes.is_multiple_of(GIB) {
        format!("{}GiB", bytes / GIB)
    } else {
        format!("{}MiB", bytes.div_ceil(MIB))
    }
}
