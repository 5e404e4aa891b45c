//! Starts any command, such as a JVM, under the protections that Python programs get.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Resource, Signal, WaitId, WaitIdOptions};
use rustix::rand::{GetRandomFlags, getrandom};

use crate::confine::{self, Confinement, Spawner};
use crate::error::fault;
use crate::helper::{memory_file, read_at};
use crate::log::CommandLog;
use crate::protection::{LANDLOCK, SECCOMP};
use crate::watch::{TICK, Watch};
use crate::{Error, Protection, Scratch, filter};

/// The size of any one file, the output included.
const MAX_FILE_BYTES: u64 = 256 << 20;
/// How much is kept of an answer, and of the output's end.
const MAX_TEXT_BYTES: usize = 1 << 20;

/// What a process may do.
pub struct Permit<'a> {
    /// Besides the system's libraries.
    pub readable: &'a [PathBuf],
    /// Its working folder, home and temporary folder.
    pub scratch: &'a Scratch,
    /// Bytes of private writable memory. A JVM reserves far more addresses than it uses.
    pub memory: u64,
    /// Threads are always allowed. With this, so are processes, each of which gets this much CPU time.
    pub forks: Option<Duration>,
}

/// Starts confined processes. They die when it is dropped.
pub struct Jail {
    isolation: Vec<String>,
    spawner: Spawner,
}

impl Jail {
    pub fn new(allow_missing_protections: bool, warn: fn(&str)) -> Result<Self, Error> {
        let isolation =
            Protection::in_force(Protection::of_system(), allow_missing_protections, warn)?;
        Ok(Self {
            isolation,
            spawner: Spawner::new().map_err(fault("start a thread"))?,
        })
    }

    /// The names of the protections in force.
    pub fn isolation(&self) -> &[String] {
        &self.isolation
    }

    /// Of the environment, the process gets only what was set on `command`.
    pub fn start(&self, command: Command, permit: &Permit<'_>) -> Result<Process, Error> {
        self.spawn(command, permit)
            .map_err(fault("start a process"))
    }

    fn spawn(&self, mut command: Command, permit: &Permit<'_>) -> io::Result<Process> {
        let scratch = permit.scratch.path();
        let given: Vec<_> = command
            .get_envs()
            .filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned())))
            .collect();
        command.env_clear().envs([
            ("LC_ALL", "C.UTF-8"),
            ("TZ", "UTC"),
            ("MALLOC_ARENA_MAX", "2"),
        ]);
        command
            .envs([("HOME", scratch), ("TMPDIR", scratch)])
            .envs(given);
        if command.get_current_dir().is_none() {
            command.current_dir(scratch);
        }
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(TICK))?;
        socket.set_write_timeout(Some(Duration::from_secs(600)))?;
        let output = memory_file()?;
        // A build that asks a question must meet the end of its input.
        command.stdin(if permit.forks.is_some() {
            Stdio::null()
        } else {
            OwnedFd::from(theirs).into()
        });
        command
            .stdout(output.try_clone()?)
            .stderr(output.try_clone()?);

        let has = |name: &str| self.isolation.iter().any(|present| present == name);
        let mut limits = vec![
            (Resource::Core, 0),
            (Resource::Nofile, 4096),
            (Resource::Fsize, MAX_FILE_BYTES),
            (Resource::Data, permit.memory),
        ];
        limits.extend(permit.forks.map(|cpu| (Resource::Cpu, cpu.as_secs() + 1)));
        let confinement = Confinement {
            ruleset: has(LANDLOCK)
                .then(|| confine::ruleset(permit.readable, Some(scratch)))
                .transpose()?,
            filter: has(SECCOMP)
                .then(|| filter::for_process(permit.forks.is_some()))
                .transpose()?,
            inherited: Vec::new(),
            limits,
        };
        let log = CommandLog::new(&command, permit.memory, permit.forks);
        Ok(Process {
            child: self.spawner.spawn(command, confinement)?,
            socket,
            output,
            status: None,
            log,
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    Line(String),
    Timeout,
    /// The process ended, or closed its channel.
    Ended,
}

/// A confined process. Dropping it kills it and whatever it started.
pub struct Process {
    child: Child,
    socket: UnixStream,
    output: File,
    status: Option<ExitStatus>,
    log: CommandLog,
}

impl Process {
    /// Sends the line `TOKEN request` to the process's standard input, a socket, and waits for `TOKEN answer` on it.
    ///
    /// The token is random, so nothing that the code under test prints is taken for the answer. The limit is on CPU
    /// time and on sleep, so load does not count.
    pub fn ask(&mut self, request: &str, limit: Duration) -> Result<Answer, Error> {
        let start = Instant::now();
        let answer = self.exchange(request, limit)?;
        let result = match answer {
            Answer::Line(_) => "answered",
            Answer::Timeout => "timeout",
            Answer::Ended => "ended",
        };
        self.log.asked(request, limit, result, start);
        Ok(answer)
    }

    fn exchange(&mut self, request: &str, limit: Duration) -> Result<Answer, Error> {
        let mut random = [0u8; 16];
        getrandom(&mut random, GetRandomFlags::empty()).map_err(fault("draw a token"))?;
        let token = hex::encode(random) + " ";
        if self
            .socket
            .write_all(format!("{token}{request}\n").as_bytes())
            .is_err()
        {
            return Ok(Answer::Ended);
        }
        let (mut watch, mut looked) = (Watch::new(limit), Instant::now());
        let (mut line, mut buffer) = (Vec::new(), [0; 1 << 14]);
        loop {
            use io::ErrorKind::{Interrupted, WouldBlock};
            let count = match self.socket.read(&mut buffer) {
                Err(cause) if matches!(cause.kind(), WouldBlock | Interrupted) => 0,
                Ok(0) | Err(_) => return Ok(Answer::Ended),
                Ok(count) => count,
            };
            for &byte in &buffer[..count] {
                if byte != b'\n' {
                    line.extend((line.len() < MAX_TEXT_BYTES).then_some(byte));
                } else if let Some(answer) =
                    std::mem::take(&mut line).strip_prefix(token.as_bytes())
                {
                    return Ok(Answer::Line(String::from_utf8_lossy(answer).into_owned()));
                }
            }
            if looked.elapsed() >= TICK {
                looked = Instant::now();
                if watch.is_over(Pid::from_child(&self.child)) {
                    return Ok(Answer::Timeout);
                }
            }
        }
    }

    /// Waits for the end, or `None` after `limit` by the wall clock: no one clock covers a family of processes.
    pub fn finish(&mut self, limit: Duration) -> Result<Option<ExitStatus>, Error> {
        self.log.set_wall_limit(limit);
        let (start, pid) = (Instant::now(), Pid::from_child(&self.child));
        // Left unreaped, the leader keeps its id from being reused until its group has been killed.
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let mut in_time = true;
        while in_time
            && self.status.is_none()
            && rustix::process::waitid(WaitId::Pid(pid), options)
                .map_err(fault("wait for a process"))?
                .is_none()
        {
            std::thread::sleep(TICK);
            in_time = start.elapsed() < limit;
        }
        Ok(Some(self.stop().map_err(fault("stop a process"))?).filter(|_| in_time))
    }

    /// The end of what it wrote to standard output and standard error.
    pub fn output(&self) -> String {
        let size = self.output.metadata().map_or(0, |file| file.len());
        let kept = size.min(MAX_TEXT_BYTES as u64);
        String::from_utf8_lossy(&read_at(&self.output, size - kept, kept).unwrap_or_default())
            .into_owned()
    }

    fn stop(&mut self) -> io::Result<ExitStatus> {
        if let Some(status) = self.status {
            return Ok(status);
        }
        let _ = rustix::process::kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let status = self.child.wait()?;
        self.status = Some(status);
        self.log.ended(status);
        Ok(status)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}
