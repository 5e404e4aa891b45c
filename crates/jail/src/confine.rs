//! Starts a process that is confined from its first instruction, and that dies with bugsmith.
#![allow(unsafe_code)]

use std::io;
use std::os::fd::{OwnedFd, RawFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, Sender, channel};

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, setrlimit};
use rustix::thread::{CapabilitySet, CapabilitySets, CpuSet, sched_getaffinity, sched_setaffinity};
use seccompiler::BpfProgram;

use crate::filter::PLACEHOLDER;
use crate::leader::{Leader, reap};
use crate::namespaces::Namespaces;
use crate::ruleset;

/// The first descriptor after standard input, output and error.
const FIRST_OTHER_DESCRIPTOR: RawFd = 3;
/// On a kernel that cannot mark all descriptors at once, those below this are marked one by one.
const FALLBACK_DESCRIPTORS: RawFd = 4096;

/// Starts processes from one long-lived thread, since the kernel kills them when the *thread* that
/// forked them ends. That thread ends when the spawner is dropped.
pub(crate) struct Spawner {
    orders: Sender<SpawnOrder>,
}

struct SpawnOrder {
    command: Command,
    reply: Sender<io::Result<Child>>,
}

impl Spawner {
    pub(crate) fn new() -> io::Result<Self> {
        let (sender, receiver) = channel();
        std::thread::Builder::new().spawn(move || serve_orders(receiver))?;
        Ok(Self { orders: sender })
    }

    pub(crate) fn spawn(
        &self,
        mut command: Command,
        mut confinement: Confinement,
    ) -> io::Result<Leader> {
        let first_process = confinement
            .namespaces
            .as_ref()
            .map(Namespaces::first_process);
        let parent = rustix::process::getpid();
        // The process runs on the processors of the thread that asks for it.
        let processors = sched_getaffinity(None).ok();
        // SAFETY: the child of a threaded process must neither allocate nor take a lock, and
        // `enter` does neither.
        unsafe { command.pre_exec(move || confinement.enter(parent, processors.as_ref())) };

        let (reply, answer) = channel();
        self.orders
            .send(SpawnOrder { command, reply })
            .map_err(|_| io::ErrorKind::BrokenPipe)?;
        let forked = answer.recv().map_err(io::Error::other)?;
        let forked = forked.map(|child| Pid::from_child(&child));
        let Some(first_process) = first_process.and_then(|it| it.pid()) else {
            return Ok(Leader::new(forked?, false));
        };
        match forked {
            Ok(forked) => {
                reap(forked)?;
                Ok(Leader::new(first_process, true))
            }
            Err(cause) => {
                reap(first_process)?;
                Err(cause)
            }
        }
    }
}

fn serve_orders(orders: Receiver<SpawnOrder>) {
    for SpawnOrder { mut command, reply } in orders {
        let child = command.spawn();
        // The command holds our copies of the child's descriptors. They are closed before the
        // caller goes on.
        drop(command);
        let _ = reply.send(child);
    }
}

/// All that a new process takes on before it runs its command.
pub(crate) struct Confinement {
    pub(crate) namespaces: Option<Namespaces>,
    /// Landlock's ruleset, if the system offers it and there are no namespaces.
    pub(crate) ruleset: Option<OwnedFd>,
    pub(crate) reads_own_maps: bool,
    /// The seccomp filter, if the system offers it.
    pub(crate) filter: Option<BpfProgram>,
    /// The descriptors above 2 that the process keeps.
    pub(crate) inherited: Vec<RawFd>,
    pub(crate) limits: Vec<ResourceLimit>,
}

impl Confinement {
    /// Confines the calling process.
    ///
    /// This runs between fork and exec, so it and all that it calls may only make system calls. The
    /// order matters: Landlock and seccomp need `no_new_privs`, and the filter comes last because
    /// it refuses several of the calls before it.
    fn enter(&mut self, parent: Pid, processors: Option<&CpuSet>) -> io::Result<()> {
        let mut parent = Some(parent);
        if let Some(namespaces) = &self.namespaces {
            namespaces.enter()?;
            // It has no id in there.
            parent = None;
        }
        // Ctrl-C must reach bugsmith alone, or it would be recorded as a program's crash.
        rustix::process::setsid()?;
        if let Some(processors) = processors {
            let _ = sched_setaffinity(None, processors);
        }
        for limit in &self.limits {
            limit.apply()?;
        }

        drop_capabilities()?;
        rustix::thread::set_no_new_privs(true)?;
        die_with(parent)?;
        fix_addresses();
        keep_only_descriptors(&self.inherited);

        if let Some(ruleset) = &self.ruleset {
            if self.reads_own_maps {
                ruleset::allow_own_maps(ruleset)?;
            }
            ruleset::enforce(ruleset)?;
        }
        if let Some(filter) = &mut self.filter {
            enforce_filter(filter)?;
        }
        Ok(())
    }
}

/// Root keeps only the right to read, which it needs for an interpreter in someone's home. Landlock
/// still limits what it reads.
fn drop_capabilities() -> io::Result<()> {
    let kept = rustix::thread::capabilities(None)?.permitted & CapabilitySet::DAC_READ_SEARCH;
    let sets = CapabilitySets {
        effective: kept,
        permitted: kept,
        inheritable: CapabilitySet::empty(),
    };
    rustix::thread::set_capabilities(None, sets)?;
    Ok(())
}

/// Has the kernel kill the calling process when its parent ends.
fn die_with(parent: Option<Pid>) -> io::Result<()> {
    rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?;
    // If the parent has ended already, that signal will never come.
    if rustix::process::getppid() != parent {
        return Err(io::ErrorKind::BrokenPipe.into());
    }
    Ok(())
}

/// Turns off random addresses, since addresses decide the order of some sets. Where this is
/// refused, only that order varies.
fn fix_addresses() {
    // SAFETY: the call takes an integer, and changes only a flag of this process.
    unsafe { libc::personality(libc::ADDR_NO_RANDOMIZE as libc::c_ulong) };
}

/// Marks every descriptor above 2 to be closed by exec, except those in `inherited`.
fn keep_only_descriptors(inherited: &[RawFd]) {
    // SAFETY: the call takes integers, and with this flag it only marks descriptors.
    let result = unsafe {
        libc::syscall(
            libc::SYS_close_range,
            FIRST_OTHER_DESCRIPTOR,
            u32::MAX,
            libc::CLOSE_RANGE_CLOEXEC,
        )
    };
    if result != 0 {
        for descriptor in FIRST_OTHER_DESCRIPTOR..FALLBACK_DESCRIPTORS {
            set_descriptor_flags(descriptor, libc::FD_CLOEXEC);
        }
    }

    for &descriptor in inherited {
        set_descriptor_flags(descriptor, 0);
    }
}

fn set_descriptor_flags(descriptor: RawFd, flags: libc::c_int) {
    // SAFETY: the call takes integers, and changes only flags. It fails harmlessly for a descriptor
    // that is not open.
    unsafe { libc::fcntl(descriptor, libc::F_SETFD, flags) };
}

/// Writes the calling process's id into `filter`, and puts the process under it for good.
fn enforce_filter(filter: &mut BpfProgram) -> io::Result<()> {
    let own_pid = rustix::process::getpid().as_raw_pid().cast_unsigned();
    for instruction in filter.iter_mut() {
        if instruction.k == PLACEHOLDER {
            instruction.k = own_pid;
        }
    }
    // Wrapping the crate's error would allocate.
    seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())
}

/// A limit that the kernel enforces.
#[derive(Clone, Copy)]
pub struct ResourceLimit {
    resource: Resource,
    wanted: u64,
    can_be_raised: bool,
}

impl ResourceLimit {
    pub const fn new(resource: Resource, wanted: u64) -> Self {
        Self {
            resource,
            wanted,
            can_be_raised: false,
        }
    }

    /// The same as a soft limit, which the process may raise as far as bugsmith itself could.
    pub const fn soft(self) -> Self {
        Self {
            can_be_raised: true,
            ..self
        }
    }

    fn apply(self) -> io::Result<()> {
        let value = Some(within_hard_limit(self.resource, self.wanted));
        let mut limit = Rlimit {
            current: value,
            maximum: value,
        };
        if self.can_be_raised {
            limit.maximum = getrlimit(self.resource).maximum;
        }
        setrlimit(self.resource, limit)?;
        Ok(())
    }
}

/// Returns `wanted`, or the hard limit if that is lower, since raising a hard limit would fail.
pub fn within_hard_limit(resource: Resource, wanted: u64) -> u64 {
    match getrlimit(resource).maximum {
        Some(hard) => hard.min(wanted),
        None => wanted,
    }
}
