//! What a program can do with the files in its own folder, on new kernels and on old ones.
#![cfg(test)]

mod common;

use bugsmith_judge::{Limits, Sandbox};
use common::{run, sandbox_with};
use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, path_beneath_rules,
};

const START: &str = "\
import fcntl, os, pathlib, shutil, sqlite3
os.makedirs('from/inner'); os.mkdir('to')
open('from/a', 'w').close()
f = None
";

/// These work even where bugsmith itself cannot rename a file into another folder.
const COPYING: [&str; 10] = [
    "os.chmod('from/a', 0o640); assert os.stat('from/a').st_mode & 0o777 == 0o640",
    "os.fchmod(os.open('from/a', os.O_RDONLY), 0o600); assert os.stat('from/a').st_mode & 0o777 == 0o600",
    "os.utime('from/a', (1, 2.5)); assert os.stat('from/a').st_mtime == 2.5",
    "os.utime('a', ns=(1, 2), dir_fd=os.open('from', 0)); assert os.stat('from/a').st_mtime_ns == 2",
    "os.utime('from/a', (1, 2)); pathlib.Path('from/a').touch(); assert os.stat('from/a').st_mtime > 2",
    "file = open('from/a', 'w'); fcntl.flock(file, fcntl.LOCK_EX); fcntl.lockf(file, fcntl.LOCK_EX)",
    "base = sqlite3.connect('base'); base.execute('create table t (a)'); base.commit()",
    "shutil.copytree('from', 'to/copy'); shutil.move('from/a', 'to'); shutil.move('from', 'to'); \
     assert sorted(os.listdir('to')) == ['a', 'copy', 'from']",
    "os.getcwd = os.path.realpath = None; os.chmod('from/a', 0o600)",
    "os.chmod('from', 0); os.chmod('to', 0)",
];
const RENAMING: [&str; 2] = [
    "os.rename('from/a', 'to/b'); pathlib.Path('from/inner').replace('to/c'); \
     assert sorted(os.listdir('to')) == ['b', 'c']",
    "os.link('from/a', 'to/b'); assert os.stat('from/a').st_nlink == 2",
];

fn assert_all_work(sandbox: &Sandbox<'_>, statements: &[&str]) {
    for statement in statements {
        let outcome = run(
            sandbox,
            &format!("{START}{statement}"),
            "pass",
            Limits::default(),
        );
        assert!(outcome.passed(), "{statement}: {outcome:?}");
    }
}

/// Runs `work` on a thread on which, as in its children, Landlock is that of Linux 5.13.
fn with_first_landlock<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let restrict_and_work = || {
        let all = AccessFs::from_all(ABI::V1);
        let ruleset = Ruleset::default().handle_access(all).unwrap();
        let ruleset = ruleset.create().unwrap();
        let ruleset = ruleset.add_rules(path_beneath_rules(["/"], all)).unwrap();
        ruleset.restrict_self().unwrap();
        work()
    };
    std::thread::scope(|scope| scope.spawn(restrict_and_work).join().unwrap())
}

#[test]
fn modes_times_locks_and_moves_work() {
    let sandbox = sandbox_with(|_| {});
    assert_all_work(&sandbox, &COPYING);
    assert_all_work(&sandbox, &RENAMING);
}

#[test]
fn they_work_where_landlock_refuses_every_move_to_another_folder() {
    // The sandbox's processes descend from the thread that makes it.
    let sandbox = with_first_landlock(|| sandbox_with(|_| {}));
    assert_all_work(&sandbox, &COPYING);
    assert_all_work(&sandbox, &RENAMING);
}

#[test]
fn a_file_is_copied_where_bugsmith_itself_cannot_move_it() {
    with_first_landlock(|| assert_all_work(&sandbox_with(|_| {}), &COPYING));
}
