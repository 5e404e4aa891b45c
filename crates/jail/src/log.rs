//! The debug events that tell which command was run, under which limits, and how it ended.

use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};

use tracing::{Span, debug, debug_span, field};

/// The events of one confined command. They share a span that names the command and its limits.
pub(crate) struct CommandLog {
    span: Span,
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
            span,
            start: Instant::now(),
        }
    }

    /// Logs a request that was sent at `start`, and what came of it.
    pub(crate) fn asked(&self, request: &str, limit: Duration, result: &str, start: Instant) {
        debug!(
            parent: &self.span,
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
            parent: &self.span,
            status = ?status.to_string(),
            wall = %readable_time(self.start.elapsed()),
            "ended"
        );
    }
}

/// Such as `1.5ms` or `2.0s`.
pub fn readable_time(time: Duration) -> String {
    let seconds = time.as_secs_f64();
    if seconds < 1.0 {
        format!("{:.1}ms", seconds * 1000.0)
    } else {
        format!("{seconds:.1}s")
    }
}

/// Such as `512MiB` or `2GiB`.
pub fn readable_size(bytes: u64) -> String {
    const MIB: u64 = 1 << 20;
    const GIB: u64 = 1 << 30;

    if bytes.is_multiple_of(GIB) {
        format!("{}GiB", bytes / GIB)
    } else {
        format!("{}MiB", bytes.div_ceil(MIB))
    }
}
