//! How much of a group its score rests on.

use std::collections::HashSet;
use std::fmt;

use bugsmith_messages::{counted, thousands};
use serde::Serialize;

use crate::shortfalls::Shortfalls;
use crate::tally::Tally;

/// The counts that stand beside a score.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Coverage {
    /// The samples that pass@k is over.
    pub samples: usize,
    /// The problems that are left out, since their reference fails its own tests.
    pub unscorable: usize,
    /// Those of the samples of all other problems.
    #[serde(flatten)]
    pub shortfalls: Shortfalls,
}

impl Coverage {
    pub fn of(tallies: &[Tally]) -> Self {
        let mut coverage = Self::default();
        let mut unscorable = HashSet::new();
        for tally in tallies {
            if tally.failing_reference.is_some() {
                unscorable.insert(&tally.task_id);
            } else {
                coverage.samples += tally.samples();
                coverage.shortfalls.add(&tally.shortfalls);
            }
        }
        coverage.unscorable = unscorable.len();
        coverage
    }
}

/// Indented lines, of which there are none if every sample is a whole answer.
impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shortfalls = &self.shortfalls;
        let mut left_out = Vec::new();
        if shortfalls.unanswered > 0 {
            left_out.push(counted(
                shortfalls.unanswered,
                "unanswered sample",
                "unanswered samples",
            ));
        }
        if self.unscorable > 0 {
            left_out.push(counted(
                self.unscorable,
                "unscorable problem",
                "unscorable problems",
            ));
        }
        if !left_out.is_empty() {
            writeln!(f, "  left out: {}", left_out.join(", "))?;
        }

        let mut included = Vec::new();
        for (count, what) in [
            (shortfalls.cut_off, "cut off"),
            (shortfalls.refused, "refused"),
            (shortfalls.prefix_not_kept, "did not keep the prefix"),
        ] {
            if count > 0 {
                included.push(format!("{} {what}", thousands(count)));
            }
        }
        if !included.is_empty() {
            writeln!(f, "  among the samples: {}", included.join(", "))?;
        }
        if !shortfalls.not_applied.is_empty() {
            writeln!(
                f,
                "  settings not applied: {}",
                shortfalls.settings_not_applied()
            )?;
        }
        Ok(())
    }
}
