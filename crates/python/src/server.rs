//! A CPython fork server, seen from outside. `python/bugsmith_server.py` is its other half.
//!
//! One byte on the socket asks for a run, and the answer is the child's wait status and CPU time.
//! Data travels in two files in memory, which `request.rs` and `report.rs` describe.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use bugsmith_jail::{
    ChildFilter, Error, Exit, PLACEHOLDER, ResourceLimit, RunWatch, fault, memory_file, room,
};
use rustix::fs::OFlags;
use rustix::process::{Pid, Resource, Signal};
use rustix::rand::{GetRandomFlags, getrandom};

use crate::helper::{Helper, InProject, Launch, Waited, modules};
use crate::imports::Imports;
use crate::report::{Nonce, ReportFile};
use crate::request::{Request, Task};
use crate::runtime::Runtime;

const MODULES: &str = modules!(
    "bugsmith_confinement",
    "bugsmith_explain",
    "bugsmith_checks",
    "bugsmith_loops",
    "bugsmith_parts",
    "bugsmith_server"
);

/// Contest programs recurse deeply, and before Python 3.11 each call takes C stack. Some raise
/// this limit themselves, which does no harm, since the stack counts towards their memory.
const STACK: ResourceLimit = ResourceLimit::new(Resource::Stack, 1 << 30).soft();
/// Each thread takes this much too, so a project's tests get no more than a shell gives them.
const USUAL_STACK: ResourceLimit = ResourceLimit::new(Resource::Stack, 8 << 20).soft();
/// The interpreter's address space, where `/proc` does not tell it.
const ASSUMED_FOOTPRINT: u64 = 256 << 20;

/// What the start of the control file says about the present child.
struct ChildState {
    pid: Option<Pid>,
    /// Whether it is confined, and about to run the program or past that.
    has_started: bool,
}

pub(crate) struct Server {
    helper: Helper,
    control: File,
    report: ReportFile,
    /// The bytes of address space that the interpreter takes by itself.
    footprint: u64,
}

impl Server {
    pub(crate) fn start(runtime: &Runtime, imports: Imports) -> Result<Self, Error> {
        let mut arguments = vec![imports.modules().into()];
        for folder in &runtime.python.module_path {
            arguments.push(folder.into());
        }
        Self::launch(runtime, MODULES, arguments, None)
    }

    /// Starts a server of other `modules`, which speak the same protocol.
    pub(crate) fn start_in_project(
        runtime: &Runtime,
        modules: &str,
        arguments: Vec<OsString>,
        in_project: InProject<'_>,
    ) -> Result<Self, Error> {
        Self::launch(runtime, modules, arguments, Some(in_project))
    }

    fn launch(
        runtime: &Runtime,
        modules: &str,
        own_arguments: Vec<OsString>,
        in_project: Option<InProject<'_>>,
    ) -> Result<Self, Error> {
        let mut arguments = confinement_arguments(runtime).map_err(fault("start Python"))?;
        arguments.extend(own_arguments);
        let control = memory_file::create().map_err(fault("start Python"))?;
        let report = memory_file::create().map_err(fault("start Python"))?;
        let launch = Launch {
            modules,
            files: &[&control, &report],
            arguments,
            limit: if in_project.is_some() {
                USUAL_STACK
            } else {
                STACK
            },
            in_project,
        };
        let helper = Helper::start(runtime, launch)?;
        room::mark_unused(&helper.scratch);

        Ok(Self {
            footprint: address_space(helper.pid()).unwrap_or(ASSUMED_FOOTPRINT),
            helper,
            control,
            report: ReportFile(report),
        })
    }

    /// Runs one child, and removes the files that it left.
    pub(crate) fn run(&mut self, request: &Request<'_>) -> Result<Exit, Error> {
        let mut exit = self
            .run_child(request)
            .map_err(|cause| self.helper.fault("run a program", cause))?;
        room::check_and_clear(&self.helper.scratch, &mut exit)?;
        Ok(exit)
    }

    fn run_child(&mut self, request: &Request<'_>) -> io::Result<Exit> {
        let mut nonce = Nonce::default();
        getrandom(&mut nonce, GetRandomFlags::empty())?;
        let encoded = request.encode(&nonce, self.footprint);
        self.control.write_all_at(&encoded, 0)?;
        self.reset_files(request.stdin)?;

        self.helper.send(b"r")?;
        let mut watch = RunWatch::new(request.limits);
        let waited = self.helper.wait(|| self.kill_if_overdue(&mut watch))?;
        let [wait_status, cpu_nanoseconds] = self.helper.receive_numbers()?;
        if !self.child_state()?.has_started {
            return Err(io::Error::other("the child ended before its program began"));
        }

        let streams = &self.helper.streams;
        let stdout_bytes = streams.stdout.metadata()?.len();
        let stderr_bytes = streams.stderr.metadata()?.len();
        let output = match request.task {
            Task::Contest => memory_file::read_at(&streams.stdout, 0, stdout_bytes)?,
            Task::Record | Task::Mark | Task::Pytest => self.report.recording()?,
            Task::Check | Task::Replay => Vec::new(),
        };

        let cpu = Duration::from_nanos(cpu_nanoseconds);
        Ok(Exit {
            status: ExitStatus::from_raw(wait_status as i32),
            cpu,
            slowest_call: watch.slowest_call(),
            slept: watch.slept(),
            last_call: self.report.call(),
            timed_out: waited == Waited::GaveUp || cpu > request.limits.cpu,
            was_stopped: watch.saw_it_stopped(),
            output_is_full: stdout_bytes.max(stderr_bytes) >= request.output_limit(),
            report: self.read_report(&nonce)?,
            output,
        })
    }

    /// Empties the streams and the report, and fills standard input.
    fn reset_files(&self, stdin: &[u8]) -> io::Result<()> {
        let streams = &self.helper.streams;
        for mut file in [
            &streams.stdin,
            &streams.stdout,
            &streams.stderr,
            &self.report.0,
        ] {
            file.set_len(0)?;
            // The last child shared the offset and flags with us, and may have changed them.
            file.rewind()?;
            rustix::fs::fcntl_setfl(file, OFlags::empty())?;
        }
        streams.stdin.write_all_at(stdin, 0)
    }

    /// Returns whether the child has had its time, and was killed for it.
    fn kill_if_overdue(&self, watch: &mut RunWatch) -> io::Result<bool> {
        let child = self.child_state()?;
        if let Some(pid) = child.pid
            && child.has_started
            && watch.is_over(pid, self.report.call())
        {
            // This fails if it has ended by itself in the meantime.
            let _ = rustix::process::kill_process(pid, Signal::KILL);
            return Ok(true);
        }
        Ok(false)
    }

    fn child_state(&self) -> io::Result<ChildState> {
        let mut words = [[0; 8]; 2];
        self.control.read_exact_at(words.as_flattened_mut(), 0)?;
        let pid = u64::from_le_bytes(words[0]);
        let started_flag = u64::from_le_bytes(words[1]);
        Ok(ChildState {
            pid: i32::try_from(pid).ok().and_then(Pid::from_raw),
            has_started: started_flag != 0,
        })
    }

    fn read_report(&self, nonce: &Nonce) -> io::Result<Option<String>> {
        // The scratch folder's name is random, and evidence must be the same in every run.
        let scratch = self.helper.scratch.path().to_string_lossy();
        let account = self.report.account(nonce)?;
        Ok(account.map(|text| text.replace(&*scratch, "<scratch>")))
    }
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
