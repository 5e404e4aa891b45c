//! Judges a sample against tests that are inputs, whose expected values a reference computes.
//!
//! Such tests come in parts: the base inputs, and then the plus inputs, dealt out into four. Each
//! part is a run of its own. So a sample that fails a base input needs no more.

use std::time::Duration;

use bugsmith_jail::Limits;
use bugsmith_python::{Stage, count_inputs};
use bugsmith_records::{Failure, Verdict};
use tracing::debug_span;

use crate::shared::Recording;
use crate::{Error, Job, Outcome, Runner, recording};

pub(crate) const BASE_PART: u64 = 0;
pub(crate) const LAST_PART: u64 = 4;

/// EvalPlus gives each input 1 s, or 4 times what the reference took. With twice as much, a sample
/// that only just passes there does not pass and fail by turns here.
const MIN_INPUT_CPU: Duration = Duration::from_secs(2);
/// One more than EvalPlus's, since a value that is too large to record is computed again.
const INPUT_CPU_FACTOR: u32 = 5;
/// The program's value and the expected one are in memory together.
const MEMORY_FACTOR: u64 = 2;

/// What came of a program that was tested part by part.
#[derive(Debug, Clone)]
pub(crate) struct PartsOutcome {
    /// That of the first part which it did not pass, or else of the last.
    pub(crate) outcome: Outcome,
    /// Whether it passed the base inputs.
    pub(crate) passed_base: bool,
    /// How the reference failed, if the program is not to blame. Its verdict is then `error`.
    pub(crate) failing_reference: Option<Outcome>,
}

/// What came of a program on one part.
#[derive(Debug, Clone)]
pub(crate) enum PartOutcome {
    Ran(Outcome),
    HasNoTest,
    ReferenceFails(Outcome),
}

impl Runner {
    /// Tests the `job`'s program on the base inputs, or further if no part so far has held a test.
    ///
    /// `input_cpu` replaces the least CPU time that each input gets.
    pub(crate) fn run_base(
        &mut self,
        job: Job<'_>,
        input_cpu: Option<Duration>,
    ) -> Result<PartsOutcome, Error> {
        PartsOutcome::collect(BASE_PART, |part| self.run_part(job, input_cpu, part))
    }

    pub(crate) fn run_part(
        &mut self,
        job: Job<'_>,
        input_cpu: Option<Duration>,
        part: u64,
    ) -> Result<PartOutcome, Error> {
        let _span = debug_span!("part", number = part).entered();
        let recording = recording::of(self, job.suite, part)?;
        if !recording.reference.passed() {
            return Ok(PartOutcome::ReferenceFails(recording.reference.clone()));
        }
        if recording.values.is_empty() {
            return Ok(PartOutcome::HasNoTest);
        }
        let job = job.at_stage(Stage::Replay {
            part,
            recording: &recording.values,
        });
        let outcome = self.run(job.with_limits(limits_beside(&recording, input_cpu)))?;
        Ok(PartOutcome::Ran(outcome))
    }
}

impl PartsOutcome {
    /// Asks for one part after another: up to the first failure, or to the `last_wanted_part`, or
    /// further if no part so far has held a test.
    pub(crate) fn collect(
        last_wanted_part: u64,
        mut outcome_of: impl FnMut(u64) -> Result<PartOutcome, Error>,
    ) -> Result<Self, Error> {
        let mut passed_base = false;
        let mut last_pass = None;
        for part in BASE_PART..=LAST_PART {
            match outcome_of(part)? {
                PartOutcome::ReferenceFails(reference) => {
                    return Ok(without_test(reference, passed_base));
                }
                PartOutcome::Ran(outcome) if !outcome.passed() => {
                    return Ok(Self::new(outcome, passed_base));
                }
                PartOutcome::Ran(outcome) => last_pass = Some(outcome),
                PartOutcome::HasNoTest => {}
            }
            passed_base = last_pass.is_some();
            if passed_base && part >= last_wanted_part {
                break;
            }
        }

        match last_pass {
            Some(outcome) => Ok(Self::new(outcome, passed_base)),
            None => Ok(without_test(error("it takes none of the inputs"), false)),
        }
    }

    fn new(outcome: Outcome, passed_base: bool) -> Self {
        Self {
            outcome,
            passed_base,
            failing_reference: None,
        }
    }
}

fn without_test(reference: Outcome, passed_base: bool) -> PartsOutcome {
    PartsOutcome {
        outcome: error("the reference gives no expected values"),
        passed_base,
        failing_reference: Some(reference),
    }
}

fn error(message: &str) -> Outcome {
    Outcome::without_run(Verdict::Error, Failure::from_message(message))
}

pub(crate) fn limits_beside(recording: &Recording, input_cpu: Option<Duration>) -> Limits {
    let least_input_cpu = input_cpu.unwrap_or(MIN_INPUT_CPU);
    let reference = &recording.reference;
    let input_cpu = least_input_cpu.max(reference.slowest_call * INPUT_CPU_FACTOR);
    // A program that is within the limit of each input is within that of the part. Loading it
    // counts as one more.
    let inputs = u32::try_from(count_inputs(&recording.values) + 1).unwrap_or(u32::MAX);
    let part_cpu = input_cpu.saturating_mul(inputs);

    let memory = recording.memory * MEMORY_FACTOR;
    Limits::default()
        .with_cpu(part_cpu)
        .with_cpu_per_call(input_cpu)
        .with_memory(memory.min(Limits::LARGE_MEMORY))
}
