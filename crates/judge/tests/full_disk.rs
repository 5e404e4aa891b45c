//! A temporary folder without room, on a real interpreter.
#![cfg(test)]

mod common;

use bugsmith_judge::{Error, Job, Limits, Suite};
use bugsmith_records::Verdict;
use common::{run, sandbox_with};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// Runs `test` on a thread to which, as to its children, a new file is refused with `error`.
/// SQLite opens its files in another way, so the cache still works.
fn without_room(error: i32, test: impl FnOnce() + Send) {
    const FLAGS_ARGUMENT: u8 = 2;
    let mut rules = Vec::new();
    for flags in [libc::O_CREAT | libc::O_TRUNC, libc::O_TMPFILE] {
        let flags = flags as u64;
        let has_flags = SeccompCmpOp::MaskedEq(flags);
        let size = SeccompCmpArgLen::Dword;
        let condition = SeccompCondition::new(FLAGS_ARGUMENT, size, has_flags, flags).unwrap();
        rules.push(SeccompRule::new(vec![condition]).unwrap());
    }
    let filter = SeccompFilter::new(
        [(libc::SYS_openat, rules)].into(),
        SeccompAction::Allow,
        SeccompAction::Errno(error as u32),
        std::env::consts::ARCH.try_into().unwrap(),
    );
    let program: BpfProgram = filter.unwrap().try_into().unwrap();

    std::thread::scope(|scope| {
        scope.spawn(|| {
            seccompiler::apply_filter(&program).unwrap();
            test();
        });
    });
}

#[test]
fn a_full_disk_or_quota_is_an_error_and_is_not_cached() {
    for error in [libc::ENOSPC, libc::EDQUOT] {
        let folder = tempfile::tempdir().unwrap();
        let new_sandbox = || sandbox_with(|options| options.cache = Some(folder.path().join("c")));
        let suite = Suite::function("def check(candidate): candidate()", "f");
        let job = Job::new("def f(): open('a.txt', 'w').write('a')", &suite);

        without_room(error, || {
            let result = new_sandbox().run(job);
            assert!(
                matches!(result, Err(Error::Jail(bugsmith_jail::Error::NoRoom(_)))),
                "{result:?}"
            );
        });

        assert_eq!(new_sandbox().run(job).unwrap().verdict, Verdict::Pass);
    }
}

#[test]
fn a_program_that_only_claims_a_full_disk_is_wrong() {
    let program = "def f(): raise OSError(28, 'No space left on device')";
    let sandbox = sandbox_with(|_| {});

    let outcome = run(&sandbox, program, "candidate()", Limits::default());

    assert_eq!(outcome.verdict, Verdict::Error);
}
