//! Judges a contest program in a build, so that its verdict does not depend on the machine's speed.
//!
//! A program that needs about its problem's time limit passes in one run and not in the next. So
//! the limit is turned into two numbers of steps, which never vary. Under the first, a program is
//! well within its time. Over the second, it is far past it. Between them, it is too close to call.
//! CPU time only stops the programs whose steps are slow.

use std::time::Duration;

use bugsmith_jail::Limits;
use bugsmith_records::{Failure, Language, Verdict};
use tracing::debug_span;

use crate::repeatable::why_unrepeatable;
use crate::suite::Kind;
use crate::{Doubt, Error, Job, Outcome, Reply, Runner, Suite};

/// A step of a contest program usually takes from 30 to 300 ns.
const WITHIN_STEPS_PER_MS: u64 = 2_500;
const WITHIN_CPU_FACTOR: u32 = 5;
const FAR_PAST_STEPS_PER_MS: u64 = 100_000;
const FAR_PAST_CPU_FACTOR: u32 = 10;
/// The other languages take about so many steps in the time of one of Python's.
const COMPILED_STEP_FACTOR: u64 = 10;

/// A test that needs more than this is not worth keeping.
const REPLY_MEMORY: u64 = 128 << 20;
const REPLY_BYTES: u64 = 16 << 10;
const LARGE_REPLY_MEMORY: u64 = 256 << 20;
const LARGE_REPLY_BYTES: u64 = 256 << 10;

/// What the runs of a contest program show.
#[derive(Debug, Clone, PartialEq)]
pub enum Finding {
    /// Any machine would give this outcome.
    Sure(Outcome),
    /// The program's time is too close to its limit to call.
    TooClose,
    /// Its runs need not agree, for this cause.
    Unrepeatable(String),
    /// It has undefined behaviour, and fails so in only one of its builds.
    Undefined(Failure),
}

impl Finding {
    fn of(outcome: Outcome) -> Self {
        match outcome.doubt {
            None => Self::Sure(outcome),
            Some(Doubt::OnlyTheClock) => Self::TooClose,
            Some(Doubt::UndefinedBehaviour) => Self::Undefined(outcome.failure),
        }
    }
}

/// A contest problem's limit on the CPU time of each test.
#[derive(Debug, Clone, Copy)]
pub struct TimeLimit(Duration);

impl TimeLimit {
    pub fn new(limit: Duration) -> Self {
        Self(limit)
    }

    /// Judges a program that is wanted only if it is right. So one that is slow gets no more time,
    /// since that could not make it safe to keep.
    pub fn judge_as_right(self, runner: &mut Runner, job: Job<'_>) -> Result<Finding, Error> {
        Ok(match self.run_within(runner, job)? {
            Finding::Sure(outcome) if outcome.verdict == Verdict::Timeout => Finding::TooClose,
            finding => finding,
        })
    }

    fn run_within(self, runner: &mut Runner, job: Job<'_>) -> Result<Finding, Error> {
        let job = job.with_limits(self.limits(
            job.suite.language,
            WITHIN_STEPS_PER_MS,
            WITHIN_CPU_FACTOR,
        ));
        let outcome = runner.run(job)?;
        if let Some(cause) = why_unrepeatable(runner, job, &outcome)? {
            return Ok(Finding::Unrepeatable(cause));
        }
        Ok(Finding::of(outcome))
    }

    /// Judges a program that is wanted only if it is wrong. It times out only if it is far past the
    /// limit.
    pub fn judge_as_wrong(self, runner: &mut Runner, job: Job<'_>) -> Result<Finding, Error> {
        let language = job.suite.language;
        match self.run_within(runner, job)? {
            // Its few steps were slow ones. A pass drops it too, so time only picks the reason.
            Finding::Sure(outcome)
                if outcome.passed() && language.is_python() && outcome.cpu > self.0 * 3 / 4 =>
            {
                return Ok(Finding::TooClose);
            }
            Finding::Sure(outcome) if outcome.verdict == Verdict::Timeout => {}
            finding => return Ok(finding),
        }

        let mut job =
            job.with_limits(self.limits(language, FAR_PAST_STEPS_PER_MS, FAR_PAST_CPU_FACTOR));
        job.mode.is_second_try = true;
        let mut outcome = debug_span!("generous").in_scope(|| runner.run(job))?;
        if outcome.passed() {
            return Ok(Finding::TooClose);
        }
        // The first run has counted its steps.
        outcome.doubt.take_if(|doubt| *doubt == Doubt::OnlyTheClock);
        Ok(Finding::of(outcome))
    }

    /// The limits of a quick look at what a program prints. It gets so many steps, but never more
    /// than would be well within its time.
    pub fn for_replies(self, steps: u64) -> Limits {
        let mut limits = self.limits(Language::Python, WITHIN_STEPS_PER_MS, WITHIN_CPU_FACTOR);
        limits.steps = limits.steps.min(Some(steps));
        limits.memory = REPLY_MEMORY;
        limits.output = REPLY_BYTES;
        limits
    }

    /// The same for an input of the largest size.
    pub fn for_large_replies(self, steps: u64) -> Limits {
        let mut limits = self.for_replies(steps);
        limits.memory = LARGE_REPLY_MEMORY;
        limits.output = LARGE_REPLY_BYTES;
        limits
    }

    fn limits(self, language: Language, mut steps_per_ms: u64, cpu_factor: u32) -> Limits {
        if !language.is_python() {
            steps_per_ms *= COMPILED_STEP_FACTOR;
        }
        let milliseconds = u64::try_from(self.0.as_millis()).unwrap_or(u64::MAX);
        Limits::default()
            .with_steps(milliseconds.saturating_mul(steps_per_ms))
            .with_cpu(self.0.saturating_mul(cpu_factor))
    }
}

impl Runner {
    /// Runs a contest program on each of the `inputs`, each time under these `limits`.
    ///
    /// Once it has run out of CPU time, it is not run again, and all later replies are
    /// [`Reply::TooCostly`].
    pub fn replies(
        &mut self,
        language: Language,
        program: &str,
        inputs: &[String],
        limits: Limits,
    ) -> Result<Vec<Reply>, Error> {
        let suite = Suite::new(Kind::Unanswered(inputs.into())).in_language(language);
        let executed = self.run_or_recall(Job::new(program, &suite).with_limits(limits))?;
        if !executed.outcome.passed() {
            return Ok(vec![Reply::Fails; inputs.len()]);
        }
        serde_json::from_slice(&executed.recording)
            .map_err(|cause| Error::fault("read a program's output", cause))
    }
}
