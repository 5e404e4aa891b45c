//! Runs a job in a language that has a toolchain: Java, JavaScript or C++.
//!
//! Undefined behaviour is no verdict. So where a language has it, a proof takes two builds, which
//! must agree unless a sanitizer stops the program.

use bugsmith_cpp::STOPPED_BY;
use bugsmith_jail::Exit;
use bugsmith_records::{Failure, Verdict};
use bugsmith_toolchain::{Bench, Build, Compiled, Order, Sharing};

use crate::execute::{collect_replies, run_each_test};
use crate::job::Purpose;
use crate::outcome::{Doubt, Executed};
use crate::suite::Kind;
use crate::{Error, Job, Limits, Outcome, ruling};

/// Where steps decide, the checked build gets so many times the CPU time, since its steps are slow.
const CHECKED_CPU_FACTOR: u32 = 5;

pub(crate) fn execute(bench: &mut Bench, job: Job<'_>) -> Result<Executed, Error> {
    let has_two_builds = bench.workshop.toolchain.has_undefined_behaviour();
    let mut executed = match job.suite.kind {
        Kind::Checks(_) | Kind::Stdio(_) if has_two_builds => match job.mode.purpose {
            Purpose::Proof => prove(bench, job)?.into(),
            Purpose::Sample | Purpose::Control => score(bench, job)?.into(),
        },
        _ => run(bench, job, Build::Checked)?,
    };
    let outcome = &mut executed.outcome;
    let message = outcome.failure.message.as_deref().unwrap_or_default();
    outcome.missing_library = bench.workshop.toolchain.missing_library(message);
    Ok(executed)
}

/// A sample is not held to account for the time and the memory that sanitizers take.
fn score(bench: &mut Bench, job: Job<'_>) -> Result<Outcome, Error> {
    let checked = run(bench, job, Build::Checked)?.outcome;
    if checked.has_reached_limit() {
        return Ok(run(bench, job, Build::Optimised)?.outcome);
    }
    Ok(checked)
}

fn prove(bench: &mut Bench, job: Job<'_>) -> Result<Outcome, Error> {
    let mut optimised = None;
    if job.mode.is_second_try {
        // It is probably endless, which this build shows far sooner.
        let outcome = run(bench, job, Build::Optimised)?.outcome;
        if outcome.passed() || outcome.has_reached_limit() {
            return Ok(outcome);
        }
        optimised = Some(outcome);
    }

    let counts_steps = job.limits.steps.is_some();
    let mut slower = job;
    if counts_steps {
        slower.limits.cpu = job.limits.cpu.saturating_mul(CHECKED_CPU_FACTOR);
    }
    let checked = run(bench, slower, Build::Checked)?.outcome;
    let is_survivor = checked.passed() && job.mode.is_first_try;
    if is_survivor
        || is_stopped(&checked)
        || checked.verdict == Verdict::SyntaxError
        || checked.doubt.is_some()
    {
        return Ok(checked);
    }

    let optimised = match optimised {
        Some(outcome) => outcome,
        None => run(bench, job, Build::Optimised)?.outcome,
    };
    if checked.passed() == optimised.passed() {
        return Ok(checked);
    }
    if checked.has_reached_limit() && !counts_steps {
        return Ok(optimised);
    }
    let (mut failing, level) = if checked.passed() {
        (optimised, "-O0")
    } else {
        (checked, "-O2")
    };
    failing.doubt.get_or_insert(Doubt::UndefinedBehaviour);
    failing.failure.message = Some(format!(
        "has undefined behaviour: it passes only at {level}"
    ));
    Ok(failing)
}

/// Whether a sanitizer has stopped the program.
pub(crate) fn is_stopped(outcome: &Outcome) -> bool {
    let message = outcome.failure.message.as_deref().unwrap_or_default();
    outcome.verdict == Verdict::Crash && message.starts_with(STOPPED_BY)
}

fn run(bench: &mut Bench, job: Job<'_>, build: Build) -> Result<Executed, Error> {
    let kind = &job.suite.kind;
    let order = Order {
        program: job.program,
        tests: job.suite.checks(),
        // What is only compiled now is mostly run next.
        counts_steps: job.limits.steps.is_some() || matches!(kind, Kind::Compile),
        build,
        sharing: match job.mode.purpose {
            Purpose::Sample => Sharing::Nothing,
            Purpose::Proof | Purpose::Control => Sharing::Allowed {
                batch: job.mode.batch,
            },
        },
    };
    let executable = match bench.compile(order)? {
        Compiled::Executable(executable) => executable,
        Compiled::Rejected(message) => {
            let failure = Failure::from_message(ruling::as_evidence(&message));
            return Ok(Outcome::without_run(Verdict::SyntaxError, failure).into());
        }
    };
    let mut run_on = |input: &str, limits: Limits| -> Result<Exit, Error> {
        Ok(bench.run(order, &executable, input, limits)?)
    };

    let mut outcome = match kind {
        Kind::Checks(_) => ruling::by_harness(&run_on("", job.limits)?),
        Kind::Stdio(tests) => run_each_test(tests, job, run_on)?,
        Kind::Unanswered(inputs) => {
            return collect_replies(inputs, |input| run_on(input, job.limits));
        }
        Kind::Compile => Outcome::without_run(Verdict::Pass, Failure::default()),
        Kind::Function(_) | Kind::Oracle(_) | Kind::Pytest(_) => {
            return Err(Error::fault("run a program", "its tests are in Python"));
        }
    };
    if outcome.verdict == Verdict::Timeout
        && job.limits.steps.is_some_and(|most| outcome.steps < most)
    {
        outcome.doubt = Some(Doubt::OnlyTheClock);
    }
    Ok(outcome.into())
}
