//! One worker's fork servers.

use std::collections::HashMap;

use bugsmith_jail::{Error, Exit, run_undisturbed};

use crate::compiler::Compiler;
use crate::helper::modules;
use crate::imports::Imports;
use crate::looks::PROVING_MODULES;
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
    "bugsmith_looks",
    "bugsmith_stay",
    "bugsmith_bodies",
    "bugsmith_checks",
    "bugsmith_digest",
    "bugsmith_parts",
    "bugsmith_server"
);
const PLAIN_MODULES: &str = modules!(
    "bugsmith_stateless",
    "bugsmith_series",
    "bugsmith_contest",
    "bugsmith_plain_server"
);
const SHARING_MODULES: &str = modules!(
    "bugsmith_precedent",
    "bugsmith_exam",
    "bugsmith_lies",
    "bugsmith_guard",
    "bugsmith_sharing",
    "bugsmith_sharing_server"
);
const ISOLATING_MODULES: &str = modules!(
    "bugsmith_precedent",
    "bugsmith_exam",
    "bugsmith_kind",
    "bugsmith_objects",
    "bugsmith_arrays",
    "bugsmith_kinds",
    "bugsmith_stand_ins",
    "bugsmith_subclasses",
    "bugsmith_values",
    "bugsmith_link",
    "bugsmith_candidate",
    "bugsmith_caution",
    "bugsmith_pipes",
    "bugsmith_rows",
    "bugsmith_examination",
    "bugsmith_examiner",
    "bugsmith_isolating_server"
);

/// Which server a run needs. All that a server has loaded makes each of its forks slower.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Need {
    pub(crate) imports: Imports,
    pub(crate) role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// It runs mutants, references and contest programs.
    Plain,
    /// It runs a sample of a function in one process with its tests.
    Sharing,
    /// It runs a sample of a function, and has an examiner for the tests.
    Isolating,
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
    let own_modules = match need.role {
        Role::Plain => PLAIN_MODULES,
        Role::Sharing => SHARING_MODULES,
        Role::Isolating => ISOLATING_MODULES,
    };
    let modules = compiler.compile_modules(runtime, &[COMMON_MODULES, own_modules])?;
    let later_modules = compiler.compile_modules(runtime, &[PROVING_MODULES])?;
    let design = Design {
        later_modules: &later_modules,
        has_examiner: need.role == Role::Isolating,
        ..Design::of_programs(runtime, &modules, need.imports)
    };
    Server::start(runtime, design)
}
