//! Runs a job in Python as its kind of tests requires.

use std::collections::VecDeque;
use std::time::Duration;

use bugsmith_jail::Exit;
use bugsmith_python::{FunctionTests, Interpreters, Program};
use bugsmith_records::{Failure, Verdict};

use crate::outcome::Executed;
use crate::reply::Reply;
use crate::shared::Shared;
use crate::suite::{Kind, StdioTests};
use crate::{Error, Job, Limits, Outcome, project, ruling};

/// Whatever its limit, a contest program may print so many times as much as a test expects.
const OUTPUT_FACTOR: u64 = 4;

pub(crate) fn execute(
    interpreters: &mut Interpreters,
    shared: &Shared,
    job: Job<'_>,
) -> Result<Executed, Error> {
    match &job.suite.kind {
        Kind::Function(tests) | Kind::Oracle(tests) => {
            compile_then(interpreters, job, |interpreters, program| {
                run_function(interpreters, &program, tests, job)
            })
        }
        Kind::Stdio(tests) => compile_then(interpreters, job, |interpreters, mut program| {
            let mut runs = Runs::on(tests.list.iter().map(|test| test.input.as_str()).collect());
            let outcome = run_each_test(tests, job, |_, limits| {
                program.limits = limits;
                runs.next(interpreters, &program)
            });
            Ok(outcome?.into())
        }),
        // pytest compiles the whole file itself.
        Kind::Pytest(function) => Ok(project::judge(interpreters, shared, function, job)?.into()),
        Kind::Compile => compile_then(interpreters, job, |_, _| {
            Ok(Outcome::without_run(Verdict::Pass, Failure::default()).into())
        }),
        Kind::Unanswered(inputs) => compile_then(interpreters, job, |interpreters, program| {
            let mut runs = Runs::on(inputs.iter().map(String::as_str).collect());
            collect_replies(inputs, |_| runs.next(interpreters, &program))
        }),
        Kind::Checks(_) => Err(Error::fault("run a program", "its tests are not in Python")),
    }
}

/// Calls `run` with the job's program, if that compiles.
fn compile_then(
    interpreters: &mut Interpreters,
    job: Job<'_>,
    run: impl FnOnce(&mut Interpreters, Program) -> Result<Executed, Error>,
) -> Result<Executed, Error> {
    match interpreters.compile(job.program, job.limits, job.mode.looks)? {
        Ok(mut program) => {
            program.heap_seed = job.mode.heap_seed;
            run(interpreters, program)
        }
        Err(rejected) => {
            let failure = Failure::from_message(rejected.cause);
            Ok(Outcome::without_run(rejected.verdict, failure).into())
        }
    }
}

/// Runs the program and its tests.
fn run_function(
    interpreters: &mut Interpreters,
    program: &Program,
    tests: &FunctionTests,
    job: Job<'_>,
) -> Result<Executed, Error> {
    let mode = job.mode;
    let mut check =
        match interpreters.compile_tests(tests, mode.stage, mode.placement, mode.explains)? {
            Ok(check) => check,
            Err(rejected) => {
                let message = format!("the tests do not compile: {}", rejected.cause);
                return Ok(
                    Outcome::without_run(Verdict::Error, Failure::from_message(message)).into(),
                );
            }
        };
    check.precedent = mode.precedent;
    let exit = interpreters.run_with_tests(program, &check)?;
    let mut outcome = ruling::by_report_with_sleep(&exit);

    // A child that is killed cannot tell its assertion and its input, and the call may have changed
    // its arguments. So another child runs the tests up to the start of that call. An examiner
    // outlives the child, and has told both.
    let is_unnamed = !outcome.passed() && outcome.failure.test.is_none() && exit.last_call > 0;
    let is_tried_again = mode.is_first_try && outcome.has_reached_limit();
    if is_unnamed && check.explains && !is_tried_again && !mode.placement.is_isolated() {
        check.call_to_name = Some(exit.last_call);
        let named = ruling::by_report(&interpreters.run_with_tests(program, &check)?).failure;
        outcome.failure.test = named.test;
        outcome.failure.input = named.input;
        outcome.failure.expected = named.expected;
    }
    Ok(Executed {
        outcome,
        recording: exit.output,
    })
}

/// A contest program's runs on one input after another. One child may make several of them.
struct Runs<'a> {
    inputs: Vec<&'a str>,
    started: usize,
    unread: VecDeque<Exit>,
}

impl<'a> Runs<'a> {
    fn on(inputs: Vec<&'a str>) -> Self {
        Self {
            inputs,
            started: 0,
            unread: VecDeque::new(),
        }
    }

    fn next(&mut self, interpreters: &mut Interpreters, program: &Program) -> Result<Exit, Error> {
        if self.unread.is_empty()
            && let Some([first, later @ ..]) = self.inputs.get(self.started..)
        {
            self.unread = interpreters.run_on_inputs(program, first, later)?.into();
            self.started += self.unread.len();
        }
        self.unread
            .pop_front()
            .ok_or_else(|| Error::fault("run a program", "it has no more inputs"))
    }
}

/// Runs a contest program on each test, until it does not pass one.
pub(crate) fn run_each_test(
    tests: &StdioTests,
    job: Job<'_>,
    mut run_on: impl FnMut(&str, Limits) -> Result<Exit, Error>,
) -> Result<Outcome, Error> {
    let mut slowest = Duration::ZERO;
    let mut most_steps = 0;
    let mut last_pass = None;
    for test in tests.list.iter() {
        let output_room = OUTPUT_FACTOR * test.output.len() as u64;
        let mut limits = job.limits;
        limits.output = limits.output.max(output_room);
        let exit = run_on(&test.input, limits)?;
        let mut outcome = ruling::by_output(&exit, test, tests.comparison, job.mode.is_probed);

        slowest = slowest.max(outcome.cpu);
        most_steps = most_steps.max(outcome.steps);
        outcome.cpu = slowest;
        outcome.steps = most_steps;
        if !outcome.passed() {
            return Ok(outcome);
        }
        last_pass = Some(outcome);
    }
    last_pass.ok_or_else(|| Error::fault("judge a program", "it has no tests"))
}

/// Runs a contest program on each input, until it runs out of time.
pub(crate) fn collect_replies(
    inputs: &[String],
    mut run_on: impl FnMut(&str) -> Result<Exit, Error>,
) -> Result<Executed, Error> {
    let mut replies = vec![Reply::TooCostly; inputs.len()];
    for (reply, input) in replies.iter_mut().zip(inputs) {
        let exit = run_on(input)?;
        if exit.timed_out {
            break;
        }
        *reply = Reply::of(&exit);
    }
    Ok(Executed {
        outcome: Outcome::without_run(Verdict::Pass, Failure::default()),
        recording: serde_json::json!(replies).to_string().into_bytes(),
    })
}
