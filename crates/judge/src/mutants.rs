//! Judges a mutant beside its reference, quickly, and without taking a slow one for a wrong one.
//!
//! Nearly every mutant ends within tight limits. One that does not is either endless, which is
//! common, or only slow. So it is run again with generous limits, and that run decides. It
//! ends as soon as a loop is proved endless.

use std::time::Duration;

use bugsmith_jail::Limits;
use bugsmith_python::Looks;

use bugsmith_records::Verdict;
use tracing::debug_span;

use crate::baseline::round_up;
use crate::{Baseline, Error, Job, Outcome, Runner};

/// No passing mutant of HumanEval or MBPP takes over 5.5 times its reference's steps.
const TIGHT_STEP_FACTOR: u64 = 10;
const TIGHT_MIN_STEPS: u64 = 10_000;
/// This is far above the factor for steps, so that time decides only where steps are slow.
const TIGHT_CALL_CPU_FACTOR: u32 = 40;
const TIGHT_MIN_CALL_CPU: Duration = Duration::from_millis(500);
/// A mutant that doubles a list without end reaches this long before its limit on time.
const TIGHT_MEMORY_FACTOR: u64 = 4;

const GENEROUS_STEP_FACTOR: u64 = 50;
/// Even the cheapest steps then take about the 3 s that human-eval allows.
const GENEROUS_MIN_STEPS: u64 = 50_000_000;
const GENEROUS_CALL_CPU_FACTOR: u32 = 100;
/// That is 600 ns for each step, which is several times what a step usually takes.
const GENEROUS_MIN_CALL_CPU: Duration = Duration::from_secs(30);

/// All calls together get so many times the reference's time.
const TOTAL_CPU_FACTOR: u32 = 100;
const MIN_TOTAL_CPU: Duration = Duration::from_secs(60);

/// In the other languages, both runs get what a sample gets, or so many times the reference's time.
const COMPILED_CPU_FACTOR: u32 = 10;

/// The limits of the mutants of one reference.
#[derive(Debug, Clone, Copy, Default)]
pub struct MutantLimits {
    tight: Limits,
    generous: Limits,
    compiled_cpu: Duration,
}

impl MutantLimits {
    /// The `baseline` must have been measured with
    /// [`Policy::for_mutants`](crate::Policy::for_mutants).
    pub fn beside(baseline: &Baseline) -> Self {
        Self {
            tight: baseline.limits,
            generous: generous_limits(&baseline.reference, baseline.limits),
            compiled_cpu: at_least(
                Limits::default().cpu,
                baseline.reference.cpu * COMPILED_CPU_FACTOR,
            ),
        }
    }

    /// Runs a mutant as often as it takes to be sure of its outcome.
    pub fn judge(self, runner: &mut Runner, mutant: Job<'_>) -> Result<Outcome, Error> {
        let mut job = mutant.with_limits(self.tight);
        job.mode.is_first_try = true;
        if !job.suite.language.is_python() {
            return self.judge_compiled(runner, job);
        }
        let tight = runner.run(job)?;
        // A project's mutant counts only if a test shows its bug, so its end is not waited for.
        if !tight.has_reached_limit() || job.suite.needs_failing_test() {
            return Ok(tight);
        }

        job.limits = self.generous;
        job.mode.is_first_try = false;
        job.mode.looks = Looks::BySteps;
        debug_span!("generous").in_scope(|| runner.run(job))
    }

    /// No loop is proved endless there. So only the first run's steps can make a time-out, and the
    /// second run only looks whether the mutant ends after all.
    fn judge_compiled(self, runner: &mut Runner, mut job: Job<'_>) -> Result<Outcome, Error> {
        job.limits.cpu = self.compiled_cpu;
        let tight = runner.run(job)?;
        if tight.verdict != Verdict::Timeout || tight.doubt.is_some() {
            return Ok(tight);
        }

        job.limits = self.generous.with_cpu(self.compiled_cpu);
        job.mode.is_first_try = false;
        job.mode.is_second_try = true;
        let generous = debug_span!("generous").in_scope(|| runner.run(job))?;
        // The machine decides which limit comes first.
        if generous.has_reached_limit() || generous.verdict == Verdict::OutputLimit {
            return Ok(tight);
        }
        Ok(generous)
    }
}

/// The limits of a mutant's first run, beside a `reference` whose last run had this much `memory`.
pub(crate) fn tight_limits(reference: &Outcome, memory: u64) -> Limits {
    let steps = reference.steps.saturating_mul(TIGHT_STEP_FACTOR);
    let call_cpu = reference.slowest_call * TIGHT_CALL_CPU_FACTOR;
    Limits::default()
        .with_steps(steps.max(TIGHT_MIN_STEPS))
        .with_cpu_per_call(at_least(TIGHT_MIN_CALL_CPU, call_cpu))
        .with_cpu(at_least(MIN_TOTAL_CPU, reference.cpu * TOTAL_CPU_FACTOR))
        .with_memory(Limits::LARGE_MEMORY.min(memory * TIGHT_MEMORY_FACTOR))
}

fn generous_limits(reference: &Outcome, tight: Limits) -> Limits {
    let steps = reference.steps.saturating_mul(GENEROUS_STEP_FACTOR);
    let call_cpu = reference.slowest_call * GENEROUS_CALL_CPU_FACTOR;
    tight
        .with_steps(steps.max(GENEROUS_MIN_STEPS))
        .with_cpu_per_call(at_least(GENEROUS_MIN_CALL_CPU, call_cpu))
        .with_memory(tight.memory.max(Limits::default().memory))
}

fn at_least(floor: Duration, measured: Duration) -> Duration {
    if measured > floor {
        round_up(measured)
    } else {
        floor
    }
}
