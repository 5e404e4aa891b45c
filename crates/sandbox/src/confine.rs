//! Starts a process that is confined from its first instruction and dies with us.
#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::mpsc::{Sender, channel};

use landlock::{
    ABI, Access, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, Scope,
    path_beneath_rules,
};
use rustix::process::{Resource, Rlimit, Signal, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, CpuSet, sched_getaffinity, sched_setaffinity};
use seccompiler::BpfProgram;

use crate::filter::PID_PLACEHOLDER;

/// What any dynamically linked program needs to read.
const SYSTEM: &[&str] = &[
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/dev/urandom",
    "/dev/random",
    "/dev/zero",
];

pub(crate) struct Confinement {
    pub(crate) ruleset: Option<OwnedFd>,
    pub(crate) filter: Option<BpfProgram>,
    /// The descriptors above 2 that the process keeps.
    pub(crate) inherited: Vec<RawFd>,
    pub(crate) limits: Vec<(Resource, u64)>,
}

/// A Landlock ruleset: read `readable` and the system's libraries, write in `scratch`, and nothing else.
pub(crate) fn ruleset(readable: &[PathBuf], scratch: Option<&Path>) -> io::Result<OwnedFd> {
    let abi = ABI::V6;
    let writing =
        AccessFs::from_all(abi) & !(AccessFs::MakeChar | AccessFs::MakeBlock | AccessFs::MakeSock);
    let build = || {
        Ruleset::default()
            .handle_access(AccessFs::from_all(abi))?
            // Newer kernels repeat here what seccomp does, which matters where that is missing.
            .handle_access(AccessNet::from_all(abi))?
            .scope(Scope::from_all(abi))?
            .create()?
            .add_rules(path_beneath_rules(SYSTEM, AccessFs::from_read(abi)))?
            .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
            .add_rules(path_beneath_rules(
                scratch.into_iter().chain([Path::new("/dev/null")]),
                writing,
            ))
    };
    let ruleset: Option<OwnedFd> = build().map_err(io::Error::other)?.into();
    ruleset.ok_or_else(|| io::Error::other("the kernel does not offer it"))
}

/// Puts the calling thread under a ruleset, for good.
pub(crate) fn try_landlock() -> io::Result<()> {
    rustix::thread::set_no_new_privs(true)?;
    restrict(&ruleset(&[], None)?)
}

fn restrict(ruleset: &OwnedFd) -> io::Result<()> {
    // SAFETY: the call takes a descriptor and flags, and touches no memory. The crate's own version may allocate.
    match unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

/// `wanted`, or the hard limit if that is lower, since raising one would fail.
pub(crate) fn within_hard_limit(resource: Resource, wanted: u64) -> u64 {
    getrlimit(resource)
        .maximum
        .map_or(wanted, |hard| hard.min(wanted))
}

impl Confinement {
    /// Runs between fork and exec, so it makes system calls only.
    fn enter(
        &mut self,
        parent: rustix::process::Pid,
        processors: Option<&CpuSet>,
    ) -> io::Result<()> {
        // Ctrl-C must reach bugsmith alone, or it would be recorded as a program's crash.
        rustix::process::setsid()?;
        let _ = processors.map(|processors| sched_setaffinity(None, processors));
        for &(resource, wanted) in &self.limits {
            let limit = Some(within_hard_limit(resource, wanted));
            setrlimit(
                resource,
                Rlimit {
                    current: limit,
                    maximum: limit,
                },
            )?;
        }
        // Root keeps only the right to read, for an interpreter in someone's home. Landlock still limits what.
        let kept = rustix::thread::capabilities(None)?.permitted & CapabilitySet::DAC_READ_SEARCH;
        let sets = CapabilitySets {
            effective: kept,
            permitted: kept,
            inheritable: CapabilitySet::empty(),
        };
        rustix::thread::set_capabilities(None, sets)?;
        rustix::thread::set_no_new_privs(true)?;
        rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
        if rustix::process::getppid() != Some(parent) {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        // SAFETY: these calls take integers only, and change nothing but flags of this process and its descriptors.
        unsafe {
            // Addresses decide the order of some sets. Where this is refused, only that order varies.
            libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong);
            if libc::syscall(
                libc::SYS_close_range,
                3,
                u32::MAX,
                libc::CLOSE_RANGE_CLOEXEC,
            ) != 0
            {
                (3..4096).for_each(|descriptor| {
                    _ = libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC)
                });
            }
            self.inherited
                .iter()
                .for_each(|&descriptor| _ = libc::fcntl(descriptor, libc::F_SETFD, 0));
        }
        if let Some(ruleset) = &self.ruleset {
            restrict(ruleset)?;
        }
        let Some(filter) = &mut self.filter else {
            return Ok(());
        };
        let own = rustix::process::getpid().as_raw_pid().cast_unsigned();
        filter
            .iter_mut()
            .filter(|op| op.k == PID_PLACEHOLDER)
            .for_each(|op| op.k = own);
        seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())
    }
}

type Order = (Command, Sender<io::Result<Child>>);

/// Starts processes from one long-lived thread: the kernel kills them when the *thread* that forked them ends.
pub(crate) struct Spawner(Sender<Order>);

impl Spawner {
    pub(crate) fn new() -> io::Result<Self> {
        let (sender, orders) = channel::<Order>();
        std::thread::Builder::new().spawn(move || {
            for (mut command, reply) in orders {
                let child = command.spawn();
                drop(command);
                let _ = reply.send(child);
            }
        })?;
        Ok(Self(sender))
    }

    pub(crate) fn spawn(
        &self,
        mut command: Command,
        mut confinement: Confinement,
    ) -> io::Result<Child> {
        let parent = rustix::process::getpid();
        // The process runs where the thread that asks for it does.
        let processors = sched_getaffinity(None).ok();
        // SAFETY: `enter` neither allocates nor takes a lock, as a child of a threaded process requires.
        unsafe { command.pre_exec(move || confinement.enter(parent, processors.as_ref())) };
        let (reply, answer) = channel();
        self.0
            .send((command, reply))
            .map_err(|_| io::ErrorKind::BrokenPipe)?;
        answer.recv().map_err(io::Error::other)?
    }
}
