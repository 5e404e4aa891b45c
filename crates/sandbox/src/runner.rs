//! Runs one job at a time: from the cache if it can, else on the fork server that suits it.

use std::collections::HashMap;
use std::os::unix::process::ExitStatusExt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use bugsmith_records::{Failure, IoTest, Verdict, content_key};

use crate::cache::Cache;
use crate::compiler::{Compiled, Compiler, Unit};
use crate::helper::Host;
use crate::job::{Imports, Kind};
use crate::log::{self, Origin};
use crate::server::{Exit, Request, Server};
use crate::{Error, Job, Outcome, judge};

/// The most bytes of compiled tests that are kept in memory.
const COMPILED_BYTES: usize = 48 << 20;

/// What all runners of a sandbox share.
pub(crate) struct Shared {
    pub(crate) host: Host,
    pub(crate) cache: Option<Mutex<Cache>>,
    /// Everything outside a job that could change its verdict.
    pub(crate) identity: String,
    pub(crate) compiled: Mutex<CompiledTests>,
    pub(crate) runs: AtomicUsize,
}

/// Compiling the tests is most of the cost of a short run, so it is done once for all programs of a problem.
#[derive(Default)]
pub(crate) struct CompiledTests {
    by_key: HashMap<String, Arc<[u8]>>,
    bytes: usize,
}

/// One worker's access to the sandbox.
pub struct Runner {
    servers: [Option<Server>; 3],
    compiler: Compiler,
    shared: Arc<Shared>,
    /// The processor to which this runner keeps, if any.
    pub(crate) processor: Option<usize>,
}

impl Runner {
    pub(crate) fn new(shared: Arc<Shared>, processor: Option<usize>) -> Self {
        Self {
            servers: [None, None, None],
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

    fn execute(&mut self, job: Job<'_>) -> Result<Outcome, Error> {
        let Job {
            program,
            tests,
            limits,
        } = job;
        let imports = Imports::of(program).max(tests.imports);
        let unit = if limits.steps.is_some() {
            Unit::CountedProgram
        } else {
            Unit::Program
        };
        let program = match self.compile(unit, program)? {
            Ok(program) => program,
            Err((verdict, cause)) => {
                return Ok(Outcome::unrun(verdict, Failure::from_message(cause)));
            }
        };
        let request = Request {
            program: &program,
            limits,
            checks: None,
            stdin: &[],
        };
        match &tests.kind {
            Kind::Compile => Ok(Outcome::unrun(Verdict::Pass, Failure::default())),
            Kind::Stdio(tests) => self.run_each(imports, request, tests),
            Kind::Function {
                code,
                entry_point,
                explain,
            } => match self.compile_tests(&tests.key, code, *explain)? {
                Ok(tests) => Ok(judge::by_report(&self.fork(
                    imports,
                    &Request {
                        checks: Some((&tests, entry_point)),
                        ..request
                    },
                )?)),
                Err((_, cause)) => Ok(Outcome::unrun(
                    Verdict::Error,
                    Failure::from_message(format!("the tests do not compile: {cause}")),
                )),
            },
        }
    }

    /// A compiler that something else killed gets one more try.
    fn compile(&mut self, unit: Unit, source: &str) -> Result<Compiled, Error> {
        let mut attempt = || self.compiler.compile(&self.shared.host, unit, source);
        attempt().or_else(|_| attempt())
    }

    fn compile_tests(&mut self, key: &str, source: &str, explain: bool) -> Result<Compiled, Error> {
        if let Some(code) = lock(&self.shared.compiled).by_key.get(key) {
            return Ok(Ok(Arc::clone(code)));
        }
        let compiled = self.compile(
            if explain {
                Unit::ExplainedTests
            } else {
                Unit::Tests
            },
            source,
        )?;
        Ok(compiled.inspect(|code| {
            let mut kept = lock(&self.shared.compiled);
            if kept.bytes + code.len() > COMPILED_BYTES {
                *kept = CompiledTests::default();
            }
            kept.bytes += code.len();
            kept.by_key.insert(key.to_owned(), Arc::clone(code));
        }))
    }

    /// Stops at the first test that is not passed.
    fn run_each(
        &mut self,
        imports: Imports,
        request: Request<'_>,
        tests: &[IoTest],
    ) -> Result<Outcome, Error> {
        let mut outcome = None;
        let mut slowest = Duration::ZERO;
        for test in tests {
            let mut limits = request.limits;
            limits.output = limits.output.max(4 * test.output.len() as u64);
            let exit = self.fork(
                imports,
                &Request {
                    limits,
                    stdin: test.input.as_bytes(),
                    ..request
                },
            )?;
            slowest = slowest.max(exit.cpu);
            if !outcome
                .insert(Outcome {
                    cpu: slowest,
                    ..judge::by_output(&exit, test)
                })
                .passed()
            {
                break;
            }
        }
        outcome.ok_or(Error::Fault {
            action: "judge a program",
            cause: "it has no tests".to_owned(),
        })
    }

    /// A server that died, or a child that something else killed (the kernel, short of memory), gets one more try.
    fn fork(&mut self, imports: Imports, request: &Request<'_>) -> Result<Exit, Error> {
        match self.fork_once(imports, request) {
            Ok(exit) if exit.timed_out || exit.status.signal() != Some(libc::SIGKILL) => Ok(exit),
            _ => self.fork_once(imports, request),
        }
    }

    fn fork_once(&mut self, imports: Imports, request: &Request<'_>) -> Result<Exit, Error> {
        let slot = &mut self.servers[imports as usize];
        let mut server = slot
            .take()
            .map_or_else(|| Server::start(&self.shared.host, imports), Ok)?;
        self.shared.runs.fetch_add(1, Ordering::Relaxed);
        let exit = server.run(request)?;
        // Without seccomp a program can fork, and only the end of its server ends what it started.
        *slot = self.shared.host.seccomp.then_some(server);
        Ok(exit)
    }
}

/// Nothing that these locks guard can be left half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
