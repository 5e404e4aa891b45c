//! The seccomp filters. A server runs under a list of allowed calls, and each child adds a short list of refusals.
//!
//! Landlock does not govern `chmod`, `chown`, `utime`, extended attributes or, before Linux 6.2, `truncate`. They are
//! left off the list, as are sockets, `ptrace`, `io_uring`, namespaces and System V objects.

use std::collections::BTreeMap;
use std::io;

use libc::*;
use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
};

/// Stands for the child's own process id, which only the child knows. No real one is this large.
pub(crate) const PID_PLACEHOLDER: u32 = 0x7bad_c0de;

#[rustfmt::skip]
const ALLOWED: &[c_long] = &[
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_lseek, SYS_close, SYS_close_range,
    SYS_dup, SYS_dup3, SYS_pipe2, SYS_fstat, SYS_newfstatat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_faccessat,
    SYS_faccessat2, SYS_readlinkat, SYS_getdents64, SYS_getcwd, SYS_chdir, SYS_fchdir, SYS_mkdirat, SYS_unlinkat,
    SYS_renameat, SYS_renameat2, SYS_symlinkat, SYS_linkat, SYS_ftruncate, SYS_fsync, SYS_fdatasync, SYS_umask,
    SYS_brk, SYS_mmap, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_msync, SYS_mincore, SYS_membarrier,
    SYS_futex, SYS_set_robust_list, SYS_set_tid_address, SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity, SYS_getcpu,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_rt_sigpending,
    SYS_sigaltstack, SYS_restart_syscall, SYS_setitimer, SYS_getitimer, SYS_nanosleep, SYS_clock_nanosleep,
    SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_times, SYS_getrusage, SYS_getrandom, SYS_uname,
    SYS_sysinfo, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups,
    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2, SYS_sendto, SYS_recvfrom,
    SYS_getsockname, SYS_exit, SYS_exit_group,
    // The server needs these; a child's own filter takes them back.
    SYS_clone, SYS_execve, SYS_wait4, SYS_prctl, SYS_kill, SYS_tgkill,
];

#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
const ALLOWED_HERE: &[c_long] = &[
    SYS_arch_prctl, SYS_access, SYS_stat, SYS_lstat, SYS_readlink, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename,
    SYS_symlink, SYS_link, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_wait, SYS_alarm, SYS_pause, SYS_time,
];
#[cfg(not(target_arch = "x86_64"))]
const ALLOWED_HERE: &[c_long] = &[];

/// A call, and the conditions on its arguments of which one must hold. Without any, it always matches.
type Rule = (c_long, Vec<(u8, SeccompCmpOp, u64)>);

fn one_of(index: u8, values: &[u64]) -> Vec<(u8, SeccompCmpOp, u64)> {
    values.iter().map(|&value| (index, Eq, value)).collect()
}

pub(crate) fn for_server() -> io::Result<BpfProgram> {
    allow_only(server_rules())
}

/// For a command that cannot add a filter of its own. A later rule for a call replaces an earlier one.
pub(crate) fn for_process(forks: bool) -> io::Result<BpfProgram> {
    let always = |call: &c_long| (*call, Vec::new());
    let mut rules = server_rules();
    // Java copies files with these, and has no fallback.
    rules.extend([SYS_sendfile, SYS_copy_file_range].iter().map(always));
    // Other uses could undo the signal that kills it when bugsmith dies.
    rules.push((
        SYS_prctl,
        one_of(0, &[PR_SET_NAME as u64, PR_GET_NAME as u64]),
    ));
    if forks {
        // `setsid` and `setpgid` stay refused, so killing the group kills every descendant.
        rules.extend(
            [
                SYS_waitid,
                SYS_getpgid,
                SYS_getsid,
                SYS_getresuid,
                SYS_getresgid,
            ]
            .iter()
            .map(always),
        );
        #[cfg(target_arch = "x86_64")]
        rules.extend([SYS_fork, SYS_vfork, SYS_getpgrp].iter().map(always));
        rules.push((SYS_clone, vec![(0, MaskedEq(CLONE_NEWUSER as u64), 0)]));
    } else {
        rules.push((
            SYS_clone,
            vec![(0, MaskedEq(CLONE_THREAD as u64), CLONE_THREAD as u64)],
        ));
        rules.extend(
            [SYS_kill, SYS_tgkill].map(|call| (call, one_of(0, &[PID_PLACEHOLDER.into()]))),
        );
    }
    allow_only(rules)
}

fn allow_only(rules: Vec<Rule>) -> io::Result<BpfProgram> {
    // ENOSYS makes the C library fall back from newer calls, such as clone3, whose arguments a filter cannot see.
    compile(
        rules,
        SeccompAction::Errno(ENOSYS as u32),
        SeccompAction::Allow,
    )
}

fn server_rules() -> Vec<Rule> {
    // Opening for reading with O_TRUNC empties a file, and older Landlock lets it.
    let no_silent_truncation = |index| {
        let masked = |mask: c_int, value: c_int| (index, MaskedEq(mask as u64), value as u64);
        vec![
            masked(O_TRUNC, 0),
            masked(O_ACCMODE, O_WRONLY),
            masked(O_ACCMODE, O_RDWR),
        ]
    };
    let mut rules: Vec<Rule> = ALLOWED
        .iter()
        .chain(ALLOWED_HERE)
        .map(|&call| (call, Vec::new()))
        .collect();
    rules.extend([
        (SYS_openat, no_silent_truncation(2)),
        #[cfg(target_arch = "x86_64")]
        (SYS_open, no_silent_truncation(1)),
        // F_SETOWN would send signals, and locks would stall other processes.
        (
            SYS_fcntl,
            one_of(
                1,
                &[F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL]
                    .map(|name| name as u64),
            ),
        ),
        (
            SYS_ioctl,
            one_of(
                1,
                &[TCGETS, TIOCGWINSZ, FIOCLEX, FIONCLEX, FIONBIO, FIONREAD].map(|name| name as _),
            ),
        ),
        (SYS_prlimit64, one_of(0, &[0])),
        // asyncio needs a connected pair. A datagram pair could send to any named socket.
        (SYS_socketpair, vec![(1, MaskedEq(0xf), SOCK_STREAM as u64)]),
    ]);
    rules
}

pub(crate) fn for_child() -> io::Result<BpfProgram> {
    let another_process = || vec![(0, Ne, PID_PLACEHOLDER.into())];
    let rules = vec![
        (SYS_clone, vec![(0, MaskedEq(CLONE_THREAD as u64), 0)]),
        (SYS_execve, Vec::new()),
        // It could undo the signal that kills a child when its server dies.
        (SYS_prctl, Vec::new()),
        (SYS_kill, another_process()),
        (SYS_tgkill, another_process()),
    ];
    compile(
        rules,
        SeccompAction::Allow,
        SeccompAction::Errno(EPERM as u32),
    )
}

/// The program as the kernel reads it.
pub(crate) fn to_bytes(program: &BpfProgram) -> Vec<u8> {
    program
        .iter()
        .flat_map(|op| {
            [
                &op.code.to_ne_bytes()[..],
                &[op.jt, op.jf],
                &op.k.to_ne_bytes(),
            ]
            .concat()
        })
        .collect()
}

/// Puts the calling thread under a filter, for good.
pub(crate) fn try_seccomp() -> io::Result<()> {
    let harmless = compile(
        vec![(SYS_execve, Vec::new())],
        SeccompAction::Allow,
        SeccompAction::Errno(EPERM as u32),
    )?;
    seccompiler::apply_filter(&harmless).map_err(io::Error::other)
}

fn compile(
    rules: Vec<Rule>,
    otherwise: SeccompAction,
    matched: SeccompAction,
) -> io::Result<BpfProgram> {
    let build = || {
        let mut table = BTreeMap::new();
        for (call, conditions) in rules {
            let rule = |(index, op, value)| {
                SeccompRule::new(vec![SeccompCondition::new(
                    index,
                    SeccompCmpArgLen::Dword,
                    op,
                    value,
                )?])
            };
            table.insert(
                call,
                conditions.into_iter().map(rule).collect::<Result<_, _>>()?,
            );
        }
        SeccompFilter::new(
            table,
            otherwise,
            matched,
            std::env::consts::ARCH.try_into()?,
        )?
        .try_into()
    };
    build().map_err(|cause: seccompiler::BackendError| io::Error::other(cause))
}
