//! Compiles a program once, and runs it as often as it is asked to.

use std::env;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bugsmith_files::content_key;
use bugsmith_jail::{Exit, Jail, Limits, run_undisturbed};
use bugsmith_records::Verdict;
use bugsmith_syntax::braces::{MarkedTests, first_phrase};
use bugsmith_workers::Memo;

use crate::{Build, Compiled, Compiler, Error, Executable, Host, Tests, Toolchain, Unit};

/// Once so many bytes of programs have been compiled, they are all forgotten.
const MAX_COMPILED_BYTES: usize = 256 << 20;
const MAX_MARKED_BYTES: usize = 32 << 20;
const FULL_DISK: [&str; 2] = ["No space left on device", "Disk quota exceeded"];

/// The programs of a batch, in its order. Those that are `None` must be compiled alone. It is empty
/// if all must.
type Batch = Arc<[Option<Arc<Executable>>]>;

/// A toolchain with what it has compiled. All workers share it.
pub struct Workshop {
    compiled: Memo<(String, Build), Compiled>,
    batches: Memo<(String, Build), Batch>,
    /// By the key of the tests.
    marked: Memo<String, Arc<MarkedTests>>,
    runs: AtomicUsize,
    pub toolchain: Arc<dyn Toolchain>,
    jail: Arc<Jail>,
}

impl Workshop {
    pub fn new(toolchain: Arc<dyn Toolchain>, jail: Arc<Jail>) -> Self {
        Self {
            compiled: Memo::with_budget(MAX_COMPILED_BYTES, |compiled| match compiled {
                Compiled::Executable(executable) => executable.bytes,
                Compiled::Rejected(message) => message.len(),
            }),
            batches: Memo::with_budget(MAX_COMPILED_BYTES, |batch| {
                batch
                    .iter()
                    .flatten()
                    .map(|executable| executable.bytes)
                    .sum()
            }),
            marked: Memo::with_budget(MAX_MARKED_BYTES, |marked| 2 * marked.code.len()),
            runs: AtomicUsize::new(0),
            toolchain,
            jail,
        }
    }

    /// How many times a program has been run.
    pub fn runs(&self) -> usize {
        self.runs.load(Ordering::Relaxed)
    }

    fn marked(&self, tests: &Tests) -> Result<Arc<MarkedTests>, Error> {
        let spelling = self.toolchain.spelling();
        self.marked.get_or_make(tests.key.clone(), || {
            let (_, code) = tests.after_leading_braces(spelling.table);
            Ok(spelling
                .table
                .with_marks(code, &tests.entry_point, &spelling.marks)
                .into())
        })
    }
}

/// A program to compile and to run.
#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub program: &'a str,
    /// A contest program has none.
    pub tests: Option<&'a Tests>,
    pub counts_steps: bool,
    pub build: Build,
    pub sharing: Sharing<'a>,
}

/// What a program may have in common with others.
#[derive(Clone, Copy)]
pub enum Sharing<'a> {
    /// Neither a process nor a binary.
    Nothing,
    /// A process, unless it could leave something behind there. It may also have one binary with
    /// the programs of this `batch`, of which the first is known to be right.
    Allowed { batch: &'a [String] },
}

impl Order<'_> {
    fn key_of(&self, programs: &str) -> (String, Build) {
        let tests = self.tests.map_or("", |tests| &tests.key);
        (
            content_key(&[programs, tests, &self.counts_steps.to_string()]),
            self.build,
        )
    }
}

/// One worker's compiler and process for one language.
pub struct Bench {
    compiler: Box<dyn Compiler>,
    host: Host,
    pub workshop: Arc<Workshop>,
}

impl Bench {
    pub fn new(workshop: Arc<Workshop>) -> Result<Self, Error> {
        Ok(Self {
            compiler: Arc::clone(&workshop.toolchain).compiler(Arc::clone(&workshop.jail)),
            host: Host::new(Arc::clone(&workshop.jail))?,
            workshop,
        })
    }

    pub fn compile(&mut self, order: Order<'_>) -> Result<Compiled, Error> {
        let mut was_left_out = false;
        if let Sharing::Allowed { batch } = order.sharing
            && let Some(place) = batch.iter().position(|program| program == order.program)
            && let Some(member) = self.compiled_batch(order, batch)?.get(place)
        {
            match member {
                Some(executable) => return Ok(Compiled::Executable(Arc::clone(executable))),
                None => was_left_out = true,
            }
        }
        let workshop = Arc::clone(&self.workshop);
        workshop
            .compiled
            .get_or_make(order.key_of(order.program), || {
                self.compile_or_reject(order, was_left_out)
            })
    }

    /// Only the program without our counting of steps may be rejected. That code may be to blame,
    /// and must not show in a message.
    fn compile_or_reject(
        &mut self,
        order: Order<'_>,
        is_probably_wrong: bool,
    ) -> Result<Compiled, Error> {
        if !order.counts_steps {
            return self.compile_alone(order);
        }
        let plain = Order {
            counts_steps: false,
            ..order
        };
        if is_probably_wrong && let Compiled::Rejected(message) = self.compile_alone(plain)? {
            return Ok(Compiled::Rejected(message));
        }
        match self.compile_alone(order)? {
            Compiled::Rejected(_) => self.compile_alone(plain),
            executable => Ok(executable),
        }
    }

    fn compile_alone(&mut self, order: Order<'_>) -> Result<Compiled, Error> {
        let unit = self.unit_of(order, order.program)?;
        let compiled = self.compiler.compile(&unit, order.build)?;
        // A program can make its compiler say anything.
        if let Compiled::Rejected(message) = &compiled
            && FULL_DISK
                .iter()
                .any(|words| message.contains(words) && !order.program.contains(words))
        {
            return Err(bugsmith_jail::Error::NoRoom(env::temp_dir()).into());
        }
        Ok(compiled)
    }

    fn unit_of(&self, order: Order<'_>, program: &str) -> Result<Unit, Error> {
        let marked = order
            .tests
            .map(|tests| self.workshop.marked(tests))
            .transpose()?;
        let tests = order
            .tests
            .zip(marked.as_ref().map(|marked| marked.code.as_str()));
        Ok(Unit::new(
            self.workshop.toolchain.spelling(),
            program,
            tests,
            order.counts_steps,
        ))
    }

    fn compiled_batch(&mut self, order: Order<'_>, batch: &[String]) -> Result<Batch, Error> {
        let workshop = Arc::clone(&self.workshop);
        let key = order.key_of(&content_key(batch));
        workshop
            .batches
            .get_or_make(key, || self.compile_batch(order, batch))
    }

    fn compile_batch(&mut self, order: Order<'_>, batch: &[String]) -> Result<Batch, Error> {
        let mut places = Vec::from_iter(0..batch.len());
        if order.build == Build::Optimised {
            // A program that has spoilt the checked batch would spoil this one too.
            let build = Build::Checked;
            let checked = self.compiled_batch(Order { build, ..order }, batch)?;
            places.retain(|&place| checked.get(place).is_none_or(Option::is_some));
        }
        let mut units = Vec::new();
        for &place in &places {
            units.push(self.unit_of(order, &batch[place])?);
        }
        let compiled = self.compiler.compile_together(&units, order.build)?;

        // The right program is the control: a batch must not change what the code means.
        let Some(Some(control)) = compiled.first() else {
            return Ok(Batch::default());
        };
        let exit = self.run(order, control, "", Limits::default())?;
        if !exit
            .report
            .is_some_and(|report| report.starts_with(&Verdict::Pass.to_string()))
        {
            return Ok(Batch::default());
        }
        let mut members = vec![None; batch.len()];
        for (place, executable) in places.into_iter().zip(compiled) {
            members[place] = executable.map(Arc::new);
        }
        Ok(members.into())
    }

    /// Runs the `executable` that was compiled for this `order`.
    pub fn run(
        &mut self,
        order: Order<'_>,
        executable: &Executable,
        input: &str,
        limits: Limits,
    ) -> Result<Exit, Error> {
        let workshop = &self.workshop;
        let toolchain = &workshop.toolchain;
        let spelling = toolchain.spelling();
        let leaves_nothing = |lasting| {
            let code = [order.program, order.tests.map_or("", |tests| &tests.code)];
            code.iter()
                .all(|code| first_phrase(spelling.table, code, lasting).is_none())
        };
        let is_shared = matches!(order.sharing, Sharing::Allowed { .. })
            && spelling.lasting.is_some_and(leaves_nothing);
        let marked = order
            .tests
            .map(|tests| workshop.marked(tests))
            .transpose()?
            .unwrap_or_default();

        Ok(run_undisturbed(false, |_| {
            workshop.runs.fetch_add(1, Ordering::Relaxed);
            let launch = || toolchain.launch(executable, is_shared);
            let mut ending = self
                .host
                .run(launch, executable, input, limits, is_shared)?;
            toolchain.explain(&mut ending.report, &ending.errors);
            ending.exit.report = Some(ending.report.with_check_of(&marked.checks));
            Ok(ending.exit)
        })?)
    }
}
