//! A CPython fork server, seen from outside. `python/bugsmith_server.py` is its other half.
//!
//! One byte on the socket asks for a run, and the answer is the child's wait status and CPU time.
//! Data travels in two files in memory. The *control* file holds, in this order:
//!
//! | Bytes | Written by | What |
//! | --- | --- | --- |
//! | 8 | the server | The child's process id |
//! | 8 | the child | A flag that it sets once it is confined |
//! | 16 | us | A random nonce |
//! | 4 × 8 | us | The limits on memory, output, CPU seconds and steps |
//! | 3 × 8 | us | The sizes of the three parts that follow |
//! | the rest | us | The program, the entry point and the tests |
//!
//! The child closes that file before the program starts, so what it holds can be trusted.
//!
//! The *report* file gets the nonce and then the child's account of the run. A program can write
//! to it too, so a report counts only if it starts with the nonce.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::fs::OFlags;
use rustix::process::{Pid, Resource, Signal};
use rustix::rand::{GetRandomFlags, getrandom};

use crate::confine::{ResourceLimit, within_hard_limit};
use crate::error::fault;
use crate::helper::{Helper, Host, Launch, Waited, modules};
use crate::imports::Imports;
use crate::watch::Watch;
use crate::{Error, Limits, filter, memory_file};

pub(crate) const MODULES: &str = modules!("bugsmith_explain", "bugsmith_checks", "bugsmith_server");

/// Contest programs recurse deeply, and before Python 3.11 each call takes C stack.
const STACK: ResourceLimit = ResourceLimit::new(Resource::Stack, 1 << 30);
/// The interpreter's address space, where `/proc` does not tell it.
const ASSUMED_FOOTPRINT: u64 = 256 << 20;

/// The kernel's limit on CPU time is this much above the run's. The watch acts long before it,
/// unless bugsmith itself has been suspended.
const SPARE_CPU_SECONDS: u64 = 10;
const MAX_CPU_SECONDS: u64 = 1 << 30;
/// The child passes its limits to functions that take signed numbers.
const MAX_LIMIT: u64 = i64::MAX as u64;

const MAX_REPORT_BYTES: u64 = 1 << 16;
/// The start of the control file, before the server and the child have written to it.
const EMPTY_CHILD_STATE: [u8; 16] = [0; 16];

type Nonce = [u8; 16];

/// What one child is to do.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    /// Marshalled code.
    pub(crate) program: &'a [u8],
    pub(crate) limits: Limits,
    /// It is `None` for a contest program.
    pub(crate) checks: Option<Checks<'a>>,
    pub(crate) stdin: &'a [u8],
}

/// The tests of a function.
#[derive(Clone, Copy, Default)]
pub(crate) struct Checks<'a> {
    /// Marshalled code.
    pub(crate) code: &'a [u8],
    pub(crate) entry_point: &'a str,
}

/// How a child ended.
pub(crate) struct Exit {
    pub(crate) status: ExitStatus,
    pub(crate) cpu: Duration,
    pub(crate) timed_out: bool,
    pub(crate) output_is_full: bool,
    /// What followed the nonce in the report, if the nonce was there.
    pub(crate) report: Option<String>,
    /// It is read for contest programs only.
    pub(crate) stdout: Vec<u8>,
}

/// What the start of the control file says about the present child.
struct ChildState {
    pid: Option<Pid>,
    /// Whether it is confined, and about to run the program or past that.
    has_started: bool,
}

pub(crate) struct Server {
    helper: Helper,
    control: File,
    report: File,
    /// The bytes of address space that the interpreter takes by itself.
    footprint: u64,
}

impl Server {
    pub(crate) fn start(host: &Host, imports: Imports) -> Result<Self, Error> {
        let control = memory_file::create().map_err(fault("start Python"))?;
        let report = memory_file::create().map_err(fault("start Python"))?;
        let launch = Launch {
            modules: MODULES,
            files: &[&control, &report],
            arguments: arguments(host, imports).map_err(fault("start Python"))?,
            limit: STACK,
        };
        let helper = Helper::start(host, launch)?;

        Ok(Self {
            footprint: address_space(helper.pid()).unwrap_or(ASSUMED_FOOTPRINT),
            helper,
            control,
            report,
        })
    }

    /// Runs one child, and removes the files that it left.
    pub(crate) fn run(&mut self, request: &Request<'_>) -> Result<Exit, Error> {
        let exit = self
            .run_child(request)
            .map_err(|cause| self.helper.fault("run a program", cause))?;
        let scratch = &self.helper.scratch;
        scratch.empty().map_err(fault("empty its scratch folder"))?;
        Ok(exit)
    }

    fn run_child(&mut self, request: &Request<'_>) -> io::Result<Exit> {
        let mut nonce = Nonce::default();
        getrandom(&mut nonce, GetRandomFlags::empty())?;
        let output_limit = within_hard_limit(Resource::Fsize, request.limits.output);
        let encoded = self.encode(request, &nonce, output_limit);
        self.control.write_all_at(&encoded, 0)?;
        self.reset_files(request.stdin)?;

        self.helper.send(b"r")?;
        let mut watch = Watch::new(request.limits.cpu);
        let waited = self.helper.wait(|| self.kill_if_overdue(&mut watch))?;
        let [wait_status, cpu_nanoseconds] = self.helper.receive_numbers()?;
        if !self.child_state()?.has_started {
            return Err(io::Error::other("the child ended before its program began"));
        }

        let streams = &self.helper.streams;
        let stdout_bytes = streams.stdout.metadata()?.len();
        let report = self.read_report(&nonce)?;
        let stderr_bytes = streams.stderr.metadata()?.len();
        let stdout = match request.checks {
            None => memory_file::read_at(&streams.stdout, 0, stdout_bytes)?,
            Some(_) => Vec::new(),
        };

        let cpu = Duration::from_nanos(cpu_nanoseconds);
        Ok(Exit {
            status: ExitStatus::from_raw(wait_status as i32),
            cpu,
            timed_out: waited == Waited::GaveUp || cpu > request.limits.cpu,
            output_is_full: stdout_bytes.max(stderr_bytes) >= output_limit,
            report,
            stdout,
        })
    }

    /// The contents of the control file, as the table at the top of this file gives them.
    fn encode(&self, request: &Request<'_>, nonce: &Nonce, output_limit: u64) -> Vec<u8> {
        let limits = request.limits;
        let address_space = limits.memory.saturating_add(self.footprint).min(MAX_LIMIT);
        let cpu_seconds = limits.cpu.as_secs().min(MAX_CPU_SECONDS) + SPARE_CPU_SECONDS;
        // Zero tells the child that steps are not counted.
        let steps = match limits.steps {
            Some(steps) => steps.clamp(1, MAX_LIMIT),
            None => 0,
        };
        // Empty tests tell the child that this is a contest program.
        let checks = request.checks.unwrap_or_default();

        let numbers = [
            within_hard_limit(Resource::As, address_space),
            output_limit,
            within_hard_limit(Resource::Cpu, cpu_seconds),
            steps,
            request.program.len() as u64,
            checks.entry_point.len() as u64,
            checks.code.len() as u64,
        ];
        [
            &EMPTY_CHILD_STATE,
            nonce,
            numbers.map(u64::to_le_bytes).as_flattened(),
            request.program,
            checks.entry_point.as_bytes(),
            checks.code,
        ]
        .concat()
    }

    /// Empties the streams and the report, and fills standard input.
    fn reset_files(&self, stdin: &[u8]) -> io::Result<()> {
        let streams = &self.helper.streams;
        for mut file in [
            &streams.stdin,
            &streams.stdout,
            &streams.stderr,
            &self.report,
        ] {
            file.set_len(0)?;
            // The last child shared the offset and flags with us, and may have changed them.
            file.rewind()?;
            rustix::fs::fcntl_setfl(file, OFlags::empty())?;
        }
        streams.stdin.write_all_at(stdin, 0)
    }

    /// Returns whether the child has had its time, and was killed for it.
    fn kill_if_overdue(&self, watch: &mut Watch) -> io::Result<bool> {
        let child = self.child_state()?;
        if let Some(pid) = child.pid
            && child.has_started
            && watch.is_over(pid)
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
        let size = self.report.metadata()?.len().min(MAX_REPORT_BYTES);
        let bytes = memory_file::read_at(&self.report, 0, size)?;
        let Some(report) = bytes.strip_prefix(nonce) else {
            return Ok(None);
        };

        // The scratch folder's name is random, and evidence must be the same in every run.
        let scratch = self.helper.scratch.path().to_string_lossy();
        let report = String::from_utf8_lossy(report).replace(&*scratch, "<scratch>");
        Ok(Some(report))
    }
}

/// The arguments that the server's `main` takes after its descriptors.
fn arguments(host: &Host, imports: Imports) -> io::Result<Vec<OsString>> {
    let child_filter = if host.isolation.has_seccomp {
        hex::encode(filter::to_bytes(&filter::for_child()?))
    } else {
        String::new()
    };
    let mut arguments: Vec<OsString> = vec![
        child_filter.into(),
        filter::PID_PLACEHOLDER.to_string().into(),
        imports.modules().into(),
    ];
    for folder in &host.python.module_path {
        arguments.push(folder.into());
    }
    Ok(arguments)
}

/// The bytes of address space that a process takes.
fn address_space(pid: Pid) -> Option<u64> {
    let statistics = fs::read_to_string(format!("/proc/{pid}/statm")).ok()?;
    let pages: u64 = statistics.split(' ').next()?.parse().ok()?;
    Some(pages * rustix::param::page_size() as u64)
}
