//! Makes this machine seem to be another.

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

/// The id of the user and of the group `nobody`.
pub(crate) const NOBODY: u32 = 65534;

/// Runs `test` on a thread to which, as to its children, the kernel seems to lack `calls`.
pub(crate) fn without_system_calls(calls: &[i64], test: impl FnOnce() + Send) {
    let rules = calls.iter().map(|&call| (call, Vec::new())).collect();
    let not_implemented = SeccompAction::Errno(libc::ENOSYS as u32);
    let architecture = std::env::consts::ARCH.try_into().unwrap();
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, not_implemented, architecture);
    let program: BpfProgram = filter.unwrap().try_into().unwrap();

    std::thread::scope(|scope| {
        scope.spawn(|| {
            seccompiler::apply_filter(&program).unwrap();
            test();
        });
    });
}

/// The same on a machine that forbids namespaces, as most containers do.
pub(crate) fn without_namespaces(test: impl FnOnce() + Send) {
    without_system_calls(&[libc::SYS_unshare, libc::SYS_setns], test);
}
