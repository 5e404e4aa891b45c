//! How a program's run ended, as seen from outside it.

use std::process::ExitStatus;
use std::time::Duration;

/// How a child ended.
#[derive(Debug)]
pub struct Exit {
    pub status: ExitStatus,
    pub cpu: Duration,
    /// The CPU time and the sleep of the slowest call of the candidate, to the nearest tick.
    pub slowest_call: Duration,
    pub slept: Duration,
    /// The number of the last call that began. It is zero if none did, or if calls do not matter.
    pub last_call: u64,
    /// Whether it ran out of time, or was sure to.
    pub timed_out: bool,
    /// Whether it was seen to be stopped by a signal.
    pub was_stopped: bool,
    pub output_is_full: bool,
    /// The child's own account, if it lived to give one.
    pub report: Option<String>,
    /// What a contest program printed, or the recording or the marks that were asked for.
    pub output: Vec<u8>,
}
