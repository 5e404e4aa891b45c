//! One worker's fork servers for a project, each in a copy of its own.
//!
//! `python/bugsmith_pytest_server.py` is their other half, and says how they differ.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io;
use std::time::Duration;

use bugsmith_jail::{ChildFilter, Error, Exit, fault, run_undisturbed};
use bugsmith_records::Project;
use strum::Display;
use tracing::debug;

use super::order::Patch;
use super::workplace::place_of;
use super::{InProject, PytestOrder};
use crate::helper::modules;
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
    "bugsmith_seeds",
    "bugsmith_hypothesis",
    "bugsmith_pytest_report",
    "bugsmith_pytest_causes",
    "bugsmith_pytest_collection",
    "bugsmith_reach",
    "bugsmith_shared_state",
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
    servers: HashMap<Kind, PatchedServer>,
    project: Project,
    hash_seed: u32,
}

struct PatchedServer {
    server: Server,
    /// The one file of its copy that differs from the snapshot, if any does.
    patched_path: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Display)]
#[strum(serialize_all = "snake_case")]
enum Kind {
    Fresh,
    Hasty,
    Collected,
}

impl PytestServers {
    pub(crate) fn new(project: &Project, hash_seed: u32) -> Self {
        Self {
            servers: HashMap::new(),
            project: project.clone(),
            hash_seed,
        }
    }

    pub(crate) fn are_for(&self, project: &Project, hash_seed: u32) -> bool {
        self.project.key() == project.key() && self.hash_seed == hash_seed
    }

    pub(crate) fn run(
        &mut self,
        runtime: &Runtime,
        project: &Project,
        order: &PytestOrder<'_>,
    ) -> Result<Exit, Error> {
        // It may have been surveyed since.
        self.project = project.clone();
        let mut order = order.clone();
        if !order.starts_afresh {
            let exit = self.fork_undisturbed(runtime, Kind::Collected, &order)?;
            let report = exit.report.as_deref().unwrap_or_default();
            if !report.starts_with(NEEDS_FRESH_START) {
                return Ok(exit);
            }
            let limits = &mut order.limits;
            limits.cpu = limits.cpu.saturating_add(COLLECTION_CPU);
            limits.cpu_per_call = limits.cpu_per_call.map(|cpu| cpu.max(COLLECTION_CPU));
        }
        if order.patch.is_some() {
            order.suite = project.test_ids();
        }
        let kind = if order.haste.imports_hastily {
            Kind::Hasty
        } else {
            Kind::Fresh
        };
        self.fork_undisturbed(runtime, kind, &order)
    }

    fn fork_undisturbed(
        &mut self,
        runtime: &Runtime,
        kind: Kind,
        order: &PytestOrder<'_>,
    ) -> Result<Exit, Error> {
        if order.patch.is_some() {
            debug!(start = %kind, tests = order.tests.len(), "patched");
        }
        let json = order.to_json();
        run_undisturbed(runtime.jail.has_seccomp(), |witnessed_signal| {
            let request = Request {
                witnessed_signal,
                call_limits: order.haste.limits,
                ..Request::new(Task::Pytest, json.as_bytes(), order.limits)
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
        let mut patched = match self.servers.remove(&kind) {
            Some(patched) => patched,
            None => PatchedServer {
                server: self.start(runtime, kind)?,
                patched_path: None,
            },
        };
        patched
            .apply(order.patch.as_ref(), &self.project)
            .map_err(fault("patch its copy of the project"))?;

        runtime.count_run();
        let exit = patched.server.run(request)?;
        // After a run that has changed a file of the copy, the next gets a new one.
        if patched.server.is_fit() {
            self.servers.insert(kind, patched);
        }
        Ok(exit)
    }

    fn start(&self, runtime: &Runtime, kind: Kind) -> Result<Server, Error> {
        let mut arguments = child_filters(runtime).map_err(fault("start Python"))?;
        arguments.push(kind.to_string().into());
        let modules = Vec::from_iter(self.project.packages().keys().map(String::as_str));
        arguments.push(modules.join(" ").into());
        let pytest_arguments = &self.project.facts().pytest_arguments;
        arguments.extend(pytest_arguments.iter().map(OsString::from));

        let in_project = InProject {
            project: &self.project,
            hash_seed: self.hash_seed,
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

/// The filter of a child that may start no process, and that of one that may.
fn child_filters(runtime: &Runtime) -> io::Result<Vec<OsString>> {
    let jail = &runtime.jail;
    let filters = match jail.why_no_namespaces() {
        None => [jail.child_filter(ChildFilter::ThreadsOnly)?, String::new()],
        Some(_) => [
            jail.child_filter(ChildFilter::SingleProcess)?,
            jail.child_filter(ChildFilter::Forking)?,
        ],
    };
    Ok(filters.map(OsString::from).into())
}

impl PatchedServer {
    /// Undoes the last patch, and applies this one if there is one.
    fn apply(&mut self, patch: Option<&Patch<'_>>, project: &Project) -> io::Result<()> {
        let path = patch.map(|patch| patch.path);
        if let Some(earlier) = self.patched_path.take_if(|it| Some(it.as_str()) != path) {
            let original = project.snapshot().file(&earlier).unwrap_or_default();
            self.server.overwrite(&place_of(&earlier), original)?;
        }
        if let Some(patch) = patch {
            self.patched_path = Some(patch.path.to_owned());
            let file = place_of(patch.path);
            self.server.overwrite(&file, patch.text.as_bytes())?;
        }
        Ok(())
    }
}
