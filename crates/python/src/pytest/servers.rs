//! One worker's copy of a project, and its two fork servers.
//!
//! `python/bugsmith_pytest_server.py` is their other half, and says how they differ.

use std::ffi::OsString;
use std::time::Duration;

use bugsmith_jail::{ChildFilter, Error, Exit, fault, run_undisturbed};
use bugsmith_records::Project;

use super::{Checkout, PytestOrder};
use crate::helper::{InProject, modules};
use crate::request::{Request, Task};
use crate::runtime::Runtime;
use crate::server::{Design, Server};

const MODULES: &str = modules!(
    "bugsmith_confinement",
    "bugsmith_errands",
    "bugsmith_request",
    "bugsmith_lies",
    "bugsmith_guard",
    "bugsmith_guarded_code",
    "bugsmith_types",
    "bugsmith_observers",
    "bugsmith_swap",
    "bugsmith_pytest_options",
    "bugsmith_pytest_session",
    "bugsmith_pytest_server"
);

/// What a child of the collected server says in place of a verdict, if it cannot do the run.
const NEEDS_FRESH_START: &str = "needs_fresh_start";
/// A fresh start collects the tests first, for which the limits of a swap have no room.
const COLLECTION_CPU: Duration = Duration::from_secs(10);

pub(crate) struct PytestServers {
    /// Each is started when it is first needed.
    fresh: Option<Server>,
    collected: Option<Server>,
    checkout: Checkout,
    /// The servers' seed of Python's hashes.
    seed: u32,
}

impl PytestServers {
    pub(crate) fn new(project: &Project, seed: u32) -> Result<Self, Error> {
        Ok(Self {
            fresh: None,
            collected: None,
            checkout: Checkout::new(project).map_err(fault("copy the project"))?,
            seed,
        })
    }

    pub(crate) fn are_for(&self, project: &Project, seed: u32) -> bool {
        self.checkout.project.key() == project.key() && self.seed == seed
    }

    pub(crate) fn run(
        &mut self,
        runtime: &Runtime,
        order: &PytestOrder<'_>,
    ) -> Result<Exit, Error> {
        let json = order.to_json();
        let mut request = Request::new(Task::Pytest, json.as_bytes(), order.limits);

        if !order.starts_afresh {
            let exit = self.fork_undisturbed(runtime, Kind::Collected, order, request)?;
            let report = exit.report.as_deref().unwrap_or_default();
            if !report.starts_with(NEEDS_FRESH_START) {
                return Ok(exit);
            }
            let limits = &mut request.limits;
            limits.cpu = limits.cpu.saturating_add(COLLECTION_CPU);
            limits.cpu_per_call = limits.cpu_per_call.map(|cpu| cpu.max(COLLECTION_CPU));
        }
        self.fork_undisturbed(runtime, Kind::Fresh, order, request)
    }

    fn fork_undisturbed(
        &mut self,
        runtime: &Runtime,
        kind: Kind,
        order: &PytestOrder<'_>,
        request: Request<'_>,
    ) -> Result<Exit, Error> {
        run_undisturbed(runtime.jail.has_seccomp(), |witnessed_signal| {
            let request = Request {
                witnessed_signal,
                ..request
            };
            self.fork(runtime, kind, order, &request)
        })
    }

    fn fork(
        &mut self,
        runtime: &Runtime,
        kind: Kind,
        order: &PytestOrder<'_>,
        request: &Request<'_>,
    ) -> Result<Exit, Error> {
        let unpatchable = fault("patch its copy of the project");
        let mut server = match self.slot(kind).take() {
            Some(server) => server,
            None => {
                // A server must import the unchanged project.
                self.checkout.apply(None).map_err(&unpatchable)?;
                self.start(runtime, kind)?
            }
        };

        self.checkout
            .apply(order.patch.as_ref())
            .map_err(&unpatchable)?;
        runtime.count_run();
        let exit = server.run(request)?;
        *self.slot(kind) = Some(server);
        Ok(exit)
    }

    fn slot(&mut self, kind: Kind) -> &mut Option<Server> {
        match kind {
            Kind::Fresh => &mut self.fresh,
            Kind::Collected => &mut self.collected,
        }
    }

    fn start(&self, runtime: &Runtime, kind: Kind) -> Result<Server, Error> {
        let forking_child = runtime
            .jail
            .child_filter(ChildFilter::Forking)
            .map_err(fault("start Python"))?;
        let kind_name = match kind {
            Kind::Fresh => "fresh",
            Kind::Collected => "collected",
        };
        let mut arguments = vec![forking_child.into(), kind_name.into()];
        let pytest_arguments = &self.checkout.project.facts().pytest_arguments;
        arguments.extend(pytest_arguments.iter().map(OsString::from));

        let in_project = InProject {
            checkout: &self.checkout,
            hash_seed: self.seed,
        };
        let design = Design {
            modules: MODULES.as_bytes(),
            arguments,
            later_modules: &[],
            has_examiner: false,
            in_project: Some(in_project),
        };
        Server::start(runtime, design)
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Fresh,
    Collected,
}
