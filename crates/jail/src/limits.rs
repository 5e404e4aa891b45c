//! How much time, memory and output one run may use.

use std::time::Duration;

use serde::Serialize;

/// The limits of one run. A contest program gets them anew for each test. Its JSON is part of the
/// cache's keys.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Limits {
    /// CPU time. A program may also sleep for this long, or for two seconds if that is longer.
    pub cpu: Duration,
    /// Loop iterations and calls of the program's own functions, for each call of the candidate.
    /// They are counted only when they are limited.
    ///
    /// A call with a large argument gets more: ten steps for each unit of the argument's size, up
    /// to a million.
    pub steps: Option<u64>,
    /// Bytes of address space beyond the interpreter's own.
    pub memory: u64,
    /// Bytes in standard output, or in any one file.
    pub output: u64,
    /// CPU time, and time asleep, from the start of one call of the candidate to that of the next.
    pub cpu_per_call: Option<Duration>,
}

impl Default for Limits {
    /// Generous limits, for programs whose cost is not known.
    fn default() -> Self {
        Self {
            cpu: Duration::from_secs(3),
            steps: None,
            memory: 2 << 30,
            output: 16 << 20,
            cpu_per_call: None,
        }
    }
}

impl Limits {
    /// The memory for the few problems whose reference needs more than the default.
    pub const LARGE_MEMORY: u64 = 8 << 30;

    /// The CPU time that a reference gets for each call, or for each test of a contest.
    pub const REFERENCE_CPU: Duration = Duration::from_secs(60);

    /// The generous limits of a function's reference. All its calls together get five times the
    /// time of one.
    pub fn of_reference() -> Self {
        Self::default()
            .with_cpu_per_call(Self::REFERENCE_CPU)
            .with_cpu(Self::REFERENCE_CPU * 5)
    }

    /// The same limits, with this much CPU time.
    pub fn with_cpu(self, cpu: Duration) -> Self {
        Self { cpu, ..self }
    }

    pub fn with_cpu_per_call(self, cpu: Duration) -> Self {
        Self {
            cpu_per_call: Some(cpu),
            ..self
        }
    }

    /// The same limits, with so many steps for each call.
    pub fn with_steps(self, steps: u64) -> Self {
        Self {
            steps: Some(steps),
            ..self
        }
    }

    /// The same limits, with so many bytes of memory.
    pub fn with_memory(self, memory: u64) -> Self {
        Self { memory, ..self }
    }
}
