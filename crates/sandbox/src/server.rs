//! A CPython fork server, seen from outside. `python/bugsmith_server.py` is its other half.
//!
//! One byte on the socket asks for a run, and the answer is the child's wait status and CPU time. Data travels in two
//! memory files:
//!
//! - *control* holds the child's pid, a flag that the child sets once it is confined, and the request. The child
//!   closes it before the program starts, so what it holds can be trusted.
//! - *report* gets the request's nonce and the child's account of the run.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::time::Duration;

use rustix::fs::OFlags;
use rustix::process::{Pid, Resource, Signal};

use crate::confine::within_hard_limit;
use crate::error::fault;
use crate::helper::{Helper, Host, Launch, memory_file, modules, read_at};
use crate::job::Imports;
use crate::watch::Watch;
use crate::{Error, Limits, filter};

pub(crate) const MODULES: &str = modules!("bugsmith_explain", "bugsmith_checks", "bugsmith_server");

/// Contest programs recurse deeply, and before 3.11 each Python call takes C stack.
const STACK: u64 = 1 << 30;

pub(crate) struct Request<'a> {
    /// Marshalled code.
    pub(crate) program: &'a [u8],
    pub(crate) limits: Limits,
    /// Marshalled tests and the entry point, or `None` for a contest program.
    pub(crate) checks: Option<(&'a [u8], &'a str)>,
    pub(crate) stdin: &'a [u8],
}

/// How a child ended.
pub(crate) struct Exit {
    pub(crate) status: ExitStatus,
    pub(crate) cpu: Duration,
    pub(crate) timed_out: bool,
    pub(crate) output_is_full: bool,
    /// What followed the right nonce.
    pub(crate) report: Option<String>,
    /// Read for contest programs only.
    pub(crate) stdout: Vec<u8>,
}

pub(crate) struct Server {
    helper: Helper,
    control: File,
    report: File,
    /// The address space that the interpreter takes by itself.
    footprint: u64,
}

impl Server {
    pub(crate) fn start(host: &Host, imports: Imports) -> Result<Self, Error> {
        let prepare = || Ok::<_, io::Error>((memory_file()?, memory_file()?, filter::for_child()?));
        let (control, report, child_filter) = prepare().map_err(fault("start Python"))?;
        let child_filter = if host.seccomp {
            hex::encode(filter::to_bytes(&child_filter))
        } else {
            String::new()
        };
        let arguments = [
            child_filter,
            filter::PID_PLACEHOLDER.to_string(),
            imports.modules(),
        ]
        .map(Into::into);
        let arguments = arguments
            .into_iter()
            .chain(host.python.module_path.iter().map(Into::into))
            .collect();
        let launch = Launch {
            modules: MODULES,
            files: &[&control, &report],
            arguments,
            limit: (Resource::Stack, STACK),
        };
        let helper = Helper::start(host, launch)?;
        let pages = fs::read_to_string(format!("/proc/{}/statm", helper.pid())).ok();
        let pages = pages.and_then(|text| text.split(' ').next()?.parse::<u64>().ok());
        let footprint = pages.map_or(256 << 20, |pages| pages * rustix::param::page_size() as u64);
        Ok(Self {
            helper,
            control,
            report,
            footprint,
        })
    }

    pub(crate) fn run(&mut self, request: &Request<'_>) -> Result<Exit, Error> {
        let exit = self
            .exchange(request)
            .map_err(|cause| fault("run a program")(self.helper.last_words(cause)))?;
        self.helper
            .scratch
            .empty()
            .map_err(fault("empty its scratch folder"))?;
        Ok(exit)
    }

    fn exchange(&mut self, request: &Request<'_>) -> io::Result<Exit> {
        let mut nonce = [0; 16];
        rustix::rand::getrandom(&mut nonce, rustix::rand::GetRandomFlags::empty())?;
        let output_limit = within_hard_limit(Resource::Fsize, request.limits.output);
        self.control
            .write_all_at(&self.encode(request, &nonce, output_limit), 0)?;
        for mut file in self.helper.streams.iter().chain([&self.report]) {
            // The last child shared these files' offsets and flags with us.
            file.set_len(0)?;
            file.rewind()?;
            rustix::fs::fcntl_setfl(file, OFlags::empty())?;
        }
        self.helper.streams[0].write_all_at(request.stdin, 0)?;
        self.helper.send(b"r")?;
        let mut watch = Watch::new(request.limits.cpu);
        let killed = self.helper.wait(|| {
            let (pid, started) = self.header()?;
            let overdue = pid.filter(|&pid| started && watch.is_over(pid));
            // It may have ended by itself in the meantime.
            Ok(overdue
                .map(|pid| rustix::process::kill_process(pid, Signal::KILL))
                .is_some())
        })?;
        let [status, cpu] = self.helper.receive()?;
        if !self.header()?.1 {
            return Err(io::Error::other("the child ended before its program began"));
        }

        let [_, stdout, stderr] = &self.helper.streams;
        let (cpu, printed) = (Duration::from_nanos(cpu), stdout.metadata()?.len());
        let report = read_at(&self.report, 0, self.report.metadata()?.len().min(1 << 16))?;
        let scratch = self.helper.scratch.path().to_string_lossy();
        Ok(Exit {
            status: ExitStatus::from_raw(status as i32),
            cpu,
            timed_out: killed || cpu > request.limits.cpu,
            output_is_full: printed.max(stderr.metadata()?.len()) >= output_limit,
            report: report
                .strip_prefix(&nonce)
                .map(|text| String::from_utf8_lossy(text).replace(&*scratch, "<scratch>")),
            stdout: if request.checks.is_none() {
                read_at(stdout, 0, printed)?
            } else {
                Vec::new()
            },
        })
    }

    fn encode(&self, request: &Request<'_>, nonce: &[u8], output_limit: u64) -> Vec<u8> {
        let Request {
            program, limits, ..
        } = *request;
        let (tests, entry_point) = request.checks.unwrap_or_default();
        let numbers = [
            within_hard_limit(
                Resource::As,
                limits
                    .memory
                    .saturating_add(self.footprint)
                    .min(i64::MAX as u64),
            ),
            output_limit,
            // The watch acts long before this, unless bugsmith itself has been suspended.
            within_hard_limit(Resource::Cpu, limits.cpu.as_secs().min(1 << 30) + 10),
            limits
                .steps
                .map_or(0, |steps| steps.clamp(1, i64::MAX as u64)),
            program.len() as u64,
            entry_point.len() as u64,
            tests.len() as u64,
        ];
        [
            &[0; 16],
            nonce,
            numbers.map(u64::to_le_bytes).as_flattened(),
            program,
            entry_point.as_bytes(),
            tests,
        ]
        .concat()
    }

    /// The child's pid, and whether its program has begun.
    fn header(&self) -> io::Result<(Option<Pid>, bool)> {
        let mut words = [[0; 8]; 2];
        self.control.read_exact_at(words.as_flattened_mut(), 0)?;
        let [pid, started] = words.map(u64::from_le_bytes);
        Ok((
            i32::try_from(pid).ok().and_then(Pid::from_raw),
            started != 0,
        ))
    }
}
