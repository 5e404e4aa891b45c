//! The seccomp filters, which say which system calls a process may make.
//!
//! A fork server runs under a list of allowed calls, and each child adds a short list of refusals.
//! Any other command gets a single list, which is based on the server's.
//!
//! Landlock does not govern `chmod`, `chown`, `utime`, extended attributes or, before Linux 6.2,
//! `truncate`. So they are left off the list, as are sockets, `ptrace`, `io_uring`, namespaces and
//! System V objects. `errands.rs` makes up for some of that, and `namespaces.rs` for most.

use std::collections::BTreeMap;
use std::io;

use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// Stands in a filter for a number that is not known before the fork, such as the process's own id.
/// No real id is this large.
pub const PLACEHOLDER: u32 = 0x7bad_c0de;

/// The bits of a socket's type that are not flags.
const SOCKET_TYPE_MASK: c_int = 0xf;

const DESCRIPTOR_COMMANDS: [c_int; 6] =
    [F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL];
const LOCK_COMMANDS: [c_int; 6] = [
    F_GETLK,
    F_SETLK,
    F_SETLKW,
    F_OFD_GETLK,
    F_OFD_SETLK,
    F_OFD_SETLKW,
];

/// The calls that are allowed with any arguments.
#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    // Open files.
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_close,
    SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_ftruncate, SYS_fsync, SYS_fdatasync,
    // Looking at files and folders.
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat, SYS_faccessat2,
    SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir,
    // Changing folders, which Landlock keeps to the scratch folder.
    SYS_mkdirat, SYS_unlinkat, SYS_renameat, SYS_renameat2, SYS_symlinkat, SYS_linkat, SYS_umask,
    // Memory.
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore,
    SYS_membarrier,
    // Threads.
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield,
    SYS_sched_getaffinity, SYS_getcpu,
    // Handling signals.
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait,
    SYS_rt_sigpending, SYS_sigaltstack, SYS_restart_syscall,
    // Time.
    SYS_setitimer, SYS_getitimer, SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime,
    SYS_clock_getres, SYS_gettimeofday, SYS_times, SYS_getrusage,
    // Asking about the system and the process.
    SYS_getrandom, SYS_uname, SYS_sysinfo, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid,
    SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups,
    // Waiting for descriptors, and using sockets that are connected already.
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2,
    SYS_sendto, SYS_recvfrom, SYS_getsockname,
    // Ending.
    SYS_exit, SYS_exit_group,
    // The server needs these. A child's own filter takes them back, or narrows them, except for
    // `wait4`, which has nothing to wait for.
    SYS_clone, SYS_execve, SYS_wait4, SYS_prctl, SYS_kill, SYS_tgkill,
];

/// The calls that only this architecture has. Most are older forms of those above.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_HERE: &[c_long] = &[
    SYS_arch_prctl, SYS_access, SYS_stat, SYS_lstat, SYS_readlink, SYS_mkdir, SYS_rmdir, SYS_unlink,
    SYS_rename, SYS_symlink, SYS_link, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_wait,
    SYS_alarm, SYS_pause, SYS_time,
];
#[cfg(not(target_arch = "x86_64"))]
const ALLOWED_HERE: &[c_long] = &[];

/// What does no harm where a process sees only its own files, loopback and processes.
#[rustfmt::skip]
const ALLOWED_IN_NAMESPACES: &[c_long] = &[
    // Files. All but its own are on mounts that cannot be changed.
    SYS_fchmod, SYS_fchmodat, SYS_fchown, SYS_fchownat, SYS_utimensat, SYS_truncate, SYS_mknodat,
    SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr, SYS_llistxattr, SYS_flistxattr,
    SYS_preadv, SYS_pwritev, SYS_preadv2, SYS_pwritev2, SYS_splice, SYS_memfd_create,
    SYS_inotify_init1, SYS_inotify_add_watch, SYS_inotify_rm_watch,
    // Sockets.
    SYS_socketpair, SYS_bind, SYS_listen, SYS_accept, SYS_accept4, SYS_connect, SYS_shutdown,
    SYS_getpeername, SYS_getsockopt, SYS_setsockopt, SYS_sendmsg, SYS_sendmmsg, SYS_recvmsg,
    SYS_recvmmsg,
    // Processes.
    SYS_prctl, SYS_setsid, SYS_setpgid, SYS_pidfd_open, SYS_pidfd_send_signal, SYS_tkill,
    SYS_rt_sigqueueinfo, SYS_signalfd4, SYS_getpriority, SYS_setpriority, SYS_sched_getparam,
    SYS_sched_getscheduler, SYS_sched_get_priority_min, SYS_sched_get_priority_max,
    // Timers.
    SYS_timerfd_create, SYS_timerfd_settime, SYS_timerfd_gettime, SYS_timer_create,
    SYS_timer_settime, SYS_timer_delete,
    // The older forms of some of these.
    #[cfg(target_arch = "x86_64")] SYS_chmod,
    #[cfg(target_arch = "x86_64")] SYS_chown,
    #[cfg(target_arch = "x86_64")] SYS_lchown,
    #[cfg(target_arch = "x86_64")] SYS_mknod,
    #[cfg(target_arch = "x86_64")] SYS_inotify_init,
    #[cfg(target_arch = "x86_64")] SYS_epoll_create,
];
/// Other families, such as `AF_VSOCK`, would lead out of a namespace.
const SOCKET_FAMILIES: [c_int; 4] = [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK];
/// The second byte of an `ioctl` says what it is for.
const IOCTL_KIND_MASK: c_int = 0xff00;
const TERMINAL_IOCTLS: c_int = 0x5400;
const SOCKET_IOCTLS: c_int = 0x8900;

/// The system calls that a new process may make.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Calls {
    /// Those of a compiler, or of a server that forks a child for each run.
    Server,
    /// Those of a server whose children each start a group, which the server kills.
    ServerOfGroups,
    /// Those of a server that gets namespaces of its own, in the place of Landlock.
    ServerInNamespaces,
    /// Those of a command that may start threads but no process, and may signal only itself.
    SingleProcess,
    /// The same for one with a sanitizer, which must also read the list of its own memory.
    SanitizedProcess,
    /// Those of a command that may start processes, such as a build tool. `setsid` and `setpgid`
    /// stay refused, so killing the group kills every descendant.
    Forking,
}

impl Calls {
    pub(crate) fn filter(self) -> io::Result<BpfProgram> {
        let allowed = match self {
            Self::Server => with_locks(server_rules()),
            Self::ServerOfGroups => {
                let mut allowed = with_locks(forking_rules());
                allowed.always(&[SYS_prctl, SYS_setpgid]);
                allowed
            }
            Self::ServerInNamespaces => namespace_rules(),
            Self::SingleProcess | Self::SanitizedProcess => single_process_rules(),
            Self::Forking => forking_rules(),
        };
        allowed.into_allow_list()
    }
}

/// A filter that a child adds to its server's, before the program starts.
#[derive(Debug, Clone, Copy)]
pub enum ChildFilter {
    SingleProcess,
    /// For a project's tests that start processes.
    Forking,
    /// For a project's other tests, in namespaces. Those that start processes need no filter there.
    ThreadsOnly,
    /// It kills the child, by SIGSYS, if that sends the signal that the placeholder stands for.
    Witness,
}

impl ChildFilter {
    pub(crate) fn filter(self) -> io::Result<BpfProgram> {
        match self {
            Self::SingleProcess => without_processes(child_refusals()),
            Self::ThreadsOnly => without_processes(Rules::default()),
            Self::Forking => child_refusals().into_refusal_list(),
            Self::Witness => for_witness(),
        }
    }
}

fn without_processes(mut refused: Rules) -> io::Result<BpfProgram> {
    // It may start a thread, but not a process.
    refused.when(SYS_clone, [Argument(0).masked_is(CLONE_THREAD, 0)]);
    refused.always(&[SYS_execve]);
    #[cfg(target_arch = "x86_64")]
    refused.always(&[SYS_fork, SYS_vfork]);
    refused.into_refusal_list()
}

fn child_refusals() -> Rules {
    let mut refused = Rules::default();
    // These could undo the signal that kills a child when its server dies, or leave its group.
    refused.always(&[SYS_prctl, SYS_setpgid]);
    // It may signal only itself.
    refused.when(SYS_kill, [Argument(0).is_not(PLACEHOLDER.into())]);
    refused.when(SYS_tgkill, [Argument(0).is_not(PLACEHOLDER.into())]);
    refused
}

fn for_witness() -> io::Result<BpfProgram> {
    let mut sends = Rules::default();
    sends.when(SYS_kill, [Argument(1).is(PLACEHOLDER.into())]);
    sends.when(SYS_tgkill, [Argument(2).is(PLACEHOLDER.into())]);
    sends
        .compile(SeccompAction::KillProcess, SeccompAction::Allow)
        .map_err(io::Error::other)
}

fn single_process_rules() -> Rules {
    let mut allowed = command_rules();
    let starts_thread = Argument(0).masked_is(CLONE_THREAD, CLONE_THREAD);
    allowed.when(SYS_clone, [starts_thread]);
    allowed.when(SYS_kill, [Argument(0).is(PLACEHOLDER.into())]);
    allowed.when(SYS_tgkill, [Argument(0).is(PLACEHOLDER.into())]);
    allowed
}

fn forking_rules() -> Rules {
    let mut allowed = command_rules();
    allowed.always(&[SYS_waitid, SYS_getpgid, SYS_getsid]);
    allowed.always(&[SYS_getresuid, SYS_getresgid]);
    #[cfg(target_arch = "x86_64")]
    allowed.always(&[SYS_fork, SYS_vfork, SYS_getpgrp]);
    allowed.when(SYS_clone, [Argument(0).masked_is(CLONE_NEWUSER, 0)]);
    allowed
}

fn namespace_rules() -> Rules {
    let mut allowed = with_locks(forking_rules());
    allowed.always(ALLOWED_IN_NAMESPACES);
    allowed.when(SYS_socket, one_of(Argument(0), &SOCKET_FAMILIES));
    let kinds = [TERMINAL_IOCTLS, SOCKET_IOCTLS];
    allowed.when(
        SYS_ioctl,
        kinds.map(|kind| Argument(1).masked_is(IOCTL_KIND_MASK, kind)),
    );
    allowed
}

/// What any command may do. Unlike a server's child, it cannot add a filter of its own.
fn command_rules() -> Rules {
    let mut allowed = server_rules();
    // Java copies files with these, and has no fallback.
    allowed.always(&[SYS_sendfile, SYS_copy_file_range]);
    // Other uses could undo the signal that kills it when bugsmith dies.
    let thread_names = [PR_SET_NAME, PR_GET_NAME].map(|option| Argument(0).is(option as u64));
    allowed.when(SYS_prctl, thread_names);
    allowed
}

fn server_rules() -> Rules {
    let mut allowed = Rules::default();
    allowed.always(ALLOWED);
    allowed.always(ALLOWED_HERE);

    allowed.when(SYS_openat, truncates_only_when_writing(Argument(2)));
    #[cfg(target_arch = "x86_64")]
    allowed.when(SYS_open, truncates_only_when_writing(Argument(1)));

    // Of the other commands, F_SETOWN would send signals, and locks would stall other processes.
    allowed.when(SYS_fcntl, one_of(Argument(1), &DESCRIPTOR_COMMANDS));

    // The type of these constants depends on the C library.
    let requests = [TCGETS, TIOCGWINSZ, FIOCLEX, FIONCLEX, FIONBIO, FIONREAD];
    allowed.when(SYS_ioctl, requests.map(|name| Argument(1).is(name as _)));

    // The id 0 means the caller, so no other process's limits can be changed.
    allowed.when(SYS_prlimit64, [Argument(0).is(0)]);

    // asyncio needs a connected pair. A datagram pair could send to any named socket.
    let is_stream = Argument(1).masked_is(SOCKET_TYPE_MASK, SOCK_STREAM);
    allowed.when(SYS_socketpair, [is_stream]);
    allowed
}

/// Outside its own folders, a server's child can open only libraries, which nobody locks.
fn with_locks(mut allowed: Rules) -> Rules {
    allowed.always(&[SYS_flock]);
    let commands = [DESCRIPTOR_COMMANDS, LOCK_COMMANDS].concat();
    allowed.when(SYS_fcntl, one_of(Argument(1), &commands));
    allowed
}

fn one_of(argument: Argument, values: &[c_int]) -> Vec<Condition> {
    let values = values.iter();
    values.map(|&value| argument.is(value as u64)).collect()
}

/// Opening a file for reading with O_TRUNC empties it, and older Landlock allows that.
fn truncates_only_when_writing(flags: Argument) -> [Condition; 3] {
    [
        flags.masked_is(O_TRUNC, 0),
        flags.masked_is(O_ACCMODE, O_WRONLY),
        flags.masked_is(O_ACCMODE, O_RDWR),
    ]
}

/// Finds out whether seccomp works, by putting the calling thread under a filter for good.
pub(crate) fn try_seccomp() -> io::Result<()> {
    let mut refused = Rules::default();
    refused.always(&[SYS_execve]);
    seccompiler::apply_filter(&refused.into_refusal_list()?).map_err(io::Error::other)
}

/// The program as the kernel reads it.
pub(crate) fn to_bytes(program: &BpfProgram) -> Vec<u8> {
    let mut bytes = Vec::new();
    for instruction in program {
        bytes.extend(instruction.code.to_ne_bytes());
        bytes.push(instruction.jt);
        bytes.push(instruction.jf);
        bytes.extend(instruction.k.to_ne_bytes());
    }
    bytes
}

/// The calls that a filter matches. A later rule for a call replaces an earlier one.
#[derive(Default)]
struct Rules {
    /// A call that has no conditions always matches.
    by_call: BTreeMap<c_long, Vec<Condition>>,
}

impl Rules {
    /// Matches each of `calls`, whatever its arguments.
    fn always(&mut self, calls: &[c_long]) {
        for &call in calls {
            self.by_call.insert(call, Vec::new());
        }
    }

    /// Matches `call` when at least one of the conditions holds.
    fn when(&mut self, call: c_long, any_of: impl Into<Vec<Condition>>) {
        self.by_call.insert(call, any_of.into());
    }

    /// A filter that allows only the calls that match.
    fn into_allow_list(self) -> io::Result<BpfProgram> {
        // ENOSYS makes the C library fall back from newer calls, such as clone3, whose arguments a
        // filter cannot see.
        let otherwise = SeccompAction::Errno(ENOSYS as u32);
        self.compile(SeccompAction::Allow, otherwise)
            .map_err(io::Error::other)
    }

    /// A filter that refuses only the calls that match.
    fn into_refusal_list(self) -> io::Result<BpfProgram> {
        let on_match = SeccompAction::Errno(EPERM as u32);
        self.compile(on_match, SeccompAction::Allow)
            .map_err(io::Error::other)
    }

    fn compile(
        self,
        on_match: SeccompAction,
        otherwise: SeccompAction,
    ) -> Result<BpfProgram, BackendError> {
        let mut table = BTreeMap::new();
        for (call, conditions) in self.by_call {
            let mut alternatives = Vec::new();
            for condition in conditions {
                alternatives.push(condition.into_rule()?);
            }
            table.insert(call, alternatives);
        }
        let architecture = std::env::consts::ARCH.try_into()?;
        SeccompFilter::new(table, otherwise, on_match, architecture)?.try_into()
    }
}

/// An argument of a system call, counted from 0.
#[derive(Clone, Copy)]
struct Argument(u8);

impl Argument {
    fn is(self, value: u64) -> Condition {
        self.compared(SeccompCmpOp::Eq, value)
    }

    fn is_not(self, value: u64) -> Condition {
        self.compared(SeccompCmpOp::Ne, value)
    }

    /// Holds when `argument & mask == value`.
    fn masked_is(self, mask: c_int, value: c_int) -> Condition {
        self.compared(SeccompCmpOp::MaskedEq(mask as u64), value as u64)
    }

    fn compared(self, comparison: SeccompCmpOp, value: u64) -> Condition {
        Condition {
            argument: self,
            comparison,
            value,
        }
    }
}

/// A test of the lower 32 bits of an argument.
struct Condition {
    argument: Argument,
    comparison: SeccompCmpOp,
    value: u64,
}

impl Condition {
    fn into_rule(self) -> Result<SeccompRule, BackendError> {
        let width = SeccompCmpArgLen::Dword;
        let condition = SeccompCondition::new(self.argument.0, width, self.comparison, self.value)?;
        SeccompRule::new(vec![condition])
    }
}
