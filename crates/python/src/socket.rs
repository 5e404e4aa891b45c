//! Our end of the socket on which one of our Python processes takes orders and answers.

use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

use bugsmith_files::Scratch;
use bugsmith_jail::{Errands, TICK};
use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;

/// How long a process may stay silent when an answer is due.
const READ_TIMEOUT: Duration = Duration::from_secs(600);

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

    /// Waits for up to a tick, and does the `errands` that come meanwhile. Returns whether the
    /// socket can be read: the process has answered, or has died.
    pub(crate) fn wait_a_tick(&self, errands: &[&Errands], scratch: &Scratch) -> io::Result<bool> {
        let end = Instant::now() + TICK;
        while let Some(rest) = end.checked_duration_since(Instant::now()) {
            let mut sockets = vec![PollFd::from_borrowed_fd(self.0.as_fd(), PollFlags::IN)];
            for errands in errands {
                sockets.push(PollFd::from_borrowed_fd(errands.our_end(), PollFlags::IN));
            }
            let timeout = Timespec {
                tv_sec: 0,
                tv_nsec: rest.subsec_nanos().into(),
            };
            match poll(&mut sockets, Some(&timeout)) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(cause) => return Err(cause.into()),
            }

            if !sockets[0].revents().is_empty() {
                return Ok(true);
            }
            for (socket, errands) in sockets[1..].iter().zip(errands) {
                if !socket.revents().is_empty() {
                    errands.do_next(scratch);
                }
            }
        }
        Ok(false)
    }

    /// Whether it can be read at once.
    pub(crate) fn has_answer(&self) -> bool {
        let mut sockets = [PollFd::new(&self.0, PollFlags::IN)];
        poll(&mut sockets, Some(&Timespec::default())) == Ok(1)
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
