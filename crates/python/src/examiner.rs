//! Runs a sample in one process, and its tests in another: the *examiner*.
//!
//! `python/bugsmith_examiner.py` is the other half. The sample's process gets the program and some
//! pipes. The tests, the expected values and the report that counts are on the examiner's desk,
//! which no child of the fork server can reach.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::time::Duration;

use bugsmith_files::Scratch;
use bugsmith_jail::{Exit, RunWatch, Watch};
use rustix::fs::{OFlags, fcntl_setfl};

use crate::desk::Desk;
use crate::helper::Helper;
use crate::looks::Looks;
use crate::request::{RUN, Request, STAYS, Task};
use crate::socket::{Socket, wait_a_tick};

/// Tells the examiner that the sample's process has ended.
const SAMPLE_HAS_ENDED: &[u8] = b"x";
/// How the examiner's report starts if that came before the tests' end.
const GONE: &str = "gone\0";
const PASS: &str = "pass\0";

/// What an examiner gets, once a run has had its time, to say which test it was in.
const LAST_WORDS_CPU: Duration = Duration::from_millis(500);

pub(crate) struct Examiner {
    socket: Socket,
    /// It is gone once the server has inherited it.
    their_socket: Option<UnixStream>,
    desk: Desk,
    to_sample: Pipe,
    from_sample: Pipe,
    /// The sample rings it when it has answered several calls in a row.
    bell: Pipe,
    was_killed: bool,
}

/// We hold both ends, to clear it for each run.
struct Pipe {
    reader: PipeReader,
    writer: PipeWriter,
}

/// The fork server whose child is the sample's process.
pub(crate) struct SampleSide<'a> {
    pub(crate) helper: &'a Helper,
    pub(crate) desk: &'a mut Desk,
    pub(crate) footprint: u64,
}

impl Examiner {
    pub(crate) fn new() -> io::Result<Self> {
        let (socket, their_socket) = Socket::pair()?;
        let examiner = Self {
            socket,
            their_socket: Some(their_socket),
            desk: Desk::new()?,
            to_sample: Pipe::new()?,
            from_sample: Pipe::new()?,
            bell: Pipe::new()?,
            was_killed: false,
        };
        // The examiner must not wait for a sample that has ended.
        fcntl_setfl(&examiner.to_sample.writer, OFlags::NONBLOCK)?;
        fcntl_setfl(&examiner.from_sample.reader, OFlags::NONBLOCK)?;
        fcntl_setfl(&examiner.bell.reader, OFlags::NONBLOCK)?;
        Ok(examiner)
    }

    /// What the fork server inherits: the sample's ends of the pipes, and then all that is the
    /// examiner's.
    pub(crate) fn descriptors(&self) -> Vec<RawFd> {
        let desk = &self.desk;
        let mut descriptors = vec![
            self.to_sample.reader.as_raw_fd(),
            self.from_sample.writer.as_raw_fd(),
            self.bell.writer.as_raw_fd(),
        ];
        descriptors.extend(self.their_socket.as_ref().map(AsRawFd::as_raw_fd));
        descriptors.extend([
            desk.control.as_raw_fd(),
            desk.report.0.as_raw_fd(),
            self.from_sample.reader.as_raw_fd(),
            self.to_sample.writer.as_raw_fd(),
            self.bell.reader.as_raw_fd(),
            desk.errands.their_end().as_raw_fd(),
            desk.streams.stdin.as_raw_fd(),
            desk.streams.stdout.as_raw_fd(),
            desk.streams.stderr.as_raw_fd(),
        ]);
        descriptors
    }

    /// Closes our copy of the other end of the socket, so that the keeper's death shows.
    pub(crate) fn forget_their_socket(&mut self) {
        self.their_socket = None;
    }

    /// Runs the `request`'s program and its tests. Their times add up.
    pub(crate) fn run(
        &mut self,
        mut sample: SampleSide<'_>,
        request: &Request<'_>,
    ) -> io::Result<Exit> {
        let for_sample = Request {
            witnessed_signal: request.witnessed_signal,
            looks: request.looks,
            source: request.source,
            ..Request::new(Task::Serve, request.program, request.limits)
        };
        let for_examiner = Request {
            program: &[],
            looks: Looks::Never,

            // It always explains, and tells of its calls only if they have a limit.
            explain: false,
            ..*request
        };
        self.clear_pipes()?;
        sample.desk.prepare(&for_sample, sample.footprint)?;
        self.desk.prepare(&for_examiner, sample.footprint)?;
        self.socket.send(RUN)?;
        sample.helper.socket.send(RUN)?;

        let mut watch = RunWatch::new(request.limits);
        let has_answered = self.await_sample(&mut sample, request, &mut watch)?;
        let sample_answer = sample.helper.socket.receive_numbers()?;
        if !has_answered {
            self.await_examiner(&sample.helper.scratch, &mut watch)?;
        }
        let own_answer = self.socket.receive_numbers()?;

        let scratch = sample.helper.scratch.path();
        let of_sample = sample.desk.exit(&for_sample, sample_answer, scratch)?;
        let mut exit = self.desk.exit(&for_examiner, own_answer, scratch)?;
        // An examiner that stays has left its streams alone.
        if own_answer[0] == STAYS && request.stdin.is_empty() {
            self.desk.mark_tidy();
        }
        self.was_killed = exit.status.signal().is_some();
        let has_cut_tests_short = exit.report.as_ref().is_some_and(|it| it.starts_with(GONE));
        if has_cut_tests_short && !self.was_killed {
            exit.status = of_sample.status;
            exit.timed_out = of_sample.timed_out;
            // A sample has a report only if it has run out of memory.
            exit.report = of_sample.report.or(exit.report);
        }
        exit.cpu += of_sample.cpu;
        // A sample may have gone on to later inputs, after the one that it failed.
        let has_passed = exit.report.as_ref().is_some_and(|it| it.starts_with(PASS));
        if has_passed || has_cut_tests_short {
            exit.output_is_full |= of_sample.output_is_full;
        }
        watch.complete(&mut exit);
        Ok(exit)
    }

    /// Whether a signal has ended an examiner. If it was waiting for a request then, the answers on
    /// the socket no longer match the requests.
    pub(crate) fn was_killed(&self) -> bool {
        self.was_killed
    }

    /// Waits until the sample has ended, which it does by itself only if it cuts its tests short.
    /// Returns whether the examiner has answered before that.
    fn await_sample(
        &self,
        sample: &mut SampleSide<'_>,
        request: &Request<'_>,
        watch: &mut RunWatch<'_>,
    ) -> io::Result<bool> {
        let Helper {
            socket, scratch, ..
        } = sample.helper;
        loop {
            let errands = [&sample.desk.errands, &self.desk.errands];
            let is_over = match wait_a_tick(&[socket, &self.socket], &errands, scratch)? {
                Some(0) => return Ok(false),
                Some(_) => break,
                None => {
                    sample.desk.invite_look(request)?;
                    let mut processes = Vec::from_iter(sample.desk.started_child()?);
                    processes.extend(self.desk.started_child()?);
                    watch.is_over(&processes, self.desk.report.call())
                }
            };
            if is_over && sample.desk.kill_child()? {
                return Ok(false);
            }
        }
        // The tests may have ended before the sample's process began.
        while !sample.desk.kill_child()? && wait_a_tick(&[socket], &[], scratch)?.is_none() {}
        Ok(true)
    }

    /// Tells the examiner that the sample has ended, and waits until it has too.
    fn await_examiner(&self, scratch: &Scratch, watch: &mut RunWatch<'_>) -> io::Result<()> {
        self.socket.send(SAMPLE_HAS_ENDED)?;
        let mut last_words = Watch::new(LAST_WORDS_CPU);
        while wait_a_tick(&[&self.socket], &[&self.desk.errands], scratch)?.is_none() {
            let process = Vec::from_iter(self.desk.started_child()?);
            let is_over =
                watch.is_over(&process, self.desk.report.call()) && last_words.is_over(&process);
            if is_over && self.desk.kill_child()? {
                break;
            }
        }
        Ok(())
    }

    /// Nothing that one sample wrote or left unread may reach the next.
    fn clear_pipes(&self) -> io::Result<()> {
        for pipe in [&self.to_sample, &self.from_sample, &self.bell] {
            let bytes = rustix::io::ioctl_fionread(&pipe.reader)?;
            io::copy(&mut (&pipe.reader).take(bytes), &mut io::sink())?;
        }
        // The last sample shared the flags of its ends with us.
        fcntl_setfl(&self.bell.writer, OFlags::empty())?;
        fcntl_setfl(&self.to_sample.reader, OFlags::empty())?;
        Ok(fcntl_setfl(&self.from_sample.writer, OFlags::empty())?)
    }
}

impl Pipe {
    fn new() -> io::Result<Self> {
        let (reader, writer) = io::pipe()?;
        Ok(Self { reader, writer })
    }
}
