//! A long-lived CPython that turns source into marshalled code. `python/bugsmith_compiler.py` is its other half.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::sync::Arc;
use std::time::Duration;

use bugsmith_records::Verdict;
use rustix::process::Resource;

use crate::Error;
use crate::error::fault;
use crate::helper::{Helper, Host, Launch, modules};
use crate::watch::Watch;

pub(crate) const MODULES: &str = modules!("bugsmith_steps", "bugsmith_compiler");

/// Compiling is not charged to a program, but it must end.
const CPU: Duration = Duration::from_secs(60);
const MEMORY: u64 = 4 << 30;

#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Program,
    CountedProgram,
    Tests,
    ExplainedTests,
}

/// Marshalled code, or the verdict on a source that gave none, with the reason.
pub(crate) type Compiled = Result<Arc<[u8]>, (Verdict, String)>;

/// Starts its process when first needed, and again after a source that broke it.
#[derive(Default)]
pub(crate) struct Compiler(Option<Helper>);

impl Compiler {
    pub(crate) fn compile(
        &mut self,
        host: &Host,
        unit: Unit,
        source: &str,
    ) -> Result<Compiled, Error> {
        let launch = Launch {
            modules: MODULES,
            files: &[],
            arguments: Vec::new(),
            limit: (Resource::As, MEMORY),
        };
        let mut helper = self
            .0
            .take()
            .map_or_else(|| Helper::start(host, launch), Ok)?;
        match exchange(&mut helper, unit, source) {
            Ok(Some(compiled)) => {
                self.0 = Some(helper);
                Ok(compiled)
            }
            Ok(None) => Ok(Err((
                Verdict::Timeout,
                "compiling it did not end".to_owned(),
            ))),
            // Old versions of CPython overflow their stack on deeply nested source.
            Err(_)
                if helper
                    .stop()
                    .is_ok_and(|status| status.signal() == Some(libc::SIGSEGV)) =>
            {
                Ok(Err((
                    Verdict::Crash,
                    "compiling it crashed the interpreter".to_owned(),
                )))
            }
            Err(cause) => Err(fault("compile a program")(helper.last_words(cause))),
        }
    }
}

/// `None` if it took too long.
fn exchange(helper: &mut Helper, unit: Unit, source: &str) -> io::Result<Option<Compiled>> {
    helper.send(
        &[
            &(unit as u64).to_le_bytes(),
            &(source.len() as u64).to_le_bytes(),
            source.as_bytes(),
        ]
        .concat(),
    )?;
    let mut watch = Watch::new(CPU);
    if helper.wait(|| Ok(watch.is_over(helper.pid())))? {
        return Ok(None);
    }
    let [compiled, size] = helper.receive()?;
    let mut body = vec![0; size as usize];
    helper.receive_bytes(&mut body)?;
    Ok(Some(if compiled == 1 {
        Ok(body.into())
    } else {
        Err((Verdict::SyntaxError, String::from_utf8_lossy(&body).into()))
    }))
}
