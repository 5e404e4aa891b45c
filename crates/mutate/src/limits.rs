//! A mutant's limits, relative to what its reference cost. Endless mutants would otherwise be most of a build's time.

use std::time::Duration;

use bugsmith_records::Verdict;
use bugsmith_sandbox::{Error, Job, Limits, Outcome, Runner, Tests};
use bugsmith_syntax::Family;

/// No passing mutant of HumanEval or MBPP takes over 5.5 times its reference's steps, or 3.2 times its CPU time.
const FACTOR: u32 = 10;
/// Steps are limited for each call, and one call can be further off than the sum.
const STEP_FACTOR: u64 = 20;
/// Ten times as many make the HumanEval build over twice as slow.
const MIN_STEPS: u64 = 10_000;
const MIN_CPU_SECONDS: u64 = 2;
const REFERENCE_CPU: Duration = Duration::from_secs(60);
/// A reference that fits in this gives its mutants four times as much. One that doubles a list without end then
/// reaches that limit long before its CPU limit, on any machine.
const SMALL_MEMORY: u64 = 128 << 20;

/// A removed `break` or shortcut can leave a program right but far slower, as a flip seldom does.
pub(crate) fn for_family(limits: Limits, family: Family) -> Limits {
    match limits.steps {
        Some(steps) if family != Family::Flip => limits.with_steps(steps.saturating_mul(100)),
        _ => limits,
    }
}

/// Runs a reference, and returns its outcome with the limits for its mutants.
pub(crate) fn measure(
    runner: &mut Runner,
    program: &str,
    tests: &Tests,
) -> Result<(Outcome, Limits), Error> {
    let generous = Limits::default()
        .with_cpu(REFERENCE_CPU)
        .with_steps(u64::MAX);
    let mut outcome = runner.run(Job {
        program,
        tests,
        limits: generous.with_memory(SMALL_MEMORY),
    })?;
    let mut limits = generous.with_memory(4 * SMALL_MEMORY);
    // Want of memory has many faces: a thread that cannot start, a library that cannot load.
    if !outcome.passed() && outcome.verdict != Verdict::Timeout {
        outcome = runner.run(Job {
            program,
            tests,
            limits: generous,
        })?;
        limits = generous;
    }
    if outcome.verdict == Verdict::MemoryLimit {
        limits = generous.with_memory(Limits::LARGE_MEMORY);
        outcome = runner.run(Job {
            program,
            tests,
            limits,
        })?;
    }
    // Steps decide nearly every time-out. CPU time is the backstop for slow steps, rounded so that noise seldom moves it.
    let seconds = ((outcome.cpu * FACTOR).as_secs() + 1)
        .next_power_of_two()
        .max(MIN_CPU_SECONDS);
    let steps = outcome.steps.saturating_mul(STEP_FACTOR).max(MIN_STEPS);
    Ok((
        outcome,
        limits
            .with_cpu(Duration::from_secs(seconds))
            .with_steps(steps),
    ))
}
