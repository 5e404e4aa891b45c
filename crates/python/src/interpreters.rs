//! One worker's Python processes, and each way in which they run a program.

use std::sync::Arc;

use bugsmith_jail::{Error, Exit, Limits};
use bugsmith_records::Project;

use crate::compiler::{Compiler, Rejected, Unit};
use crate::function_tests::{FunctionTests, Placement, Precedent, Stage};
use crate::imports::Imports;
use crate::looks::{Looks, has_open_loop};
use crate::pytest::{PytestOrder, PytestServers};
use crate::request::{Request, Task};
use crate::runtime::Runtime;
use crate::series;
use crate::servers::{Need, Role, Servers};

/// A compiler and fork servers. Each is started when it is first needed.
pub struct Interpreters {
    runtime: Arc<Runtime>,
    compiler: Compiler,
    servers: Servers,
    pytest: Option<Box<PytestServers>>,
}

/// A compiled program, with the conditions of its runs.
#[derive(Clone)]
pub struct Program {
    code: Arc<[u8]>,
    imports: Imports,
    looks: Looks,
    source: Arc<str>,
    may_run_again: bool,
    /// Whether steps are limited must stay as it was compiled.
    pub limits: Limits,
    /// Unless it is zero, objects get their addresses in an order that is drawn from it.
    pub heap_seed: u64,
}

/// Compiled tests, with what a child is to do with them.
pub struct Check<'a> {
    tests: &'a FunctionTests,
    code: Arc<[u8]>,
    stage: Stage<'a>,
    placement: Placement,
    role: Role,
    pub precedent: Precedent<'a>,
    /// Whether a failure names its statement and values.
    pub explains: bool,
    /// End at the start of this call of the candidate, and report which call it is.
    pub call_to_name: Option<u64>,
}

/// Why tests were not compiled.
enum NoCode {
    Rejected(Rejected),
    Fault(Error),
}

impl Interpreters {
    pub fn new(runtime: Arc<Runtime>) -> Self {
        Self {
            runtime,
            compiler: Compiler::default(),
            servers: Servers::default(),
            pytest: None,
        }
    }

    /// Compiles a program, with the counting that its `limits` need.
    pub fn compile(
        &mut self,
        source: &str,
        limits: Limits,
        looks: Looks,
    ) -> Result<Result<Program, Rejected>, Error> {
        let unit = if limits.steps.is_some() {
            Unit::CountedProgram
        } else {
            Unit::Program
        };
        let compiled = self.compiler.compile(&self.runtime, unit, &[source])?;
        let looks = if has_open_loop(source) {
            looks
        } else {
            Looks::Never
        };
        Ok(compiled.map(|code| Program {
            code,
            looks,
            source: source.into(),
            imports: Imports::of(source),
            may_run_again: series::may_run_again(source),
            limits,
            heap_seed: 0,
        }))
    }

    /// Compiles tests, unless some worker has. Those that are to explain a failure take a little
    /// longer.
    pub fn compile_tests<'a>(
        &mut self,
        tests: &'a FunctionTests,
        stage: Stage<'a>,
        placement: Placement,
        explains: bool,
    ) -> Result<Result<Check<'a>, Rejected>, Error> {
        let unit = match stage {
            Stage::Replay { .. } | Stage::Mark { .. } => Unit::ExamOfInputs,
            Stage::Whole if placement != Placement::Plain => Unit::Exam,
            Stage::Whole | Stage::Record { .. } if explains => Unit::ExplainedTests,
            Stage::Whole | Stage::Record { .. } => Unit::Tests,
        };
        let role = if !matches!(unit, Unit::Exam | Unit::ExamOfInputs) {
            Role::Plain
        } else if placement.is_isolated() {
            Role::Isolating
        } else {
            Role::Sharing
        };
        let texts = [
            &*tests.code,
            &tests.entry_point,
            &tests.prompt,
            &tests.solution,
        ];
        let key = (tests.key.clone(), unit);
        let compiled = self.runtime.compiled_tests.get_or_make(key, || {
            let compiled = self.compiler.compile(&self.runtime, unit, &texts);
            compiled.map_err(NoCode::Fault)?.map_err(NoCode::Rejected)
        });
        match compiled {
            Ok(code) => Ok(Ok(Check {
                tests,
                code,
                stage,
                placement,
                precedent: Precedent::Unknown,
                role,
                explains: explains || matches!(stage, Stage::Replay { .. }),
                call_to_name: None,
            })),
            Err(NoCode::Rejected(rejected)) => Ok(Err(rejected)),
            Err(NoCode::Fault(error)) => Err(error),
        }
    }

    /// Runs a whole program on the `first` input, and on some of the `later` ones if one child can
    /// take them. Returns an exit for each of those.
    pub fn run_on_inputs(
        &mut self,
        program: &Program,
        first: &str,
        later: &[&str],
    ) -> Result<Vec<Exit>, Error> {
        // Only a build counts steps. A model's sample gets a fresh child for each test.
        let is_series =
            program.may_run_again && program.limits.steps.is_some() && program.heap_seed == 0;
        let later_inputs = series::encode_later_inputs(if is_series { later } else { &[] });
        let mut request = program.request(Task::Contest);
        request.stdin = first.as_bytes();
        request.tests = &later_inputs;
        let need = Need {
            imports: program.imports(),
            role: Role::Plain,
        };
        let exit = self
            .servers
            .run(&self.runtime, &mut self.compiler, need, request)?;
        Ok(series::split(exit, request.output_limit()))
    }

    /// Runs a program and its tests.
    pub fn run_with_tests(&mut self, program: &Program, check: &Check<'_>) -> Result<Exit, Error> {
        let mut request = program.request(Task::Check);
        request.tests = &check.code;
        request.entry_point = &check.tests.entry_point;
        request.placement = check.placement;
        request.precedent = check.precedent;
        request.explain = check.explains;
        request.call_to_name = check.call_to_name;
        match check.stage {
            Stage::Whole => {}
            Stage::Record { part } => {
                request.task = Task::Record;
                request.index = part;
            }
            Stage::Replay { recording, .. } => {
                request.task = Task::Replay;
                request.stdin = recording;
            }
            Stage::Mark {
                recording, first, ..
            } => {
                request.task = Task::Mark;
                request.stdin = recording;
                request.index = first as u64;
            }
        }
        let imports = match check.stage {
            Stage::Whole | Stage::Record { .. } => program.imports().max(check.tests.imports),
            Stage::Replay { .. } | Stage::Mark { .. } => program.imports(),
        };
        let need = Need {
            // Such a server loads most of the common modules anyway, and is slow to start.
            imports: match check.role {
                Role::Isolating => imports.max(Imports::Common),
                Role::Plain | Role::Sharing => imports,
            },
            role: check.role,
        };
        self.servers
            .run(&self.runtime, &mut self.compiler, need, request)
    }

    /// Runs tests of a project, in this worker's copy of it. The exit's account is a pass if pytest
    /// came to its end, and its output is for a [`PytestReport`](crate::PytestReport).
    pub fn run_pytest(
        &mut self,
        project: &Project,
        order: &PytestOrder<'_>,
    ) -> Result<Exit, Error> {
        self.pytest
            .take_if(|servers| !servers.are_for(project, order.hash_seed));
        let new_servers = || Box::new(PytestServers::new(project, order.hash_seed));
        let servers = self.pytest.get_or_insert_with(new_servers);
        servers.run(&self.runtime, project, order)
    }
}

impl Program {
    fn request(&self, task: Task) -> Request<'_> {
        Request {
            heap_seed: self.heap_seed,
            looks: self.looks,
            source: &self.source,
            ..Request::new(task, &self.code, self.limits)
        }
    }

    fn imports(&self) -> Imports {
        // The child shuffles its heap with `random`.
        if self.heap_seed == 0 {
            self.imports
        } else {
            self.imports.max(Imports::Common)
        }
    }
}
