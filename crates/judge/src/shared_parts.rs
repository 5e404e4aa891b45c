//! Lets workers that have run out of samples take over parts of those that are still being judged.
//!
//! One sample can take half the time of all MBPP+. Its parts are runs of their own, and their
//! outcomes are read in order, so it changes no verdict who runs them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use bugsmith_workers::Memo;
use parking_lot::Mutex;

use crate::arrangement::Arrangement;
use crate::parts::{BASE_PART, LAST_PART, PartOutcome, PartsOutcome};
use crate::{Error, Runner};

/// The samples that are being judged in parts.
#[derive(Default)]
pub(crate) struct SharedParts(Mutex<Vec<Arc<Sample>>>);

struct Sample {
    arrangement: Arc<Arrangement>,
    program: String,
    input_cpu: Option<Duration>,
    /// The first part that no worker has taken.
    next_part: AtomicU64,
    has_failed: AtomicBool,
    outcomes: Memo<u64, PartOutcome>,
}

impl SharedParts {
    /// Tests a sample on all parts. `input_cpu` replaces the least CPU time that each input gets.
    pub(crate) fn judge(
        &self,
        runner: &mut Runner,
        arrangement: &Arc<Arrangement>,
        program: &str,
        input_cpu: Option<Duration>,
    ) -> Result<PartsOutcome, Error> {
        let sample = Arc::new(Sample {
            arrangement: Arc::clone(arrangement),
            program: program.to_owned(),
            input_cpu,
            next_part: AtomicU64::new(BASE_PART),
            has_failed: AtomicBool::new(false),
            outcomes: Memo::default(),
        });
        self.0.lock().push(Arc::clone(&sample));
        let worked = sample.take_parts(runner);
        self.0.lock().retain(|other| !Arc::ptr_eq(other, &sample));
        worked?;
        PartsOutcome::collect(LAST_PART, |part| sample.outcome_of(runner, part))
    }

    /// Takes parts of other workers' samples until none is left.
    pub(crate) fn help(&self, runner: &mut Runner) -> Result<(), Error> {
        let samples = self.0.lock().clone();
        for sample in samples {
            sample.take_parts(runner)?;
        }
        Ok(())
    }
}

impl Sample {
    fn take_parts(&self, runner: &mut Runner) -> Result<(), Error> {
        loop {
            let part = self.next_part.fetch_add(1, Ordering::Relaxed);
            if part > LAST_PART {
                return Ok(());
            }
            // Each part is recorded in the end, to see whether the problem can be scored.
            if self.arrangement.failing_reference(runner, part)?.is_some() {
                self.next_part.store(LAST_PART + 1, Ordering::Relaxed);
            } else if !self.has_failed.load(Ordering::Relaxed)
                && let PartOutcome::Ran(outcome) = self.outcome_of(runner, part)?
                && !outcome.passed()
            {
                self.has_failed.store(true, Ordering::Relaxed);
            }
        }
    }

    fn outcome_of(&self, runner: &mut Runner, part: u64) -> Result<PartOutcome, Error> {
        let job = self.arrangement.job(&self.program);
        self.outcomes
            .get_or_make(part, || runner.run_part(job, self.input_cpu, part))
    }
}
