//! Decides how far from a problem's samples its tests can run.
//!
//! The reference shows that. It is tried at each placement, from the furthest on, and the first at
//! which it passes is that of all samples. So no sample has a say in how it is judged.

use std::time::Duration;

use bugsmith_python::{CHANGED_ARGUMENT, MUST_SHARE, Placement, Precedent, has_plain_values};
use bugsmith_records::Problem;
use bugsmith_workers::Memo;
use tracing::debug_span;

use crate::job::Purpose;
use crate::outcome::Executed;
use crate::parts::BASE_PART;
use crate::suite::Kind;
use crate::{Error, Job, Outcome, Policy, Runner, Suite, recording};

/// How the samples of one problem meet its tests.
pub(crate) struct Arrangement {
    pub(crate) suite: Suite,
    placement: Placement,
    /// It is `None` if the problem has no reference that passes.
    precedent: Option<String>,
    /// The reference's run on all the tests, if it took one to arrange them.
    pub(crate) reference: Option<Outcome>,
    /// What replaces the problem's usual time limit: the user's, or what a slow reference needs.
    timeout: Option<Duration>,
    /// For each part that has been recorded, the reference's run if it failed.
    recorded_parts: Memo<u64, Option<Outcome>>,
}

impl Arrangement {
    pub(crate) fn find(
        runner: &mut Runner,
        problem: &Problem,
        suite: Suite,
        timeout: Option<Duration>,
    ) -> Result<Self, Error> {
        let _span = debug_span!("reference", task_id = ?problem.task_id).entered();
        let mut arrangement = Self {
            suite: suite.for_samples_of(problem),
            placement: Placement::Isolated,
            precedent: None,
            reference: None,
            timeout,
            recorded_parts: Memo::default(),
        };
        match arrangement.suite.kind {
            Kind::Function(_) => arrangement.follow_function(runner, problem)?,
            Kind::Oracle(_) => arrangement.follow_oracle(runner, problem)?,
            Kind::Checks(_) => arrangement.placement = Placement::Plain,
            Kind::Pytest(_) => {
                arrangement.placement = Placement::SameModule;
                let first = arrangement.try_reference(runner, problem, Placement::SameModule)?;
                arrangement.follow_reference(runner, problem, first, &[])?;
            }
            // What such a program prints is compared here, outside any interpreter.
            Kind::Stdio(_) | Kind::Compile | Kind::Unanswered(_) => {}
        }
        Ok(arrangement)
    }

    /// Whether the tests run outside the sample's process.
    pub(crate) fn is_isolated(&self) -> bool {
        self.placement.is_isolated()
    }

    /// How the reference fails to give the expected values of a part, if it does.
    pub(crate) fn failing_reference(
        &self,
        runner: &mut Runner,
        part: u64,
    ) -> Result<Option<Outcome>, Error> {
        self.recorded_parts.get_or_make(part, || {
            let reference = &recording::of(runner, &self.suite, part)?.reference;
            Ok((!reference.passed()).then(|| reference.clone()))
        })
    }

    /// A run of a sample under its flat limits.
    pub(crate) fn job<'a>(&'a self, program: &'a str) -> Job<'a> {
        let mut job = Job::new(program, &self.suite).explained();
        job.limits.cpu = self.timeout.unwrap_or(job.limits.cpu);
        job.mode.placement = self.placement;
        job.mode.purpose = Purpose::Sample;
        if let Some(deeds) = &self.precedent {
            job.mode.precedent = Precedent::Learned(deeds);
        }
        job
    }

    fn follow_function(&mut self, runner: &mut Runner, problem: &Problem) -> Result<(), Error> {
        // An examiner refuses such tests before it looks at the program.
        let first = if problem.has_reference() {
            self.try_reference(runner, problem, Placement::Isolated)?
        } else {
            runner.run_or_recall(self.job(""))?
        };
        let mut nearer: &[Placement] = &[Placement::OwnNames, Placement::SameModule];
        if first.outcome.failure.message.as_deref() == Some(MUST_SHARE) {
            self.placement = Placement::OwnNames;
            nearer = &[Placement::SameModule];
        }
        if !problem.has_reference() {
            return Ok(());
        }
        let first = match self.placement {
            Placement::Isolated => first,
            placement => self.try_reference(runner, problem, placement)?,
        };
        self.follow_reference(runner, problem, first, nearer)
    }

    /// Keeps the present placement if the reference's `first` run, which was there, has passed.
    /// Otherwise it tries the `nearer` ones.
    fn follow_reference(
        &mut self,
        runner: &mut Runner,
        problem: &Problem,
        first: Executed,
        nearer: &[Placement],
    ) -> Result<(), Error> {
        if first.outcome.passed() {
            self.adopt(self.placement, first);
            return Ok(());
        }

        // One run shows whether the fault is the reference's own.
        let plain = self.try_reference(runner, problem, Placement::Plain)?;
        if !plain.outcome.passed() {
            self.reference = Some(plain.outcome);
            return Ok(());
        }
        for &placement in nearer {
            let run = self.try_reference(runner, problem, placement)?;
            if run.outcome.passed() {
                self.adopt(placement, run);
                return Ok(());
            }
        }
        self.adopt(Placement::Plain, plain);
        Ok(())
    }

    fn try_reference(
        &self,
        runner: &mut Runner,
        problem: &Problem,
        placement: Placement,
    ) -> Result<Executed, Error> {
        let program = problem.reference();
        let mut job = self.job(&program);
        job.mode.placement = placement;
        job.mode.precedent = Precedent::LearnedNow;
        run_beside_reference(runner, problem, job)
    }

    fn adopt(&mut self, placement: Placement, reference: Executed) {
        // A sample would otherwise spend the flat limit first, as its reference has.
        let flat = self.job("").limits;
        if reference.outcome.cpu > flat.cpu {
            let policy = Policy::for_samples(&self.suite, flat);
            self.timeout = Some(policy.limits_beside(&reference.outcome, flat.memory).cpu);
        }
        self.placement = placement;
        self.precedent = Some(String::from_utf8_lossy(&reference.recording).into_owned());
        self.reference = Some(reference.outcome);
    }

    /// Such tests only compare values, and the base inputs show whether those can travel.
    fn follow_oracle(&mut self, runner: &mut Runner, problem: &Problem) -> Result<(), Error> {
        self.precedent = Some(String::new());
        if has_plain_values(&recording::of(runner, &self.suite, BASE_PART)?.values) {
            return Ok(());
        }
        let program = problem.reference();
        for placement in [Placement::Isolated, Placement::OwnNames] {
            let mut job = self.job(&program);
            job.mode.placement = placement;
            let base = runner.run_base(job, self.timeout)?;
            if base.outcome.passed() {
                self.placement = placement;
                break;
            }
        }
        Ok(())
    }
}

/// Runs a sample on all its tests.
///
/// Tests such as `f(items) == sorted(items)` pass a sample that empties `items`. So one that
/// changes an argument must also pass when the tests keep the original, if the reference does.
pub(crate) fn run_sample(
    runner: &mut Runner,
    problem: &Problem,
    mut job: Job<'_>,
) -> Result<Outcome, Error> {
    let run = run_beside_reference(runner, problem, job)?;
    if !run.outcome.passed() || run.recording != CHANGED_ARGUMENT {
        return Ok(run.outcome);
    }

    job.mode.placement = Placement::IsolatedWithCopies;
    let with_copies = run_beside_reference(runner, problem, job)?.outcome;
    if with_copies.passed() {
        return Ok(with_copies);
    }
    let program = &problem.reference();
    let control = run_beside_reference(runner, problem, Job { program, ..job })?.outcome;
    Ok(if control.passed() {
        with_copies
    } else {
        run.outcome
    })
}

/// Runs a job under its flat limits, and again under wider ones if the reference needs them too.
pub(crate) fn run_beside_reference(
    runner: &mut Runner,
    problem: &Problem,
    mut job: Job<'_>,
) -> Result<Executed, Error> {
    let run = runner.run_or_recall(job)?;
    if !run.outcome.has_reached_limit() {
        return Ok(run);
    }

    let flat = job.limits;
    let policy = Policy::for_samples(job.suite, flat);
    let program = &problem.reference();
    let baseline =
        debug_span!("reference").in_scope(|| policy.measure(runner, Job { program, ..job }))?;
    if !baseline.reference.passed() || baseline.limits == flat {
        return Ok(run);
    }
    job.limits = baseline.limits;
    runner.run_or_recall(job)
}
