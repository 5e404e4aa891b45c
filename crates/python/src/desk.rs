//! The files through which a child gets its request and tells of its run. They serve one child
//! after another.

use std::fs::File;
use std::io::{self, Seek};
use std::os::unix::fs::FileExt;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;
use std::time::Duration;

use bugsmith_jail::{Errands, Exit, memory_file};
use rustix::fs::OFlags;
use rustix::process::{Pid, Signal};
use rustix::rand::{GetRandomFlags, getrandom};

use crate::last_words::LastWords;
use crate::looks::{self, Looks};
use crate::report::{Nonce, ReportFile};
use crate::request::{Request, Task};

/// A process's standard streams, which are files in memory.
pub(crate) struct Streams {
    pub(crate) stdin: File,
    pub(crate) stdout: File,
    pub(crate) stderr: File,
}

impl Streams {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self {
            stdin: memory_file::create()?,
            stdout: memory_file::create()?,
            stderr: memory_file::create()?,
        })
    }

    pub(crate) fn try_clone(&self) -> io::Result<Self> {
        Ok(Self {
            stdin: self.stdin.try_clone()?,
            stdout: self.stdout.try_clone()?,
            stderr: self.stderr.try_clone()?,
        })
    }
}

pub(crate) struct Desk {
    pub(crate) control: File,
    pub(crate) report: ReportFile,
    pub(crate) streams: Streams,
    pub(crate) errands: Errands,
    /// Whether a stream or the errands may hold something, or a program may have changed their
    /// flags.
    is_untidy: bool,
    /// That of the present request.
    nonce: Nonce,
    /// Whether the present child has been invited to look.
    pub(crate) was_invited: bool,
}

impl Desk {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self {
            control: memory_file::create()?,
            report: ReportFile(memory_file::create()?),
            streams: Streams::new()?,
            errands: Errands::new()?,
            is_untidy: true,
            nonce: Nonce::default(),
            was_invited: false,
        })
    }

    /// Clears away what the last child left, and lays out the `request`. `footprint` is the
    /// interpreter's own address space.
    pub(crate) fn prepare(&mut self, request: &Request<'_>, footprint: u64) -> io::Result<()> {
        getrandom(&mut self.nonce, GetRandomFlags::empty())?;
        let encoded = request.encode(&self.nonce, footprint);
        self.control.write_all_at(&encoded, 0)?;

        if request.task != Task::Serve {
            empty(&self.report.0)?;
        }
        let streams = &self.streams;
        if self.is_untidy {
            for file in [&streams.stdin, &streams.stdout, &streams.stderr] {
                empty(file)?;
            }
            self.errands.reset()?;
        }
        self.is_untidy = true;
        self.was_invited = false;
        streams.stdin.write_all_at(request.stdin, 0)
    }

    /// Spares the next request the clearing, after a child that has left its streams alone.
    pub(crate) fn mark_tidy(&mut self) {
        self.is_untidy = false;
    }

    /// The child, once it is confined and about to run the program, or past that.
    pub(crate) fn started_child(&self) -> io::Result<Option<Pid>> {
        let mut words = [[0; 8]; 2];
        self.control.read_exact_at(words.as_flattened_mut(), 0)?;
        let [pid, started_flag] = words.map(u64::from_le_bytes);
        let pid = i32::try_from(pid).ok().and_then(Pid::from_raw);
        Ok(pid.filter(|_| started_flag != 0))
    }

    /// Lets the child look for an endless loop, if its `request` says so. That must be done once a
    /// tick.
    pub(crate) fn invite_look(&mut self, request: &Request<'_>) -> io::Result<()> {
        if request.looks == Looks::ByTime
            && let Some(child) = self.started_child()?
        {
            self.was_invited = true;
            looks::invite(child);
        }
        Ok(())
    }

    pub(crate) fn last_words(&self, status: ExitStatus) -> Option<LastWords> {
        LastWords::read(status, &self.streams.stderr, &self.nonce)
    }

    /// Returns whether there was a child to kill.
    pub(crate) fn kill_child(&self) -> io::Result<bool> {
        let child = self.started_child()?;
        if let Some(pid) = child {
            // This fails if it has ended by itself in the meantime.
            let _ = rustix::process::kill_process(pid, Signal::KILL);
        }
        Ok(child.is_some())
    }

    /// How the child ended, by its server's `answer` and these files. What only a watch can tell is
    /// left out.
    pub(crate) fn exit(
        &self,
        request: &Request<'_>,
        answer: [u64; 2],
        scratch: &Path,
    ) -> io::Result<Exit> {
        if self.started_child()?.is_none() {
            return Err(io::Error::other("the child ended before its program began"));
        }
        let stdout_bytes = self.streams.stdout.metadata()?.len();
        let stderr_bytes = self.streams.stderr.metadata()?.len();
        let (account, output) = match request.task {
            Task::Contest => {
                let printed = memory_file::read_at(&self.streams.stdout, 0, stdout_bytes)?;
                (self.report.read(&self.nonce)?.account, printed)
            }
            Task::Record | Task::Mark | Task::Pytest | Task::Check | Task::Replay => {
                let report = self.report.read(&self.nonce)?;
                (report.account, report.recording)
            }
            Task::Serve => (None, Vec::new()),
        };
        // The scratch folder's name is random, and evidence must be the same in every run.
        let mut report = account.map(|text| text.replace(&*scratch.to_string_lossy(), "<scratch>"));

        let [wait_status, cpu_nanoseconds] = answer;
        let status = ExitStatus::from_raw(wait_status as i32);
        let last_words = self.last_words(status);
        if last_words == Some(LastWords::NoMemory) {
            report.get_or_insert_with(|| "memory_limit".to_owned());
        }
        Ok(Exit {
            status,
            cpu: Duration::from_nanos(cpu_nanoseconds),
            slowest_call: Duration::ZERO,
            slept: Duration::ZERO,
            last_call: self.report.call(),
            timed_out: last_words == Some(LastWords::Endless),
            was_stopped: false,
            output_is_full: stdout_bytes.max(stderr_bytes) >= request.output_limit(),
            report,
            output,
        })
    }
}

fn empty(mut file: &File) -> io::Result<()> {
    file.set_len(0)?;
    // The last child shared the offset and flags with us, and may have changed them.
    file.rewind()?;
    Ok(rustix::fs::fcntl_setfl(file, OFlags::empty())?)
}
