//! An endless loop is found out before its limit, and no other program notices the looks.
#![cfg(test)]

use std::fs;
use std::path::Path;
use std::time::Duration;

use bugsmith_judge::{Job, Limits, Looks, Options, Outcome, Sandbox, Suite};
use bugsmith_python::Python;
use bugsmith_records::Verdict;
use serde::Deserialize;

const CPU_LIMIT: Duration = Duration::from_secs(5);
const STEP_LIMIT: u64 = 50_000_000;

#[derive(Deserialize)]
struct Case {
    name: String,
    program: String,
    expect: Verdict,
    proved: bool,
}

/// Runs the cases that are `proved` endless, or else the others, and gives each outcome to `check`.
fn run_cases(proved: bool, looks: Looks, check: impl Fn(&Case, &Outcome) + Sync) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases/long_loops.jsonl");
    let mut cases = Vec::new();
    for line in fs::read_to_string(file).unwrap().lines() {
        let case: Case = serde_json::from_str(line).unwrap();
        // By steps, an endless loop times out whatever it fills.
        let is_by_steps = looks == Looks::BySteps && case.expect == Verdict::OutputLimit;
        if case.proved == proved && !is_by_steps {
            cases.push(case);
        }
    }
    assert!(cases.len() > 10);

    let sandbox = Sandbox::new(Python::find(None).unwrap(), &Options::default(), ()).unwrap();
    let suite = Suite::function("def check(candidate):\n    assert candidate() == 1\n", "f");
    let mut limits = Limits::default().with_cpu(CPU_LIMIT);
    limits.steps = (looks == Looks::BySteps).then_some(STEP_LIMIT);
    let checked = sandbox.map(&cases, |runner, case| {
        let mut job = Job::new(&case.program, &suite).with_limits(limits);
        job.mode.looks = looks;
        let outcome = runner.run(job.explained())?;
        assert_eq!(outcome.verdict, case.expect, "{}: {outcome:?}", case.name);
        check(case, &outcome);
        Ok(())
    });
    checked.unwrap();
}

#[test]
fn an_endless_loop_reaches_no_limit_and_its_test_is_named() {
    for looks in [Looks::ByTime, Looks::BySteps] {
        run_cases(true, looks, |case, outcome| {
            let has_waited = outcome.cpu >= CPU_LIMIT || outcome.steps >= STEP_LIMIT;
            assert!(!has_waited, "{} with {looks:?}", case.name);
            let test = outcome.failure.test.as_deref();
            assert_eq!(test, Some("assert candidate() == 1"), "{}", case.name);
        });
    }
}

#[test]
fn a_loop_that_only_looks_endless_ends_as_it_does_without_looks() {
    for looks in [Looks::Never, Looks::ByTime, Looks::BySteps] {
        run_cases(false, looks, |_, _| {});
    }
}

#[test]
fn a_loop_of_arithmetic_times_out_exactly_where_its_steps_would_end() {
    let sandbox = Sandbox::new(Python::find(None).unwrap(), &Options::default(), ()).unwrap();
    let suite = Suite::function("def check(candidate):\n    assert candidate()\n", "f");
    let limits = Limits::default().with_steps(300_000);
    // The number wanders and never repeats, so nothing can be proved of it.
    let program_of = |rounds: u64| {
        format!(
            "def f():
    n, odd, i = 14, [], 0
    while n > 1 and not i == {rounds}:
        if n % 2 == 0:
            n = n / 2
        else:
            n = n * 3 + 2
            odd.append(int(abs(-n) % 1000) // 7)
        i += 1
    return odd
"
        )
    };

    for (rounds, verdict) in [
        (299_999, Verdict::Pass),
        (300_000, Verdict::Timeout),
        (400_000, Verdict::Timeout),
    ] {
        let program = program_of(rounds);
        let mut job = Job::new(&program, &suite).with_limits(limits);
        job.mode.looks = Looks::BySteps;
        let outcome = sandbox.run(job).unwrap();
        assert_eq!(outcome.verdict, verdict, "{rounds} rounds");
        // A child that has handed its loop over reports no steps.
        assert!(rounds < 400_000 || outcome.steps == 0);
    }
}
