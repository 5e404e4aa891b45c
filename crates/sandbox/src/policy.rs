//! The limits that a program gets, given what its problem's reference costs.
//!
//! A reference is measured in one way. A [`Policy`] then says how much room there is beyond that
//! cost, which depends on why the program is run.

use std::time::Duration;

use bugsmith_records::Verdict;

use crate::{Error, Job, Limits, Outcome, Runner, Tests};

/// The CPU time that a function's reference gets.
const REFERENCE_CPU: Duration = Duration::from_secs(60);
/// The reference of mutants is first tried with this much memory.
const SMALL_MEMORY: u64 = 128 << 20;

/// No passing mutant of HumanEval or MBPP takes over 3.2 times its reference's CPU time.
const MUTANT_CPU_FACTOR: u32 = 10;
const MUTANT_MIN_CPU: Duration = Duration::from_secs(2);
/// No such mutant takes over 5.5 times its reference's steps in all. But steps are limited for each
/// call, and one call can be further off than the sum.
const MUTANT_STEP_FACTOR: u64 = 20;
/// Ten times as many would make the HumanEval build over twice as slow.
const MUTANT_MIN_STEPS: u64 = 10_000;
/// This applies where the reference fits in [`SMALL_MEMORY`]. A mutant that doubles a list without
/// end then reaches its memory limit long before its CPU limit, on any machine.
const MUTANT_MEMORY_FACTOR: u64 = 4;

const SAMPLE_CPU_FACTOR: u32 = 4;

const VERIFY_CPU_FACTOR: u32 = 20;
/// How much slower than its problem's limit an accepted program may be when it is verified.
const VERIFY_CONTEST_SLACK: u32 = 3;

/// Why programs are run beside a reference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Policy {
    /// A build's mutants. Their limits are tight, since endless mutants would otherwise be most of
    /// its time. Counted steps decide nearly every time-out, and CPU time stops the slow steps.
    Mutants,
    /// A model's samples of a function. They keep the `flat` limits, unless the reference itself
    /// takes seconds or gigabytes.
    Samples { flat: Limits },
    /// The buggy function of a row that is verified. It gets at least `least_cpu` and no limit on
    /// steps, so that a mutant which is right but slow passes.
    VerifyFunction { least_cpu: Duration },
    /// The buggy program of a contest row that is verified. It gets the `problem`'s own limits,
    /// since being too slow for them is one way to be wrong.
    VerifyContest { problem: Limits },
}

/// A reference's run, and the limits that follow from it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Baseline {
    pub reference: Outcome,
    pub limits: Limits,
}

impl Policy {
    /// Runs the `reference`, with more memory as long as it seems to lack some.
    pub fn measure(
        self,
        runner: &mut Runner,
        reference: &str,
        tests: &Tests,
    ) -> Result<Baseline, Error> {
        let mut job = Job {
            program: reference,
            tests,
            limits: self.reference_limits(),
        };
        let mut outcome = runner.run(job)?;
        while let Some(memory) = more_memory(job.limits.memory, outcome.verdict) {
            job.limits.memory = memory;
            outcome = runner.run(job)?;
        }
        Ok(Baseline {
            limits: self.limits_beside(&outcome, job.limits.memory),
            reference: outcome,
        })
    }

    /// The limits of the reference's first run.
    fn reference_limits(self) -> Limits {
        let generous = Limits::default().with_cpu(REFERENCE_CPU);
        match self {
            // Steps are counted only where they are limited.
            Self::Mutants => generous.with_steps(u64::MAX).with_memory(SMALL_MEMORY),
            Self::Samples { flat } => flat.with_cpu(REFERENCE_CPU),
            Self::VerifyFunction { .. } => generous.with_memory(Limits::LARGE_MEMORY),
            Self::VerifyContest { problem } => problem
                .with_cpu(problem.cpu * VERIFY_CONTEST_SLACK)
                .with_memory(Limits::LARGE_MEMORY),
        }
    }

    /// The limits of the programs beside a `reference` whose last run had this much `memory`.
    fn limits_beside(self, reference: &Outcome, memory: u64) -> Limits {
        match self {
            Self::Mutants => mutant_limits(reference, memory),
            Self::Samples { flat } => {
                let mut limits = flat.with_memory(memory);
                let cpu = reference.cpu * SAMPLE_CPU_FACTOR;
                if cpu > flat.cpu {
                    limits.cpu = round_up(cpu);
                }
                limits
            }
            Self::VerifyFunction { least_cpu } => {
                Limits::default().with_cpu(least_cpu.max(reference.cpu * VERIFY_CPU_FACTOR))
            }
            Self::VerifyContest { problem } => problem,
        }
    }
}

/// The memory for another try of a reference that got this verdict, if more could help.
fn more_memory(memory: u64, verdict: Verdict) -> Option<u64> {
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

fn mutant_limits(reference: &Outcome, memory: u64) -> Limits {
    let cpu = round_up(reference.cpu * MUTANT_CPU_FACTOR);
    let steps = reference.steps.saturating_mul(MUTANT_STEP_FACTOR);
    let mut limits = Limits::default()
        .with_cpu(cpu.max(MUTANT_MIN_CPU))
        .with_steps(steps.max(MUTANT_MIN_STEPS))
        .with_memory(memory);
    if memory == SMALL_MEMORY {
        limits.memory *= MUTANT_MEMORY_FACTOR;
    }
    limits
}

/// The next power of two in seconds, so that noise in a measurement seldom moves a limit.
fn round_up(cpu: Duration) -> Duration {
    Duration::from_secs((cpu.as_secs() + 1).next_power_of_two())
}

#[cfg(test)]
mod tests {
    use bugsmith_records::Failure;

    use super::*;

    fn reference(milliseconds: u64, steps: u64) -> Outcome {
        Outcome {
            verdict: Verdict::Pass,
            failure: Failure::default(),
            steps,
            cpu: Duration::from_millis(milliseconds),
        }
    }

    #[test]
    fn mutants_get_a_multiple_of_the_reference_above_a_floor() {
        let cheap = Policy::Mutants.limits_beside(&reference(1, 7), SMALL_MEMORY);
        assert_eq!(cheap.cpu, Duration::from_secs(2));
        assert_eq!(cheap.steps, Some(10_000));
        assert_eq!(cheap.memory, 512 << 20);

        let costly = Policy::Mutants.limits_beside(&reference(500, 1000), 2 << 30);
        assert_eq!(costly.cpu, Duration::from_secs(8));
        assert_eq!(costly.steps, Some(20_000));
        assert_eq!(costly.memory, 2 << 30);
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
    fn a_slow_clean_program_earns_time_for_a_function_but_not_in_a_contest() {
        let slow = reference(1000, 0);
        let least_cpu = Duration::from_secs(3);
        let function = Policy::VerifyFunction { least_cpu };
        let limits = function.limits_beside(&slow, Limits::LARGE_MEMORY);
        assert_eq!(limits.cpu, Duration::from_secs(20));

        let problem = Limits::default().with_cpu(Duration::from_secs(2));
        let contest = Policy::VerifyContest { problem };
        assert_eq!(contest.limits_beside(&slow, Limits::LARGE_MEMORY), problem);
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
