//! One worker's fork servers.

use std::collections::HashMap;
use std::sync::Arc;

use bugsmith_jail::{Error, Exit, run_undisturbed};

use crate::compiler::{Compiler, Unit};
use crate::helper::modules;
use crate::imports::Imports;
use crate::request::Request;
use crate::runtime::Runtime;
use crate::server::{Design, Server};

const COMMON_MODULES: &str = modules!(
    "bugsmith_confinement",
    "bugsmith_errands",
    "bugsmith_semaphores",
    "bugsmith_request",
    "bugsmith_explain",
    "bugsmith_run",
    "bugsmith_bodies",
    "bugsmith_checks",
    "bugsmith_parts",
    "bugsmith_server"
);
const PLAIN_MODULES: &str = modules!(
    "bugsmith_loops",
    "bugsmith_contest",
    "bugsmith_plain_server"
);
const SAMPLE_MODULES: &str = modules!(
    "bugsmith_precedent",
    "bugsmith_exam",
    "bugsmith_lies",
    "bugsmith_guard",
    "bugsmith_sharing",
    "bugsmith_kinds",
    "bugsmith_stand_ins",
    "bugsmith_values",
    "bugsmith_link",
    "bugsmith_candidate",
    "bugsmith_caution",
    "bugsmith_examination",
    "bugsmith_examiner",
    "bugsmith_sample_server"
);

/// Which server a run needs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Need {
    pub(crate) imports: Imports,
    /// Whether it tests a sample of a function. The code for that would make every other fork
    /// slower.
    pub(crate) is_for_samples: bool,
}

/// A server for each [`Need`], which is started when that first arises.
#[derive(Default)]
pub(crate) struct Servers(HashMap<Need, Server>);

impl Servers {
    /// Runs a child, and another if the machine got in the way of the first.
    pub(crate) fn run(
        &mut self,
        runtime: &Runtime,
        compiler: &mut Compiler,
        need: Need,
        request: Request<'_>,
    ) -> Result<Exit, Error> {
        run_undisturbed(runtime.jail.has_seccomp(), |witnessed_signal| {
            // The server is taken out, so that one which fails is not used again.
            let mut server = match self.0.remove(&need) {
                Some(server) => server,
                None => start(runtime, compiler, need)?,
            };

            runtime.count_run();
            let exit = server.run(&Request {
                witnessed_signal,
                ..request
            })?;

            // Without seccomp a program can fork, and only the end of its server ends what it
            // started.
            if runtime.jail.has_seccomp() && server.is_fit() {
                self.0.insert(need, server);
            }
            Ok(exit)
        })
    }
}

fn start(runtime: &Runtime, compiler: &mut Compiler, need: Need) -> Result<Server, Error> {
    let modules = compiled_modules(runtime, compiler, need.is_for_samples)?;
    let design = Design {
        has_examiner: need.is_for_samples,
        ..Design::of_programs(runtime, &modules, need.imports)
    };
    Server::start(runtime, design)
}

/// Compiling our own code would be most of each server's start, so it is done once for all.
fn compiled_modules(
    runtime: &Runtime,
    compiler: &mut Compiler,
    is_for_samples: bool,
) -> Result<Arc<[u8]>, Error> {
    runtime.compiled_servers.get_or_make(is_for_samples, || {
        let own = if is_for_samples {
            SAMPLE_MODULES
        } else {
            PLAIN_MODULES
        };
        let joined = [COMMON_MODULES, own].concat();
        let texts: Vec<&str> = joined.split('\0').skip(1).collect();
        let compiled = compiler.compile(runtime, Unit::Modules, &texts)?;
        compiled.map_err(|rejected| Error::Fault {
            action: "start Python",
            cause: rejected.cause,
        })
    })
}
