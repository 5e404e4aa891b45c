//! Runs one job at a time: from the cache if it can, and else on the fork server that suits it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use bugsmith_files::content_key;
use bugsmith_records::{Failure, Verdict};

use crate::compiler::{Compiled, Compiler, Unit};
use crate::imports::Imports;
use crate::job::{FunctionTests, Stage, StdioTests, TestKind};
use crate::lock::lock;
use crate::log::{self, Origin};
use crate::project::PytestServers;
use crate::replies::{self, Reply};
use crate::request::{Request, Task};
use crate::servers::Servers;
use crate::shared::Shared;
use crate::{Error, Job, Outcome, judge};

/// Whatever its limit, a contest program may print so many times as much as a test expects.
const OUTPUT_FACTOR: u64 = 4;

/// One worker's access to the sandbox.
pub struct Runner {
    servers: Servers,
    compiler: Compiler,
    pub(crate) pytest_servers: Option<Box<PytestServers>>,
    pub(crate) shared: Arc<Shared>,
    /// The processor to which this runner keeps, if any.
    pub(crate) processor: Option<usize>,
}

/// An outcome, with the expected values, the marks or the replies if the job was to record them.
pub(crate) struct Executed {
    pub(crate) outcome: Outcome,
    pub(crate) recording: Vec<u8>,
}

impl From<Outcome> for Executed {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            recording: Vec::new(),
        }
    }
}

impl Runner {
    pub(crate) fn new(shared: Arc<Shared>, processor: Option<usize>) -> Self {
        Self {
            servers: Servers::default(),
            compiler: Compiler::default(),
            pytest_servers: None,
            shared,
            processor,
        }
    }

    /// Gives the job's outcome, from the cache if it is there, and logs it as a debug event.
    pub fn run(&mut self, job: Job<'_>) -> Result<Outcome, Error> {
        Ok(self.run_or_recall(job)?.outcome)
    }

    pub(crate) fn run_or_recall(&mut self, job: Job<'_>) -> Result<Executed, Error> {
        let start = Instant::now();
        let shared = Arc::clone(&self.shared);
        if let Some(imports) = &shared.imports {
            lock(imports).add(job);
        }
        let Some(cache) = &shared.cache else {
            let executed = self.execute(job)?;
            log::run(job, &executed.outcome, Origin::Run, start);
            return Ok(executed);
        };

        let key = content_key(&[
            &shared.identity,
            job.program,
            &job.tests.key,
            &format!("{:?}", job.limits),
        ]);
        let stored = lock(cache).get(&key);
        if let Some(executed) = stored {
            log::run(job, &executed.outcome, Origin::Cache, start);
            return Ok(executed);
        }

        let executed = self.execute(job)?;
        let executed = lock(cache).put(&key, executed);
        log::run(job, &executed.outcome, Origin::Run, start);
        Ok(executed)
    }

    /// Compiles the program, and runs it as its kind of tests requires.
    fn execute(&mut self, job: Job<'_>) -> Result<Executed, Error> {
        if let Some(function) = job.tests.in_project() {
            return Ok(function.judge(self, job.program, job.limits)?.into());
        }

        let unit = if job.limits.ends_when_stuck {
            Unit::WatchedProgram
        } else if job.limits.steps.is_some() {
            Unit::CountedProgram
        } else {
            Unit::Program
        };
        let program = match self.compile(unit, job.program)? {
            Compiled::Code(code) => code,
            Compiled::Failed { verdict, cause } => {
                return Ok(Outcome::without_run(verdict, Failure::from_message(cause)).into());
            }
        };

        let imports = Imports::of(job.program).max(job.tests.imports);
        let mut request = Request::new(Task::Contest, &program, job.limits);
        request.heap_seed = job.tests.heap_seed;
        match &job.tests.kind {
            TestKind::Compile => Ok(Outcome::without_run(Verdict::Pass, Failure::default()).into()),
            TestKind::Project(_) => Err(Error::Fault {
                action: "judge a program",
                cause: "only pytest can run a project's tests".to_owned(),
            }),
            TestKind::Function(tests) => self.run_function(imports, request, tests),
            TestKind::Stdio(tests) => Ok(self.run_stdio(imports, request, tests)?.into()),
            TestKind::Unanswered(inputs) => self.run_unanswered(imports, request, inputs),
        }
    }

    /// Runs the program and its tests in one child.
    fn run_function(
        &mut self,
        imports: Imports,
        request: Request<'_>,
        tests: &FunctionTests,
    ) -> Result<Executed, Error> {
        let code = match self.compile_tests(tests)? {
            Compiled::Code(code) => code,
            Compiled::Failed { cause, .. } => {
                let failure = Failure::from_message(format!("the tests do not compile: {cause}"));
                return Ok(Outcome::without_run(Verdict::Error, failure).into());
            }
        };

        let mut request = Request {
            tests: &code,
            entry_point: &tests.entry_point,
            explain: tests.explain,
            ..request
        };
        match &tests.stage {
            Stage::Whole => request.task = Task::Check,
            Stage::Record { part } => {
                request.task = Task::Record;
                request.index = *part;
            }
            Stage::Replay { recording } => {
                request.task = Task::Replay;
                request.stdin = recording;
                request.explain = true;
            }
            Stage::Mark { recording, first } => {
                request.task = Task::Mark;
                request.stdin = recording;
                request.index = *first as u64;
            }
        }

        let exit = self.servers.run(&self.shared, imports, request)?;
        let mut outcome = judge::by_report_with_sleep(&exit);
        if request.explain && !outcome.passed() && outcome.failure.test.is_none() {
            self.name_call(imports, request, exit.last_call, &mut outcome.failure)?;
        }
        Ok(Executed {
            outcome,
            recording: exit.output,
        })
    }

    /// Adds to a `failure` the assertion and the input of the `call` at which its run was cut off.
    ///
    /// A child that is killed cannot tell them, and the call may have changed its arguments. So
    /// another child runs the tests up to the start of that call.
    fn name_call(
        &mut self,
        imports: Imports,
        mut request: Request<'_>,
        call: u64,
        failure: &mut Failure,
    ) -> Result<(), Error> {
        if call == 0 {
            return Ok(());
        }
        request.call_to_name = Some(call);
        let exit = self.servers.run(&self.shared, imports, request)?;
        let named = judge::by_report(&exit).failure;
        failure.test = named.test;
        failure.input = named.input;
        failure.expected = named.expected;
        Ok(())
    }

    /// Runs a contest program in a new child for each test, until it does not pass one.
    fn run_stdio(
        &mut self,
        imports: Imports,
        request: Request<'_>,
        tests: &StdioTests,
    ) -> Result<Outcome, Error> {
        let mut slowest = Duration::ZERO;
        let mut most_steps = 0;
        let mut last_pass = None;
        for test in tests.list.iter() {
            let mut request = request;
            request.stdin = test.input.as_bytes();
            let output_room = OUTPUT_FACTOR * test.output.len() as u64;
            request.limits.output = request.limits.output.max(output_room);

            let exit = self.servers.run(&self.shared, imports, request)?;
            let mut outcome = judge::by_output(&exit, test, tests);
            slowest = slowest.max(outcome.cpu);
            most_steps = most_steps.max(outcome.steps);
            outcome.cpu = slowest;
            outcome.steps = most_steps;
            if !outcome.passed() {
                return Ok(outcome);
            }
            last_pass = Some(outcome);
        }
        last_pass.ok_or_else(|| Error::Fault {
            action: "judge a program",
            cause: "it has no tests".to_owned(),
        })
    }

    /// Runs a contest program in a new child for each input, until it runs out of time.
    fn run_unanswered<'a>(
        &mut self,
        imports: Imports,
        mut request: Request<'a>,
        inputs: &'a [String],
    ) -> Result<Executed, Error> {
        let mut replies = vec![Reply::TooCostly; inputs.len()];
        for (input, reply) in inputs.iter().zip(&mut replies) {
            request.stdin = input.as_bytes();
            let exit = self.servers.run(&self.shared, imports, request)?;
            if exit.timed_out {
                break;
            }
            *reply = Reply::of(&exit);
        }
        replies::record(&replies)
    }

    fn compile_tests(&mut self, tests: &FunctionTests) -> Result<Compiled, Error> {
        if let Some(code) = lock(&self.shared.compiled_tests).get(&tests.code_key) {
            return Ok(Compiled::Code(code));
        }

        let unit = if tests.explain {
            Unit::ExplainedTests
        } else {
            Unit::Tests
        };
        let compiled = self.compile(unit, &tests.code)?;
        if let Compiled::Code(code) = &compiled {
            lock(&self.shared.compiled_tests).insert(&tests.code_key, Arc::clone(code));
        }
        Ok(compiled)
    }

    /// Tries once more if the compiler died, since that may be another's doing.
    fn compile(&mut self, unit: Unit, source: &str) -> Result<Compiled, Error> {
        match self.compiler.compile(&self.shared.host, unit, source) {
            Ok(Compiled::Failed {
                verdict: Verdict::Crash,
                ..
            })
            | Err(_) => self.compiler.compile(&self.shared.host, unit, source),
            Ok(compiled) => Ok(compiled),
        }
    }
}
