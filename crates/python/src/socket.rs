//! Our end of the socket on which one of our Python processes takes orders and answers.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use bugsmith_files::Scratch;
use bugsmith_jail::{Errands, TICK};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

/// How long a process may stay silent when an answer is due.
pub(crate) const READ_TIMEOUT: Duration = Duration::from_secs(600);

pub(crate) struct Socket(UnixStream);

impl Socket {
    /// Returns our end and the other.
    pub(crate) fn pair() -> io::Result<(Self, UnixStream)> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_read_timeout(Some(READ_TIMEOUT))?;
        Ok((Self(ours), theirs))
    }

    pub(crate) fn send(&self, bytes: &[u8]) -> io::Result<()> {
        (&self.0).write_all(bytes)
    }

    /// Reads the two numbers with which every answer starts. Their meaning depends on the process.
    pub(crate) fn receive_numbers(&self) -> io::Result<[u64; 2]> {
        let mut words = [[0; 8]; 2];
        self.receive_bytes(words.as_flattened_mut())?;
        Ok(words.map(u64::from_le_bytes))
    }

    pub(crate) fn receive_bytes(&self, bytes: &mut [u8]) -> io::Result<()> {
        (&self.0)
            .read_exact(bytes)
            .map_err(|_| io::Error::other("the interpreter stopped"))
    }
}

/// Waits for up to a tick, and does the `errands` that come meanwhile. Returns the place of the
/// first of the `sockets` that can be read: its process has answered, or has died.
pub(crate) fn wait_a_tick(
    sockets: &[&Socket],
    errands: &[&Errands],
    scratch: &Scratch,
) -> io::Result<Option<usize>> {
    let mut watched = Vec::new();
    for socket in sockets {
        watched.push(PollFd::new(&socket.0, PollFlags::IN));
    }
    for errands in errands {
        watched.push(PollFd::from_borrowed_fd(errands.our_end(), PollFlags::IN));
    }

    let end = Instant::now() + TICK;
    while let Some(rest) = end.checked_duration_since(Instant::now()) {
        let timeout = Timespec {
            tv_sec: 0,
            tv_nsec: rest.subsec_nanos().into(),
        };
        match poll(&mut watched, Some(&timeout)) {
            Ok(_) => {}
            Err(Errno::INTR) => continue,
            Err(cause) => return Err(cause.into()),
        }
        let (of_sockets, of_errands) = watched.split_at(sockets.len());
        if let Some(place) = of_sockets.iter().position(|it| !it.revents().is_empty()) {
            return Ok(Some(place));
        }
        for (ready, errands) in of_errands.iter().zip(errands) {
            if !ready.revents().is_empty() {
                errands.do_next(scratch);
            }
        }
    }
    Ok(None)
}
