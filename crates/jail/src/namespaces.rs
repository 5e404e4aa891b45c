//! Gives a process a machine of its own: its files, its loopback and its processes.
//!
//! It may then do much that Landlock and seccomp can only refuse everywhere, such as serving on a
//! port or signalling a child. `view.rs` says which files it sees.
#![allow(unsafe_code)]

use std::ffi::CStr;
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::sync::Arc;

use rustix::event::{EventfdFlags, eventfd};
use rustix::fs::{Mode, OFlags};
use rustix::net::{AddressFamily, SocketType};
use rustix::process::Pid;
use rustix::thread::{UnshareFlags, unshare_unsafe};

use crate::view::View;

/// All that a new process needs to enter its namespaces, made ahead since it may not allocate.
pub(crate) struct Namespaces {
    view: View,
    user_map: String,
    group_map: String,
    first_process: FirstProcess,
}

/// Tells us the id of the first process in the namespaces, which is not the one that we forked.
#[derive(Clone)]
pub(crate) struct FirstProcess(Arc<OwnedFd>);

impl FirstProcess {
    pub(crate) fn pid(&self) -> Option<Pid> {
        let mut number = [0; 8];
        rustix::io::read(&self.0, &mut number).ok()?;
        Pid::from_raw(u64::from_ne_bytes(number).try_into().ok()?)
    }
}

impl Namespaces {
    pub(crate) fn new(view: View) -> io::Result<Self> {
        let user = rustix::process::geteuid().as_raw();
        let group = rustix::process::getegid().as_raw();
        let counter = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
        Ok(Self {
            view,
            user_map: format!("{user} {user} 1"),
            group_map: format!("{group} {group} 1"),
            first_process: FirstProcess(Arc::new(counter)),
        })
    }

    pub(crate) fn first_process(&self) -> FirstProcess {
        self.first_process.clone()
    }

    /// Returns in a new process that has the id 1 there. When that one ends, the kernel kills all
    /// the others.
    ///
    /// This runs between fork and exec, so it and all that it calls may only make system calls.
    pub(crate) fn enter(&self) -> io::Result<()> {
        let kinds = UnshareFlags::NEWNS
            | UnshareFlags::NEWNET
            | UnshareFlags::NEWPID
            | UnshareFlags::NEWUTS;
        // Root needs no user namespace, and in one could not read an interpreter in someone's home.
        if unshare(kinds).is_err() {
            unshare(kinds | UnshareFlags::NEWUSER)?;
            write_setting(c"/proc/self/setgroups", "deny")?;
            write_setting(c"/proc/self/uid_map", &self.user_map)?;
            write_setting(c"/proc/self/gid_map", &self.group_map)?;
        }
        self.give_way_to_first_process()?;

        rustix::system::sethostname(b"localhost")?;
        start_loopback()?;
        // A closed connection would hold its port for a minute, and so fail the next run's test.
        write_setting(c"/proc/sys/net/ipv4/tcp_max_tw_buckets", "0")?;
        self.view.enter()
    }

    /// Only a child enters the namespace of processes. It is made a child of our own parent, so
    /// that it can be waited for, and dies with bugsmith, as any other.
    fn give_way_to_first_process(&self) -> io::Result<()> {
        let flags = libc::c_long::from(libc::CLONE_PARENT | libc::SIGCHLD);
        // SAFETY: with no stack and no shared memory this is a fork, of a process with one thread.
        let pid = unsafe { libc::syscall(libc::SYS_clone, flags, 0usize, 0usize, 0usize, 0usize) };
        if pid < 0 {
            return Err(io::Error::last_os_error());
        }
        if pid > 0 {
            let _ = rustix::io::write(&self.first_process.0, &pid.to_ne_bytes());
            // SAFETY: the call takes an integer, and runs none of this process's code.
            unsafe { libc::_exit(0) };
        }
        Ok(())
    }
}

fn unshare(kinds: UnshareFlags) -> io::Result<()> {
    // SAFETY: only unsharing the table of descriptors could harm, and no caller asks for that.
    Ok(unsafe { unshare_unsafe(kinds) }?)
}

fn write_setting(path: &CStr, value: &str) -> io::Result<()> {
    let file = rustix::fs::open(path, OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty())?;
    rustix::io::write(file, value.as_bytes())?;
    Ok(())
}

fn start_loopback() -> io::Result<()> {
    let socket = rustix::net::socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    let mut name = [0; libc::IFNAMSIZ];
    name[0] = b'l' as libc::c_char;
    name[1] = b'o' as libc::c_char;
    let request = libc::ifreq {
        ifr_name: name,
        ifr_ifru: libc::__c_anonymous_ifr_ifru {
            ifru_flags: libc::IFF_UP as libc::c_short,
        },
    };
    // SAFETY: the call only reads the local variable that it is given.
    if unsafe { libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request) } != 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}
