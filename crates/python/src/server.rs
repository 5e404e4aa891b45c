//! A CPython fork server, seen from outside. `python/bugsmith_server.py` is its other half.
//!
//! One byte on the socket asks for a run, and the answer is the child's wait status and CPU time.
//! Data travels in two files in memory, which `request.rs` and `report.rs` describe.

use std::ffi::OsString;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::{fs, io};

use bugsmith_jail::{
    ChildFilter, Error, Exit, Inventory, PLACEHOLDER, ResourceLimit, RunWatch, fault, room,
};
use rustix::process::{Pid, Resource, Signal, kill_process};

use crate::desk::Desk;
use crate::examiner::{Examiner, SampleSide};
use crate::helper::{Helper, Launch};
use crate::imports::Imports;
use crate::last_words::LastWords;
use crate::looks::{self, Looks};
use crate::pytest::InProject;
use crate::request::{RUN, Request, STAYS};
use crate::runtime::Runtime;
use crate::socket::wait_a_tick;

/// Contest programs recurse deeply, and before Python 3.11 each call takes C stack. Some raise
/// this limit themselves, which does no harm, since the stack counts towards their memory.
const STACK: ResourceLimit = ResourceLimit::new(Resource::Stack, 1 << 30).soft();
/// Each thread takes this much too, so a project's tests get no more than a shell gives them.
const USUAL_STACK: ResourceLimit = ResourceLimit::new(Resource::Stack, 8 << 20).soft();
/// The interpreter's address space, where `/proc` does not tell it.
const ASSUMED_FOOTPRINT: u64 = 256 << 20;

pub(crate) struct Server {
    helper: Helper,
    desk: Desk,
    /// Only a server that isolates samples has one.
    examiner: Option<Examiner>,
    /// Only a server in a project has one. Any other's folder is emptied after each run.
    inventory: Option<Inventory>,
    /// Whether a run has changed a file for good, or we have killed a child that had just
    /// answered, so that another answer follows.
    is_spoilt: bool,
    /// The bytes of address space that the interpreter takes by itself.
    footprint: u64,
}

/// What sets one kind of server apart.
pub(crate) struct Design<'a> {
    /// Its code, as [`Launch`] takes it.
    pub(crate) modules: &'a [u8],
    /// The code that only a child loads. The server finds it in the control file.
    pub(crate) later_modules: &'a [u8],
    /// What its `main` takes after the descriptors and the filters.
    pub(crate) arguments: Vec<OsString>,
    pub(crate) has_examiner: bool,
    pub(crate) in_project: Option<InProject<'a>>,
}

impl<'a> Design<'a> {
    /// A server of single programs, which has loaded these `imports`.
    pub(crate) fn of_programs(runtime: &Runtime, modules: &'a [u8], imports: Imports) -> Self {
        let mut arguments = vec![imports.modules().into()];
        for folder in &runtime.python.module_path {
            arguments.push(folder.into());
        }
        Self {
            modules,
            later_modules: &[],
            arguments,
            has_examiner: false,
            in_project: None,
        }
    }
}

impl Server {
    pub(crate) fn start(runtime: &Runtime, design: Design<'_>) -> Result<Self, Error> {
        let unstarted = fault("start Python");
        let desk = Desk::new().map_err(&unstarted)?;
        desk.control
            .write_all_at(design.later_modules, 0)
            .map_err(&unstarted)?;
        let examiner = design.has_examiner.then(Examiner::new).transpose();
        let mut examiner = examiner.map_err(&unstarted)?;

        let mut inherited = vec![
            desk.control.as_raw_fd(),
            desk.report.0.as_raw_fd(),
            desk.errands.their_end().as_raw_fd(),
        ];
        let mut arguments: Vec<OsString> = inherited.iter().map(|fd| in_words(&[*fd])).collect();
        arguments.extend(confinement_arguments(runtime).map_err(&unstarted)?);
        arguments.extend(design.arguments);
        if let Some(examiner) = &examiner {
            arguments.push(in_words(&examiner.descriptors()));
            inherited.extend(examiner.descriptors());
        }

        let launch = Launch {
            modules: design.modules,
            streams: desk.streams.try_clone().map_err(&unstarted)?,
            inherited,
            arguments,
            limit: match design.in_project {
                Some(_) => USUAL_STACK,
                None => STACK,
            },
            errands: Some(&desk.errands),
            in_project: design.in_project,
        };
        let helper = Helper::start(runtime, launch)?;
        room::mark_unused(&helper.scratch);
        let inventory = design.in_project.map(|_| Inventory::take(&helper.scratch));
        let inventory = inventory.transpose().map_err(&unstarted)?;
        if let Some(examiner) = &mut examiner {
            examiner.forget_their_socket();
        }

        Ok(Self {
            footprint: address_space(helper.pid()).unwrap_or(ASSUMED_FOOTPRINT),
            helper,
            desk,
            examiner,
            inventory,
            is_spoilt: false,
        })
    }

    /// Runs a child, and another if a look has cut the first short in vain, or may have changed
    /// its end.
    pub(crate) fn run(&mut self, request: &Request<'_>) -> Result<Exit, Error> {
        let mut exit = self.run_child(request)?;
        if request.looks == Looks::BySteps
            && let Some(LastWords::HandsOver(description)) = self.desk.last_words(exit.status)
        {
            if looks::runs_out_of_steps(&description, request.limits) {
                exit.timed_out = true;
            } else {
                exit = self.run_child(&Request {
                    hands_over: false,
                    ..*request
                })?;
            }
        }

        // A look takes a few frames, which the deepest call of a recursion does not have.
        let has_looked = self.desk.was_invited || request.looks == Looks::BySteps;
        let report = exit.report.as_deref().unwrap_or_default();
        if has_looked && report.contains("RecursionError") && self.is_fit() {
            return self.run_child(&Request {
                looks: Looks::Never,

                ..*request
            });
        }
        Ok(exit)
    }

    /// Runs one child, and removes the files that it left.
    fn run_child(&mut self, request: &Request<'_>) -> Result<Exit, Error> {
        let exit = match &mut self.examiner {
            Some(examiner) => {
                let sample = SampleSide {
                    helper: &self.helper,
                    desk: &mut self.desk,
                    footprint: self.footprint,
                };
                examiner.run(sample, request)
            }
            None => self.run_alone(request),
        };
        let mut exit = exit.map_err(|cause| self.helper.fault("run a program", cause))?;
        match &mut self.inventory {
            Some(inventory) => self.is_spoilt |= !inventory.restore(&mut exit)?,
            None => room::check_and_clear(&self.helper.scratch, &mut exit)?,
        }
        Ok(exit)
    }

    /// Gives new content to a file that a server in a project has at this `path` in its folder.
    pub(crate) fn overwrite(&mut self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        let inventory = self.inventory.as_mut().ok_or(io::ErrorKind::NotFound)?;
        inventory.overwrite(&self.helper.scratch.path().join(path), bytes)
    }

    /// Whether it can serve another run.
    pub(crate) fn is_fit(&self) -> bool {
        !self.is_spoilt && !self.examiner.as_ref().is_some_and(Examiner::was_killed)
    }

    fn run_alone(&mut self, request: &Request<'_>) -> io::Result<Exit> {
        self.desk.prepare(request, self.footprint)?;
        let Helper {
            socket, scratch, ..
        } = &self.helper;
        socket.send(RUN)?;

        let mut watch = RunWatch::new(request.limits).with_call_limits(request.call_limits);
        while wait_a_tick(&[socket], &[&self.desk.errands], scratch)?.is_none() {
            let processes = self.running_processes()?;
            if watch.is_over(&processes, self.desk.report.call()) {
                for pid in processes {
                    // This fails if it has ended by itself in the meantime.
                    let _ = kill_process(pid, Signal::KILL);
                }
            }
            self.desk.invite_look(request)?;
        }
        let answer = socket.receive_numbers()?;
        let mut exit = self.desk.exit(request, answer, scratch.path())?;
        watch.complete(&mut exit);
        self.is_spoilt = exit.timed_out && answer[0] == STAYS;
        Ok(exit)
    }

    /// There are none until the child is confined.
    fn running_processes(&self) -> io::Result<Vec<Pid>> {
        let Some(child) = self.desk.started_child()? else {
            return Ok(Vec::new());
        };
        // A project's tests may start more. In a namespace, the child's id is also not ours.
        let mut processes = Vec::new();
        if self.inventory.is_some() {
            processes = self.helper.process.descendants();
        }
        if !self.helper.process.has_namespaces() && !processes.contains(&child) {
            processes.push(child);
        }
        Ok(processes)
    }
}

fn in_words(descriptors: &[RawFd]) -> OsString {
    let words: Vec<String> = descriptors.iter().map(RawFd::to_string).collect();
    words.join(" ").into()
}

/// The arguments that a server's `main` takes first, after its descriptors.
fn confinement_arguments(runtime: &Runtime) -> io::Result<Vec<OsString>> {
    Ok(vec![
        runtime
            .jail
            .child_filter(ChildFilter::SingleProcess)?
            .into(),
        runtime.jail.child_filter(ChildFilter::Witness)?.into(),
        PLACEHOLDER.to_string().into(),
    ])
}

/// The bytes of address space that a process takes.
fn address_space(pid: Pid) -> Option<u64> {
    let statistics = fs::read_to_string(format!("/proc/{pid}/statm")).ok()?;
    let pages: u64 = statistics.split(' ').next()?.parse().ok()?;
    Some(pages * rustix::param::page_size() as u64)
}
