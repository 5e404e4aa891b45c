//! A confined command that is running: how to ask it something, wait for it and stop it.

use std::fs::File;
use std::io::ErrorKind::{Interrupted, WouldBlock};
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use rustix::process::{WaitId, WaitIdOptions, test_kill_process_group, waitid};
use rustix::rand::{GetRandomFlags, getrandom};

use crate::error::fault;
use crate::log::CommandLog;
use crate::watch::{TICK, Watch};
use crate::{Error, Leader, Warden, memory_file};

/// How much is kept of an answer, and of the output's end.
const MAX_TEXT_BYTES: usize = 1 << 20;
const READ_BUFFER_BYTES: usize = 1 << 14;
const SHORTEST_PAUSE: Duration = Duration::from_micros(500);
const PAUSES_PER_RUN: u32 = 100;
const TOKEN_BYTES: usize = 16;
/// How much of a tool's output a message quotes.
const MAX_QUOTED_LINES: usize = 12;
const MAX_QUOTED_LINE_CHARS: usize = 400;

/// What came of [`Process::ask`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Answer {
    /// The answer, without its token and its line break.
    Line(String),
    /// The process used up its time without answering.
    Timeout,
    /// The process ended, or closed its channel.
    Ended,
}

/// A confined process. Dropping it kills it and whatever it started.
pub struct Process {
    leader: Leader,
    /// It is gone once the process has been stopped.
    warden: Option<Warden>,
    /// Whether seccomp keeps all that it starts in its own group.
    pub(crate) has_one_group: bool,
    socket: UnixStream,
    /// Standard output and standard error together.
    output: File,

    log: CommandLog,
}

impl Process {
    pub(crate) fn new(
        leader: Leader,
        warden: Warden,
        socket: UnixStream,
        output: File,
        log: CommandLog,
    ) -> Self {
        Self {
            leader,
            warden: Some(warden),
            has_one_group: false,
            socket,
            output,

            log,
        }
    }

    /// Sends the line `TOKEN request` to the process's standard input, which is a socket, and waits
    /// for the line `TOKEN answer` on that socket.
    ///
    /// The token is random, so nothing that the code under test prints is taken for the answer. The
    /// `limit` is on CPU time and on sleep, so the machine's load does not count.
    pub fn ask(&mut self, request: &str, limit: Duration) -> Result<Answer, Error> {
        let start = Instant::now();
        let token = draw_token()? + " ";

        let line = format!("{token}{request}\n");
        let answer = match self.socket.write_all(line.as_bytes()) {
            Ok(()) => self.await_answer(&token, limit),
            Err(_) => Answer::Ended,
        };

        let result = match answer {
            Answer::Line(_) => "answered",
            Answer::Timeout => "timeout",
            Answer::Ended => "ended",
        };
        self.log.asked(request, limit, result, start);
        Ok(answer)
    }

    fn await_answer(&mut self, token: &str, limit: Duration) -> Answer {
        let mut finder = AnswerFinder::new(token);
        let mut watch = Watch::new(limit);
        let mut last_look = Instant::now();
        let mut buffer = [0; READ_BUFFER_BYTES];
        loop {
            // A read gives up after one tick, so that the watch gets its turn.
            let count = match self.socket.read(&mut buffer) {
                Err(cause) if matches!(cause.kind(), WouldBlock | Interrupted) => 0,
                Ok(0) | Err(_) => return Answer::Ended,
                Ok(count) => count,
            };
            if let Some(answer) = finder.feed(&buffer[..count]) {
                return Answer::Line(answer);
            }

            if last_look.elapsed() >= TICK {
                last_look = Instant::now();
                if watch.is_over(&[self.leader.pid()]) {
                    return Answer::Timeout;
                }
            }
        }
    }

    /// Waits for the process to end, and then kills whatever it started. Returns `None` if it had
    /// to be killed itself.
    ///
    /// The `limit` is on the wall clock, since no other clock covers a family of processes.
    pub fn finish(&mut self, limit: Duration) -> Result<Option<ExitStatus>, Error> {
        self.log.set_wall_limit(limit);
        let is_in_time = self
            .ends_within(limit)
            .map_err(fault("wait for a process"))?;
        let status = self.stop().map_err(fault("stop a process"))?;
        if is_in_time {
            Ok(Some(status))
        } else {
            Ok(None)
        }
    }

    fn ends_within(&self, limit: Duration) -> rustix::io::Result<bool> {
        if self.leader.is_stopped() {
            return Ok(true);
        }

        // NOWAIT leaves the process unreaped. That keeps its id from being reused until its group
        // has been killed.
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let start = Instant::now();
        while waitid(WaitId::Pid(self.leader.pid()), options)?.is_none() {
            // A compiler's whole run may be a few ticks.
            std::thread::sleep(TICK.min(start.elapsed() / PAUSES_PER_RUN + SHORTEST_PAUSE));
            if start.elapsed() >= limit {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The end of what it wrote to standard output and standard error.
    pub fn output(&self) -> String {
        memory_file::tail(&self.output, MAX_TEXT_BYTES as u64)
    }

    fn stop(&mut self) -> io::Result<ExitStatus> {
        let Some(mut warden) = self.warden.take() else {
            return self.leader.stop();
        };
        let status = if self.has_one_group {
            // The warden's search takes longer than many a compiler, so it is spared an empty group.
            let _ = warden.forget();
            let status = self.leader.stop()?;
            if test_kill_process_group(self.leader.pid()).is_ok() {
                warden.watch(self.leader.id())?;
            }
            status
        } else {
            // This comes first, since the session's id is free for another once its leader is reaped.
            drop(warden);
            self.leader.stop()?
        };
        self.log.ended(status);
        Ok(status)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

/// A word that no program can guess.
pub fn draw_token() -> Result<String, Error> {
    let mut random = [0u8; TOKEN_BYTES];
    getrandom(&mut random, GetRandomFlags::empty()).map_err(fault("draw a token"))?;
    Ok(hex::encode(random))
}

/// The end of a tool's output, cut short enough for a message.
pub fn last_lines(output: &str) -> String {
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let first = lines.len().saturating_sub(MAX_QUOTED_LINES);
    let quoted: Vec<String> = lines[first..]
        .iter()
        .map(|line| line.chars().take(MAX_QUOTED_LINE_CHARS).collect())
        .collect();
    quoted.join("\n")
}

/// Looks for the line that starts with a token, in bytes that arrive piece by piece.
pub struct AnswerFinder<'a> {
    token: &'a str,
    /// The line so far, or the start of it if it is very long.
    line: Vec<u8>,
}

impl<'a> AnswerFinder<'a> {
    pub fn new(token: &'a str) -> Self {
        Self {
            token,
            line: Vec::new(),
        }
    }

    /// Returns what follows the token, if `bytes` complete that line.
    pub fn feed(&mut self, bytes: &[u8]) -> Option<String> {
        for &byte in bytes {
            if byte == b'\n' {
                if let Some(answer) = self.line.strip_prefix(self.token.as_bytes()) {
                    return Some(String::from_utf8_lossy(answer).into_owned());
                }
                self.line.clear();
            } else if self.line.len() < MAX_TEXT_BYTES {
                self.line.push(byte);
            }
        }
        None
    }
}
