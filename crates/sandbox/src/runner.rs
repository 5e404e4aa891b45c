//! Runs one job at a time: from the cache if it can, and else on the fork server that suits it.

use std::collections::HashMap;
use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bugsmith_records::{Failure, IoTest, Verdict, content_key};

use crate::cache::Cache;
use crate::compiler::{Compiled, Compiler, Unit};
use crate::helper::Host;
use crate::imports::Imports;
use crate::job::{FunctionTests, TestKind};
use crate::lock::lock;
use crate::log::{self, Origin};
use crate::server::{Checks, Exit, Request, Server};
use crate::{Error, Job, Outcome, judge};

/// The most bytes of compiled tests that are kept in memory.
const MAX_COMPILED_BYTES: usize = 48 << 20;
/// Whatever its limit, a contest program may print so many times as much as a test expects.
const OUTPUT_FACTOR: u64 = 4;

/// What all runners of a sandbox share.
pub(crate) struct Shared {
    pub(crate) host: Host,
    pub(crate) cache: Option<Mutex<Cache>>,
    /// A hash of everything outside a job that could change its verdict.
    pub(crate) identity: String,
    pub(crate) compiled_tests: Mutex<CompiledTests>,
    /// How many children have been forked.
    pub(crate) runs: AtomicUsize,
}

/// One worker's access to the sandbox.
pub struct Runner {
    /// A server for each variant of [`Imports`], which is started when it is first needed.
    servers: [Option<Server>; Imports::COUNT],
    compiler: Compiler,
    shared: Arc<Shared>,
    /// The processor to which this runner keeps, if any.
    pub(crate) processor: Option<usize>,
}

impl Runner {
    pub(crate) fn new(shared: Arc<Shared>, processor: Option<usize>) -> Self {
        Self {
            servers: Default::default(),
            compiler: Compiler::default(),
            shared,
            processor,
        }
    }

    /// Gives the job's outcome, from the cache if it is there, and logs it as a debug event.
    pub fn run(&mut self, job: Job<'_>) -> Result<Outcome, Error> {
        let start = Instant::now();
        let shared = Arc::clone(&self.shared);
        let Some(cache) = &shared.cache else {
            let outcome = self.execute(job)?;
            log::run(job, &outcome, Origin::Run, start);
            return Ok(outcome);
        };

        let key = content_key(&[
            &shared.identity,
            job.program,
            &job.tests.key,
            &format!("{:?}", job.limits),
        ]);
        let stored = lock(cache).get(&key);
        if let Some(outcome) = stored {
            log::run(job, &outcome, Origin::Cache, start);
            return Ok(outcome);
        }

        let outcome = self.execute(job)?;
        let outcome = lock(cache).put(&key, outcome);
        log::run(job, &outcome, Origin::Run, start);
        Ok(outcome)
    }

    /// Compiles the program, and runs it as its kind of tests requires.
    fn execute(&mut self, job: Job<'_>) -> Result<Outcome, Error> {
        let unit = if job.limits.steps.is_some() {
            Unit::CountedProgram
        } else {
            Unit::Program
        };
        let program = match self.compile(unit, job.program)? {
            Compiled::Code(code) => code,
            Compiled::Failed { verdict, cause } => {
                return Ok(Outcome::without_run(verdict, Failure::from_message(cause)));
            }
        };

        let imports = Imports::of(job.program).max(job.tests.imports);
        let request = Request {
            program: &program,
            limits: job.limits,
            checks: None,
            stdin: &[],
        };
        match &job.tests.kind {
            TestKind::Compile => Ok(Outcome::without_run(Verdict::Pass, Failure::default())),
            TestKind::Function(tests) => self.run_function(imports, request, &job.tests.key, tests),
            TestKind::Stdio(tests) => self.run_stdio(imports, request, tests),
        }
    }

    /// Runs the program and all of its tests in one child.
    fn run_function(
        &mut self,
        imports: Imports,
        request: Request<'_>,
        tests_key: &str,
        tests: &FunctionTests,
    ) -> Result<Outcome, Error> {
        let code = match self.compile_tests(tests_key, tests)? {
            Compiled::Code(code) => code,
            Compiled::Failed { cause, .. } => {
                let failure = Failure::from_message(format!("the tests do not compile: {cause}"));
                return Ok(Outcome::without_run(Verdict::Error, failure));
            }
        };

        let checks = Some(Checks {
            code: &code,
            entry_point: &tests.entry_point,
        });
        let exit = self.fork(imports, &Request { checks, ..request })?;
        Ok(judge::by_report(&exit))
    }

    /// Runs a contest program in a new child for each test, until it does not pass one.
    fn run_stdio(
        &mut self,
        imports: Imports,
        request: Request<'_>,
        tests: &[IoTest],
    ) -> Result<Outcome, Error> {
        let mut slowest = Duration::ZERO;
        let mut last_pass = None;
        for test in tests {
            let mut request = request;
            request.stdin = test.input.as_bytes();
            let output_room = OUTPUT_FACTOR * test.output.len() as u64;
            request.limits.output = request.limits.output.max(output_room);

            let exit = self.fork(imports, &request)?;
            slowest = slowest.max(exit.cpu);

            let mut outcome = judge::by_output(&exit, test);
            outcome.cpu = slowest;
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

    fn compile_tests(&mut self, key: &str, tests: &FunctionTests) -> Result<Compiled, Error> {
        if let Some(code) = lock(&self.shared.compiled_tests).get(key) {
            return Ok(Compiled::Code(code));
        }

        let unit = if tests.explain {
            Unit::ExplainedTests
        } else {
            Unit::Tests
        };
        let compiled = self.compile(unit, &tests.code)?;
        if let Compiled::Code(code) = &compiled {
            lock(&self.shared.compiled_tests).insert(key, Arc::clone(code));
        }
        Ok(compiled)
    }

    /// Tries once more after a fault, since something else may have killed the compiler.
    fn compile(&mut self, unit: Unit, source: &str) -> Result<Compiled, Error> {
        match self.compiler.compile(&self.shared.host, unit, source) {
            Ok(compiled) => Ok(compiled),
            Err(_) => self.compiler.compile(&self.shared.host, unit, source),
        }
    }

    /// Tries once more if the server died, or if something else killed the child.
    fn fork(&mut self, imports: Imports, request: &Request<'_>) -> Result<Exit, Error> {
        match self.fork_once(imports, request) {
            Ok(exit) if !was_killed_by_others(&exit) => Ok(exit),
            Ok(_) | Err(_) => self.fork_once(imports, request),
        }
    }

    fn fork_once(&mut self, imports: Imports, request: &Request<'_>) -> Result<Exit, Error> {
        // The server is taken out, so that one which fails is not used again.
        let slot = &mut self.servers[imports as usize];
        let mut server = match slot.take() {
            Some(server) => server,
            None => Server::start(&self.shared.host, imports)?,
        };

        self.shared.runs.fetch_add(1, Ordering::Relaxed);
        let exit = server.run(request)?;

        // Without seccomp a program can fork, and only the end of its server ends what it started.
        if self.shared.host.isolation.has_seccomp {
            *slot = Some(server);
        }
        Ok(exit)
    }
}

/// The kernel kills a child when the machine is short of memory, which is not the program's fault.
fn was_killed_by_others(exit: &Exit) -> bool {
    !exit.timed_out && exit.status.signal() == Some(libc::SIGKILL)
}

/// The marshalled code of function tests, by their keys.
///
/// Compiling the tests is most of the cost of a short run, so it is done once for all programs of
/// a problem.
#[derive(Default)]
pub(crate) struct CompiledTests {
    by_key: HashMap<String, Arc<[u8]>>,
    bytes: usize,
}

impl CompiledTests {
    fn get(&self, key: &str) -> Option<Arc<[u8]>> {
        self.by_key.get(key).cloned()
    }

    /// Forgets all the others if there is no room.
    fn insert(&mut self, key: &str, code: Arc<[u8]>) {
        if self.bytes + code.len() > MAX_COMPILED_BYTES {
            *self = Self::default();
        }
        self.bytes += code.len();
        self.by_key.insert(key.to_owned(), code);
    }
}
