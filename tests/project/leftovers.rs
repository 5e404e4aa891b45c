//! No process and no scratch folder outlives a run.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::Stdio;

use super::{DOUBLE, TEST_DOUBLE, with_project};
use crate::support::{Exit, Scratch, count_processes_in, wait_until, without_namespaces};

/// A test whose child starts a session of its own, says so by a file, and never ends.
const LOOPING_CHILD: &str = "\
import subprocess, sys
def test_child():
    code = 'import os\\ntry: os.setsid()\\nexcept OSError: pass\\nopen(\"looping\", \"w\")\\nwhile True: pass'
    subprocess.run([sys.executable, '-c', code], cwd=__import__('tempfile').gettempdir())
";

/// Without namespaces, only the process that collects the tests for all runs may start a group.
const CONFTEST_WITH_CHILD: &str = "\
import os, subprocess, sys
try:
    subprocess.Popen([sys.executable, '-c', 'while True: pass'], preexec_fn=os.setpgrp)
except (OSError, subprocess.SubprocessError):
    pass
";

fn has_looping_child(scratch: &Scratch) -> bool {
    let found = scratch.run_program("find", &["tmp", "-name", "looping"]);
    !found.stdout.is_empty()
}

#[test]
#[ignore = "needs pytest"]
fn a_tests_child_ends_with_us_and_the_next_run_clears_the_folders() {
    assert_child_ends_on_each_signal();
    without_namespaces(assert_child_ends_on_each_signal);
}

fn assert_child_ends_on_each_signal() {
    for signal in ["INT", "TERM", "KILL"] {
        let scratch = with_project(&[("one.py", DOUBLE), ("test_one.py", LOOPING_CHILD)]);
        let mut command = scratch.bugsmith("build repo project --out set");
        let mut build = command
            .process_group(0)
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        wait_until("the test's child", || has_looping_child(&scratch));

        // A terminal sends Ctrl-C to the whole group.
        let kill = format!("kill -s {signal} -- -{}", build.id());
        scratch.run_program_ok("sh", &["-c", &kill]);
        build.wait().unwrap();

        wait_until("the child's end", || {
            count_processes_in(&scratch.path("")) == 0
        });
        scratch.write("project/test_one.py", TEST_DOUBLE);
        scratch.run_ok("build repo project --out set");
        assert_eq!(fs::read_dir(scratch.path("tmp")).unwrap().count(), 0);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_child_of_conftest_in_a_group_of_its_own_ends_with_the_build() {
    let scratch = with_project(&[
        ("one.py", DOUBLE),
        ("test_one.py", TEST_DOUBLE),
        ("conftest.py", CONFTEST_WITH_CHILD),
    ]);

    let build = || {
        scratch
            .run("build repo project --out set")
            .expect(Exit::Done, "1  kept");
        assert_eq!(count_processes_in(&scratch.path("")), 0);
    };

    build();
    without_namespaces(build);
}
