//! A long-lived CPython that turns source into marshalled code.
//!
//! `python/bugsmith_compiler.py` is its other half. A request is a [`Unit`], the number of its
//! texts, and each text after its size. The answer is whether it compiled, a size, and then the
//! code or the error.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::time::Duration;

use bugsmith_jail::{Error, ResourceLimit, Watch, fault};
use bugsmith_records::Verdict;
use rustix::process::Resource;

use crate::desk::Streams;
use crate::helper::{Helper, Launch, modules};
use crate::runtime::Runtime;
use crate::socket::wait_a_tick;

const MODULES: &str = modules!(
    "bugsmith_steps",
    "bugsmith_script",
    "bugsmith_outline",
    "bugsmith_compiler"
);

/// Compiling is not charged to a program, but it must end.
const CPU_LIMIT: Duration = Duration::from_secs(60);
const MEMORY_LIMIT: ResourceLimit = ResourceLimit::new(Resource::As, 4 << 30);
/// After so much source, a new process takes over. From 3.12 on, CPython keeps every name that it
/// has compiled, so one process would grow for as long as samples come.
const SOURCE_BYTES_OF_A_PROCESS: usize = 8 << 20;

/// In Python's `marshal`, each of these comes before a length and the content.
const MARSHALLED_LIST: u8 = b'[';
const MARSHALLED_BYTES: u8 = b's';

/// What a source is compiled as. The Python half knows these numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Unit {
    Program = 0,
    /// A program that counts its own steps.
    CountedProgram = 1,
    Tests = 2,
    /// Tests with an index of their statements, from which a failure is explained.
    ExplainedTests = 3,
    /// Explained tests with their outline, which says how they meet a sample. The texts are the
    /// tests, the entry point, the prompt and the solution.
    Exam = 4,
    /// The same for tests with an oracle, which need only the first text.
    ExamOfInputs = 5,
    /// One of our own modules, after a line that has its name.
    Module = 6,
}

/// Why a source gave no code.
#[derive(Debug)]
pub struct Rejected {
    pub verdict: Verdict,
    pub cause: String,
}

/// Marshalled code, or why there is none.
pub(crate) type Compiled = Result<Arc<[u8]>, Rejected>;

/// Starts its process when it is first needed, and again after a source that broke it.
#[derive(Default)]
pub(crate) struct Compiler {
    helper: Option<Helper>,
    /// How much source the present process has been given.
    source_bytes: usize,
}

impl Compiler {
    /// Tries once more if the process died, since that may be another's doing.
    pub(crate) fn compile(
        &mut self,
        runtime: &Runtime,
        unit: Unit,
        texts: &[&str],
    ) -> Result<Compiled, Error> {
        match self.try_once(runtime, unit, texts) {
            Ok(Err(Rejected {
                verdict: Verdict::Crash,
                ..
            }))
            | Err(_) => self.try_once(runtime, unit, texts),
            Ok(compiled) => Ok(compiled),
        }
    }

    /// Our own modules, as a helper's loader takes them. Each group is from [`modules!`].
    ///
    /// Compiling them would be most of each server's start, so it is done once for all workers.
    pub(crate) fn compile_modules(
        &mut self,
        runtime: &Runtime,
        groups: &[&'static str],
    ) -> Result<Vec<u8>, Error> {
        let mut texts = Vec::new();
        for group in groups {
            texts.extend(group.split('\0').skip(1));
        }
        // Workers start together, and share the work if they take it in different orders.
        if runtime.takes_modules_backwards() {
            for text in texts.iter().rev() {
                self.compile_module(runtime, text)?;
            }
        }

        let mut modules = Vec::new();
        for text in texts {
            modules.push(self.compile_module(runtime, text)?);
        }
        Ok(marshalled_list(&modules))
    }

    fn compile_module(
        &mut self,
        runtime: &Runtime,
        text: &'static str,
    ) -> Result<Arc<[u8]>, Error> {
        let name = text.lines().next().unwrap_or_default();
        runtime.compiled_modules.get_or_make(name, || {
            let compiled = self.compile(runtime, Unit::Module, &[text])?;
            compiled.map_err(|rejected| Error::Fault {
                action: "start Python",
                cause: rejected.cause,
            })
        })
    }

    fn try_once(
        &mut self,
        runtime: &Runtime,
        unit: Unit,
        texts: &[&str],
    ) -> Result<Compiled, Error> {
        if self.source_bytes > SOURCE_BYTES_OF_A_PROCESS {
            *self = Self::default();
        }
        for text in texts {
            self.source_bytes += text.len();
        }

        // The helper is put back only if it answers.
        let helper = match self.helper.take() {
            Some(helper) => helper,
            None => start(runtime)?,
        };
        match exchange(&helper, unit, texts) {
            Ok(Some(compiled)) => {
                self.helper = Some(helper);
                Ok(compiled)
            }
            Ok(None) => Ok(Err(Rejected {
                verdict: Verdict::Timeout,
                cause: "compiling it did not end".to_owned(),
            })),
            Err(cause) => explain_death(helper, cause),
        }
    }
}

/// What Python's `marshal` reads as a list of these `items`.
pub(crate) fn marshalled_list(items: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut list = vec![MARSHALLED_LIST];
    list.extend((items.len() as u32).to_le_bytes());
    for item in items {
        list.push(MARSHALLED_BYTES);
        list.extend((item.as_ref().len() as u32).to_le_bytes());
        list.extend_from_slice(item.as_ref());
    }
    list
}

fn start(runtime: &Runtime) -> Result<Helper, Error> {
    let launch = Launch {
        errands: None,
        in_project: None,
        modules: MODULES.as_bytes(),
        streams: Streams::new().map_err(fault("start Python"))?,
        inherited: Vec::new(),
        arguments: Vec::new(),
        limit: MEMORY_LIMIT,
    };
    Helper::start(runtime, launch)
}

/// Sends one unit and reads the answer. Returns `None` if that takes too long.
fn exchange(helper: &Helper, unit: Unit, texts: &[&str]) -> io::Result<Option<Compiled>> {
    let mut request = Vec::from((unit as u64).to_le_bytes());
    request.extend((texts.len() as u64).to_le_bytes());
    for text in texts {
        request.extend((text.len() as u64).to_le_bytes());
        request.extend(text.as_bytes());
    }
    helper.socket.send(&request)?;

    let mut watch = Watch::new(CPU_LIMIT);
    while wait_a_tick(&[&helper.socket], &[], &helper.scratch)?.is_none() {
        if !watch.is_over(&[helper.pid()]) {
            continue;
        }
        if watch.saw_it_stopped() {
            return Err(io::Error::other("a signal stopped the compiler"));
        }
        return Ok(None);
    }

    let [has_compiled, size] = helper.socket.receive_numbers()?;
    let mut body = vec![0; size as usize];
    helper.socket.receive_bytes(&mut body)?;
    if has_compiled == 1 {
        return Ok(Some(Ok(body.into())));
    }
    Ok(Some(Err(Rejected {
        verdict: Verdict::SyntaxError,
        cause: String::from_utf8_lossy(&body).into_owned(),
    })))
}

/// Old versions of CPython overflow their stack on deeply nested source, which is the program's
/// fault. Any other end of the compiler is a fault of the sandbox.
fn explain_death(mut helper: Helper, cause: io::Error) -> Result<Compiled, Error> {
    if let Ok(status) = helper.stop()
        && status.signal() == Some(libc::SIGSEGV)
    {
        return Ok(Err(Rejected {
            verdict: Verdict::Crash,
            cause: "compiling it crashed the interpreter".to_owned(),
        }));
    }
    Err(helper.fault("compile a program", cause))
}
