//! What a reference costs, from which the limits of other programs follow.

use std::time::Duration;

use bugsmith_jail::Limits;
use bugsmith_records::{Failure, Verdict};

use crate::Outcome;

/// A reference's run, and the limits that follow from it.
#[derive(Debug, Clone, PartialEq)]
pub struct Baseline {
    pub reference: Outcome,
    pub limits: Limits,
    /// Why no run of this reference or its mutants proves anything, if that is so. It is looked for
    /// only with [`Policy::Mutants`](crate::Policy::Mutants).
    pub unrepeatable: Option<String>,
}

impl Baseline {
    /// Stands for a reference that is not run, since none of its mutants will be.
    pub fn unmeasured() -> Self {
        Self {
            reference: Outcome::without_run(Verdict::Pass, Failure::default()),
            limits: Limits::default(),
            unrepeatable: None,
        }
    }
}

/// The next power of two in seconds, so that noise in a measurement seldom moves a limit.
pub(crate) fn round_up(cpu: Duration) -> Duration {
    Duration::from_secs((cpu.as_secs() + 1).next_power_of_two())
}
