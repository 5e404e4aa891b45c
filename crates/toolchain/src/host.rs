//! A confined process that holds a harness, and runs programs in it.
//!
//! Its standard streams are files in memory, as a program would get them from a judge. The variable
//! `BUGSMITH_PIPES` has the numbers of two more descriptors: one for requests, and one for answers.
//!
//! 1. The harness writes a line break when it is ready.
//! 2. A request is a line of words: a random token, the most steps, `tests` or `main` for where the
//!    program starts, `shared` or `alone`, and the executable's fields in hexadecimal.
//! 3. The answer is a line with the token, and a [`Report`] in hexadecimal. A program cannot guess
//!    the token, so it cannot pass without coming to the end of its tests.

use std::fs::File;
use std::io::{self, PipeReader, PipeWriter, Read, Seek, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::process::ExitStatus;
use std::sync::Arc;
use std::time::{Duration, Instant};

use bugsmith_files::Scratch;
use bugsmith_jail::{
    AnswerFinder, Calls, Error, Exit, Jail, Leader, Limits, ResourceLimit, Restrictions, TICK,
    Warden, Watch, cpu_time, draw_token, fault, last_lines, memory_file, resident_memory,
    set_environment,
};
use bugsmith_records::Verdict;
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{PidfdFlags, Resource, pidfd_open};

use crate::{Executable, Launch, Report};

/// The memory that a program may use, as on AtCoder.
pub const MEMORY: u64 = 1 << 30;
/// A process is stopped once it holds this much, which leaves room for its runtime.
const MAX_RESIDENT: u64 = MEMORY + (512 << 20);
/// One that holds more after a run is replaced, so that the next program has its full memory.
const MAX_RESIDENT_AT_REST: u64 = 300 << 20;
/// A runtime reserves far more than it uses, and a sanitizer far more than any limit.
const MAX_RESERVED: u64 = 4 << 30;
const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_OPEN_FILES: u64 = 1024;
const MAX_ERROR_BYTES: u64 = 64 << 10;
const START_LIMIT: Duration = Duration::from_secs(60);

/// How a run ended.
pub struct Ending {
    /// It has no report yet.
    pub exit: Exit,
    pub report: Report,
    /// The end of standard error.
    pub errors: String,
}

/// Runs one program at a time, and keeps a process between them if they allow it.
pub struct Host {
    process: Option<Process>,
    warden: Warden,
    scratch: Scratch,
    jail: Arc<Jail>,
}

impl Host {
    pub fn new(jail: Arc<Jail>) -> Result<Self, Error> {
        Ok(Self {
            process: None,
            warden: Warden::start().map_err(fault("start a warden"))?,
            scratch: Scratch::new().map_err(fault("make a scratch folder"))?,
            jail,
        })
    }

    /// Runs an `executable` on this `input`. If it `is_shared`, that may be in a process that has
    /// run others.
    pub fn run(
        &mut self,
        launch: impl FnOnce() -> Launch,
        executable: &Executable,
        input: &str,
        limits: Limits,
        is_shared: bool,
    ) -> Result<Ending, Error> {
        let mut request = vec![
            draw_token()?,
            limits
                .steps
                .unwrap_or(u64::MAX)
                .min(i64::MAX as u64)
                .to_string(),
            if executable.has_tests {
                "tests"
            } else {
                "main"
            }
            .to_owned(),
            if is_shared { "shared" } else { "alone" }.to_owned(),
        ];
        request.extend(executable.fields.iter().map(hex::encode));

        if !is_shared {
            self.stop()?;
        }
        let mut process = match self.process.take() {
            Some(process) => process,
            None => self.start(launch(), executable.is_sanitized)?,
        };
        let ending = process.serve(&request, input, limits);
        let can_stay = resident_memory(process.leader.pid()) < MAX_RESIDENT_AT_REST;
        self.process = Some(process);

        if ending.is_err() {
            self.stop()?;
        }
        let mut ending = ending.map_err(fault("run a program"))?;
        if !ending.report.stays {
            let status = self.stop()?;
            // Our own signal is not the program's crash.
            if ending.report.verdict != Some(Verdict::MemoryLimit) {
                ending.exit.status = status;
            }
        } else if !can_stay {
            self.stop()?;
        }
        self.scratch
            .empty()
            .map_err(fault("empty its scratch folder"))?;
        Ok(ending)
    }

    fn start(&mut self, launch: Launch, is_sanitized: bool) -> Result<Process, Error> {
        let failed = fault("start a program's process");
        let mut process =
            Process::spawn(&self.jail, launch, is_sanitized, &self.scratch).map_err(&failed)?;
        self.warden.watch(process.leader.id()).map_err(&failed)?;
        if process.becomes_ready().map_err(&failed)? {
            return Ok(process);
        }

        let said =
            [&process.output, &process.errors].map(|file| memory_file::tail(file, MAX_ERROR_BYTES));
        self.process = Some(process);
        let status = self.stop()?;
        Err(failed(io::Error::other(format!(
            "{status}\n{}",
            last_lines(&said.concat())
        ))))
    }

    fn stop(&mut self) -> Result<ExitStatus, Error> {
        let Some(mut process) = self.process.take() else {
            return Ok(ExitStatus::default());
        };
        let forgotten = self.warden.forget();
        forgotten
            .and(process.leader.stop())
            .map_err(fault("stop a process"))
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

struct Process {
    leader: Leader,
    /// It can be read once the process has ended.
    end: OwnedFd,
    requests: PipeWriter,
    /// There is none once the process has closed its end.
    answers: Option<PipeReader>,
    input: File,
    output: File,
    errors: File,
}

/// What a short wait for a process has shown.
enum Event {
    Wrote(Vec<u8>),
    Ended,
    Nothing,
}

impl Process {
    fn spawn(
        jail: &Jail,
        launch: Launch,
        is_sanitized: bool,
        scratch: &Scratch,
    ) -> io::Result<Self> {
        let (their_requests, requests) = io::pipe()?;
        let (answers, their_answers) = io::pipe()?;
        let inherited = vec![their_requests.as_raw_fd(), their_answers.as_raw_fd()];
        let (input, output, errors) = (
            memory_file::create()?,
            memory_file::create()?,
            memory_file::create()?,
        );

        let mut command = launch.command;
        command.env(
            "BUGSMITH_PIPES",
            format!("{} {}", inherited[0], inherited[1]),
        );
        set_environment(&mut command, scratch.path());
        command.current_dir(scratch.path());
        command
            .stdin(input.try_clone()?)
            .stdout(output.try_clone()?)
            .stderr(errors.try_clone()?);

        let mut limits = vec![
            ResourceLimit::new(Resource::Nofile, MAX_OPEN_FILES),
            ResourceLimit::new(Resource::Fsize, MAX_FILE_BYTES),
            ResourceLimit::new(Resource::Stack, launch.stack),
        ];
        let mut calls = Calls::SanitizedProcess;
        if !is_sanitized {
            limits.push(ResourceLimit::new(Resource::Data, MAX_RESERVED));
            calls = Calls::SingleProcess;
        }
        let restrictions = Restrictions {
            readable: &launch.readable,
            listable: &[],
            hidden: &[],
            scratch,
            calls,
            limits,
            inherited,
        };
        let leader = jail.spawn(command, restrictions)?;
        Ok(Self {
            end: pidfd_open(leader.pid(), PidfdFlags::empty())?,
            leader,
            requests,
            answers: Some(answers),
            input,
            output,
            errors,
        })
    }

    /// The start counts against no program's limit.
    fn becomes_ready(&mut self) -> io::Result<bool> {
        let mut watch = Watch::new(START_LIMIT);
        loop {
            match self.wait()? {
                Event::Wrote(_) => return Ok(true),
                Event::Ended => return Ok(false),
                Event::Nothing if watch.is_over(&[self.leader.pid()]) => return Ok(false),
                Event::Nothing => {}
            }
        }
    }

    /// Waits for a tick at most. All that the process has written comes before its end.
    fn wait(&mut self) -> io::Result<Event> {
        let mut sources = vec![PollFd::new(&self.end, PollFlags::IN)];
        sources.extend(
            self.answers
                .iter()
                .map(|pipe| PollFd::new(pipe, PollFlags::IN)),
        );
        let tick = Timespec::try_from(TICK).map_err(io::Error::other)?;
        rustix::io::retry_on_intr(|| poll(&mut sources, Some(&tick)))?;
        let is_ready = Vec::from_iter(sources.iter().map(|source| !source.revents().is_empty()));

        if let (Some(true), Some(answers)) = (is_ready.get(1), &mut self.answers) {
            let mut bytes = vec![0; 1 << 14];
            let count = answers.read(&mut bytes)?;
            if count > 0 {
                bytes.truncate(count);
                return Ok(Event::Wrote(bytes));
            }
            self.answers = None;
        }
        Ok(if is_ready[0] {
            Event::Ended
        } else {
            Event::Nothing
        })
    }

    /// Returns once the harness waits for another request, has ended, or is to be stopped.
    fn serve(&mut self, request: &[String], input: &str, limits: Limits) -> io::Result<Ending> {
        for file in [&mut self.input, &mut self.output, &mut self.errors] {
            file.set_len(0)?;
            file.rewind()?;
        }
        self.input.write_all_at(input.as_bytes(), 0)?;

        let pid = self.leader.pid();
        let cpu_before = cpu_time(pid).unwrap_or_default();
        self.requests
            .write_all((request.join(" ") + "\n").as_bytes())?;
        let (mut report, is_out_of_time) =
            self.await_report(&format!("{} ", request[0]), limits)?;
        let cpu = cpu_time(pid).unwrap_or_default().saturating_sub(cpu_before);

        // Whether a program is stopped for its output before it meets another limit is chance.
        let printed = self.output.metadata()?.len();
        let output_is_full = printed > limits.output;
        if output_is_full {
            report = Report::default();
        }
        let exit = Exit {
            status: ExitStatus::default(),
            cpu,
            slowest_call: Duration::ZERO,
            slept: Duration::ZERO,
            last_call: 0,
            timed_out: !output_is_full && (is_out_of_time || cpu > limits.cpu),
            was_stopped: false,
            output_is_full,
            report: None,
            output: memory_file::read_at(&self.output, 0, printed.min(limits.output))?,
        };
        Ok(Ending {
            exit,
            report,
            errors: memory_file::tail(&self.errors, MAX_ERROR_BYTES),
        })
    }

    /// Also returns whether the time has run out.
    fn await_report(&mut self, token: &str, limits: Limits) -> io::Result<(Report, bool)> {
        let pid = self.leader.pid();
        let mut finder = AnswerFinder::new(token);
        let mut report = Report::default();
        let mut watch = Watch::new(limits.cpu);
        let mut last_look = Instant::now();
        while !report.stays {
            match self.wait()? {
                Event::Wrote(bytes) => {
                    if let Some(answer) = finder.feed(&bytes) {
                        let text = hex::decode(answer).unwrap_or_default();
                        report = Report::parse(&String::from_utf8_lossy(&text));
                    }
                }
                Event::Ended => break,
                Event::Nothing => {}
            }
            if report.stays || last_look.elapsed() < TICK {
                continue;
            }
            last_look = Instant::now();
            if resident_memory(pid) > MAX_RESIDENT {
                report.verdict = Some(Verdict::MemoryLimit);
                break;
            }
            if self.output.metadata()?.len() > limits.output || watch.is_over(&[pid]) {
                return Ok((report, true));
            }
        }
        Ok((report, false))
    }
}
