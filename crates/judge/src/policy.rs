//! The limits that a program gets, given what its problem's reference costs.
//!
//! A reference is measured in one way. A [`Policy`] then says how much room there is beyond that
//! cost, which depends on why the program is run.

use std::time::Duration;

use bugsmith_jail::Limits;
use bugsmith_records::Verdict;

use crate::baseline::{Baseline, round_up};
use crate::repeatable::why_unrepeatable;
use crate::suite::Kind;
use crate::{Error, Job, Outcome, Runner, Suite, mutants, project};

/// The reference of mutants is first tried with this much memory.
pub(crate) const SMALL_MEMORY: u64 = 128 << 20;

const SAMPLE_CPU_FACTOR: u32 = 4;
const CONTEST_SAMPLE_CPU_FACTOR: u32 = 2;

const VERIFY_CPU_FACTOR: u32 = 20;
/// How much slower than its problem's limit an accepted program may be when it is verified.
const VERIFY_ACCEPTED_SLACK: u32 = 10;
/// A buggy program that ends within so many times that limit is not wrong for being slow.
const VERIFY_BUGGY_SLACK: u32 = 2;

/// Why programs are run beside a reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Policy {
    /// A build's mutants, which [`MutantLimits`](crate::MutantLimits) judges. These are the tight
    /// limits of their first run, since endless mutants would otherwise be most of a build's time.
    Mutants,
    /// The same in a project. Its tests that vary have been set aside already.
    ProjectMutants,
    /// A model's samples of a function. They keep the `flat` limits, unless the reference itself
    /// takes seconds or gigabytes.
    Samples { flat: Limits },
    /// A model's samples of a contest program. They keep the `flat` limits, unless the reference
    /// itself comes near them on this machine.
    ContestSamples { flat: Limits },
    /// The buggy function of a row that is verified. It gets at least `least_cpu` and no limit on
    /// steps, so that a mutant which is right but slow passes.
    VerifyFunction { least_cpu: Duration },
    /// The buggy program of a contest row that is verified. It gets twice the `problem`'s own
    /// time, since being far too slow for that is one way to be wrong.
    VerifyContest { problem: Limits },
}

impl Policy {
    pub fn for_mutants(suite: &Suite) -> Self {
        match suite.kind {
            Kind::Pytest(_) => Self::ProjectMutants,
            Kind::Function(_)
            | Kind::Oracle(_)
            | Kind::Checks(_)
            | Kind::Stdio(_)
            | Kind::Compile
            | Kind::Unanswered(_) => Self::Mutants,
        }
    }

    pub(crate) fn for_samples(suite: &Suite, flat: Limits) -> Self {
        match suite.kind {
            Kind::Stdio(_) | Kind::Unanswered(_) => Self::ContestSamples { flat },
            Kind::Function(_)
            | Kind::Oracle(_)
            | Kind::Checks(_)
            | Kind::Pytest(_)
            | Kind::Compile => Self::Samples { flat },
        }
    }

    pub fn for_verifying(suite: &Suite, least_cpu: Duration) -> Self {
        match suite.kind {
            Kind::Stdio(_) | Kind::Unanswered(_) => Self::VerifyContest {
                problem: suite.limits,
            },
            Kind::Function(_)
            | Kind::Oracle(_)
            | Kind::Checks(_)
            | Kind::Pytest(_)
            | Kind::Compile => Self::VerifyFunction { least_cpu },
        }
    }

    /// Runs a `reference` under limits of its own, and with more memory as long as it seems to lack
    /// some.
    pub fn measure(self, runner: &mut Runner, reference: Job<'_>) -> Result<Baseline, Error> {
        let mut job = reference.with_limits(self.first_limits());
        let mut outcome = runner.run(job)?;
        // A toolchain gives every program the same memory.
        while job.suite.language.is_python()
            && let Some(memory) = more_memory(job.limits.memory, outcome.verdict)
        {
            job.limits.memory = memory;
            outcome = runner.run(job)?;
        }

        let mut unrepeatable = None;
        let limits = self.limits_beside(&outcome, job.limits.memory);
        if self == Self::Mutants {
            unrepeatable = why_unrepeatable(runner, job, &outcome)?;
        }
        Ok(Baseline {
            unrepeatable,
            limits,
            reference: outcome,
        })
    }

    /// The limits of the reference's first run.
    fn first_limits(self) -> Limits {
        match self {
            // Steps are counted only where they are limited.
            Self::Mutants | Self::ProjectMutants => Limits::of_reference()
                .with_steps(u64::MAX)
                .with_memory(SMALL_MEMORY),
            Self::Samples { flat } | Self::ContestSamples { flat } => {
                flat.with_cpu(Limits::REFERENCE_CPU)
            }
            Self::VerifyFunction { .. } => Limits::of_reference().with_memory(Limits::LARGE_MEMORY),
            Self::VerifyContest { problem } => problem
                .with_cpu(problem.cpu.saturating_mul(VERIFY_ACCEPTED_SLACK))
                .with_memory(Limits::LARGE_MEMORY),
        }
    }

    /// The limits of the programs beside a `reference` whose last run had this much `memory`.
    pub(crate) fn limits_beside(self, reference: &Outcome, memory: u64) -> Limits {
        let limits = match self {
            Self::Mutants => return mutants::tight_limits(reference, memory),
            Self::ProjectMutants => return project::mutant_limits(reference, memory),
            Self::Samples { flat } => widened(flat, reference.cpu * SAMPLE_CPU_FACTOR),
            Self::ContestSamples { flat } => {
                widened(flat, reference.cpu * CONTEST_SAMPLE_CPU_FACTOR)
            }
            Self::VerifyFunction { least_cpu } => {
                Limits::default().with_cpu(least_cpu.max(reference.cpu * VERIFY_CPU_FACTOR))
            }
            Self::VerifyContest { problem } => {
                let slower = problem.cpu.max(reference.cpu);
                problem.with_cpu(slower.saturating_mul(VERIFY_BUGGY_SLACK))
            }
        };
        limits.with_memory(memory)
    }
}

/// The `flat` limits, with at least this much `cpu`.
fn widened(flat: Limits, cpu: Duration) -> Limits {
    if cpu > flat.cpu {
        flat.with_cpu(round_up(cpu))
    } else {
        flat
    }
}

/// The memory for another try of a reference that got this verdict, if more could help.
pub(crate) fn more_memory(memory: u64, verdict: Verdict) -> Option<u64> {
    let usual = Limits::default().memory;
    // A lack of memory also shows as a thread that cannot start, or a library that cannot load.
    if memory < usual && verdict != Verdict::Pass && verdict != Verdict::Timeout {
        return Some(usual);
    }
    if memory < Limits::LARGE_MEMORY && verdict == Verdict::MemoryLimit {
        return Some(Limits::LARGE_MEMORY);
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use bugsmith_records::Failure;

    fn reference(milliseconds: u64, steps: u64) -> Outcome {
        Outcome {
            steps,
            cpu: Duration::from_millis(milliseconds),
            slowest_call: Duration::from_millis(milliseconds),
            ..Outcome::without_run(Verdict::Pass, Failure::default())
        }
    }

    #[test]
    fn mutants_get_a_multiple_of_the_reference_above_a_floor() {
        let cheap = Policy::Mutants.limits_beside(&reference(1, 7), SMALL_MEMORY);
        assert_eq!(cheap.cpu_per_call, Some(Duration::from_millis(500)));
        assert_eq!(cheap.steps, Some(10_000));
        assert_eq!(cheap.memory, 512 << 20);

        let costly = Policy::Mutants.limits_beside(&reference(500, 2000), 2 << 30);
        assert_eq!(costly.cpu_per_call, Some(Duration::from_secs(32)));
        assert_eq!(costly.steps, Some(20_000));
        assert_eq!(costly.memory, 8 << 30);
    }

    #[test]
    fn samples_keep_the_flat_limits_unless_the_reference_needs_more() {
        let flat = Limits::default();
        let policy = Policy::Samples { flat };
        assert_eq!(policy.limits_beside(&reference(750, 0), flat.memory), flat);

        let wider = policy.limits_beside(&reference(1100, 0), Limits::LARGE_MEMORY);
        assert_eq!(wider.cpu, Duration::from_secs(8));
        assert_eq!(wider.memory, Limits::LARGE_MEMORY);
    }

    #[test]
    fn a_verified_buggy_program_gets_the_clean_ones_memory_and_more_time() {
        let slow = reference(1000, 0);
        let least_cpu = Duration::from_secs(3);
        let function = Policy::VerifyFunction { least_cpu };
        let limits = function.limits_beside(&slow, Limits::LARGE_MEMORY);
        assert_eq!(limits.cpu, Duration::from_secs(20));
        assert_eq!(limits.memory, Limits::LARGE_MEMORY);

        let problem = Limits::default().with_cpu(Duration::from_secs(2));
        let contest = Policy::VerifyContest { problem };
        let limits = contest.limits_beside(&slow, Limits::LARGE_MEMORY);
        assert_eq!(limits.cpu, Duration::from_secs(4));
        assert_eq!(limits.memory, Limits::LARGE_MEMORY);
    }

    #[test]
    fn only_the_smallest_memory_is_blamed_for_any_failure() {
        assert_eq!(more_memory(SMALL_MEMORY, Verdict::Error), Some(2 << 30));
        assert_eq!(more_memory(SMALL_MEMORY, Verdict::Timeout), None);
        assert_eq!(more_memory(2 << 30, Verdict::Error), None);
        assert_eq!(more_memory(2 << 30, Verdict::MemoryLimit), Some(8 << 30));
        assert_eq!(more_memory(8 << 30, Verdict::MemoryLimit), None);
    }
}
