//! One worker's copy of a project, and its two fork servers.
//!
//! `python/bugsmith_pytest_server.py` is their other half, and says how they differ.

use std::ffi::OsString;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::{Checkout, Project, PytestOrder, PytestReport};
use crate::error::fault;
use crate::helper::{InProject, modules};
use crate::interference::run_undisturbed;
use crate::request::{Request, Task};
use crate::server::{Exit, Server, filter_argument};
use crate::shared::Shared;
use crate::{Error, Runner, filter};

const MODULES: &str = modules!(
    "bugsmith_confinement",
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

impl Runner {
    /// Runs tests of a project. It never uses the cache.
    pub fn run_pytest(
        &mut self,
        project: &Project,
        order: &PytestOrder<'_>,
    ) -> Result<PytestReport, Error> {
        // They are taken out, so that a copy which could not be patched is not used again.
        let mut servers = match self.pytest_servers.take() {
            Some(it) if it.checkout.project.key == project.key && it.seed == order.seed => it,
            _ => Box::new(PytestServers {
                fresh: None,
                collected: None,
                checkout: Checkout::new(project).map_err(fault("copy the project"))?,
                seed: order.seed,
            }),
        };
        let exit = servers.run(&self.shared, order)?;
        self.pytest_servers = Some(servers);
        Ok(PytestReport::of(&exit))
    }
}

impl PytestServers {
    fn run(&mut self, shared: &Shared, order: &PytestOrder<'_>) -> Result<Exit, Error> {
        let json = order.to_json();
        let mut request = Request::new(Task::Pytest, json.as_bytes(), order.limits);
        let has_seccomp = shared.host.isolation.has_seccomp;

        if !order.starts_afresh {
            let exit = run_undisturbed(request, has_seccomp, |request| {
                self.fork(shared, Kind::Collected, order, request)
            })?;
            let report = exit.report.as_deref().unwrap_or_default();
            if !report.starts_with(NEEDS_FRESH_START) {
                return Ok(exit);
            }
            let limits = &mut request.limits;
            limits.cpu = limits.cpu.saturating_add(COLLECTION_CPU);
            limits.cpu_per_call = limits.cpu_per_call.map(|cpu| cpu.max(COLLECTION_CPU));
        }
        run_undisturbed(request, has_seccomp, |request| {
            self.fork(shared, Kind::Fresh, order, request)
        })
    }

    fn fork(
        &mut self,
        shared: &Shared,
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
                self.start(shared, kind)?
            }
        };

        self.checkout
            .apply(order.patch.as_ref())
            .map_err(&unpatchable)?;
        shared.runs.fetch_add(1, Ordering::Relaxed);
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

    fn start(&self, shared: &Shared, kind: Kind) -> Result<Server, Error> {
        let host = &shared.host;
        let forking_child = filter::for_forking_child().map_err(fault("start Python"))?;
        let kind_name = match kind {
            Kind::Fresh => "fresh",
            Kind::Collected => "collected",
        };
        let mut arguments = vec![filter_argument(host, &forking_child), kind_name.into()];
        let pytest_arguments = &self.checkout.project.facts().pytest_arguments;
        arguments.extend(pytest_arguments.iter().map(OsString::from));

        let in_project = InProject {
            checkout: &self.checkout,
            hash_seed: self.seed,
        };
        Server::start_in_project(host, MODULES, arguments, in_project)
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Fresh,
    Collected,
}
