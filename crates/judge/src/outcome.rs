//! What came of a job.

use std::time::Duration;

use bugsmith_python::exceptions;
use bugsmith_records::{Failure, Verdict};
use serde::{Deserialize, Serialize};

/// What came of a [`Job`](crate::Job).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    /// It is empty for a pass.
    pub failure: Failure,
    /// The most steps that one call of the candidate took. It is zero unless steps were limited.
    pub steps: u64,
    /// CPU time, which for a contest program is that of its slowest test, and for any other has
    /// its time asleep too. It varies between runs, so it stays out of data sets.
    pub cpu: Duration,
    /// The CPU time and the sleep of the slowest call of the candidate. It is zero for calls of a few
    /// milliseconds, and unless that time was limited.
    pub(crate) slowest_call: Duration,
    pub(crate) slept: Duration,
    /// Why a failure proves nothing, if it does not. Python's have none.
    pub doubt: Option<Doubt>,
    /// What a toolchain could not find.
    pub(crate) missing_library: Option<String>,
}

/// Why a failure need not come again.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doubt {
    /// It ran out of time and not of steps.
    OnlyTheClock,
    /// It passes in one build, and fails in the other.
    UndefinedBehaviour,
}

impl Outcome {
    /// The outcome of a program that was judged without being run.
    pub(crate) fn without_run(verdict: Verdict, failure: Failure) -> Self {
        Self {
            verdict,
            failure,
            steps: 0,
            cpu: Duration::ZERO,
            slowest_call: Duration::ZERO,
            slept: Duration::ZERO,
            doubt: None,
            missing_library: None,
        }
    }

    /// The module or the library that the program could not import, if that is how it failed.
    pub fn missing_module(&self) -> Option<&str> {
        let in_python = || exceptions::missing_module(self.failure.message.as_deref()?);
        self.missing_library.as_deref().or_else(in_python)
    }

    /// Whether more time or memory could have helped.
    pub(crate) fn has_reached_limit(&self) -> bool {
        matches!(self.verdict, Verdict::Timeout | Verdict::MemoryLimit)
    }

    /// Whether the program passed every test.
    pub fn passed(&self) -> bool {
        self.verdict == Verdict::Pass
    }
}

/// An outcome, with the expected values, the marks or the replies if the job was to record them.
pub(crate) struct Executed {
    pub(crate) outcome: Outcome,
    pub(crate) recording: Vec<u8>,
}

impl From<Outcome> for Executed {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            recording: Vec::new(),
        }
    }
}
