//! Machines that differ from the usual one.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::Command;

use serde_json::json;

use crate::support::{
    BINARY, Exit, NOBODY, Run, Scratch, problem, without_namespaces, without_system_calls,
};

const BUILD: &str = "build humaneval --input problems.jsonl --out set";

/// The command for a build by a user other than root.
fn build_as_ordinary_user(scratch: &Scratch) -> Command {
    if !rustix::process::geteuid().is_root() {
        return scratch.bugsmith(BUILD);
    }

    // Another user may be unable to reach the build folder, or root's own Python.
    scratch.run_program_ok("cp", &[BINARY, "bugsmith"]);
    for folder in [".", "tmp"] {
        fs::set_permissions(scratch.path(folder), Permissions::from_mode(0o777)).unwrap();
    }
    let mut command = scratch.program(scratch.path("bugsmith"));
    command
        .args(BUILD.split(' '))
        .env("PATH", "/usr/local/bin:/usr/bin:/bin")
        .uid(NOBODY)
        .gid(NOBODY);
    command
}

#[test]
fn a_missing_protection_is_named_and_needs_the_flag() {
    for (call, missing, remaining) in [
        (libc::SYS_landlock_create_ruleset, "landlock", "seccomp"),
        (libc::SYS_seccomp, "seccomp", "landlock"),
    ] {
        without_system_calls(&[call], || {
            let scratch = Scratch::with_problems();

            scratch
                .run("doctor")
                .expect(Exit::Fault, &format!("{missing:<10} MISSING"));
            scratch
                .run(BUILD)
                .expect(Exit::Fault, &format!("lacks a protection: {missing}"))
                .expect(Exit::Fault, "--allow-weak-sandbox");

            scratch
                .run(&format!("{BUILD} --allow-weak-sandbox"))
                .expect(Exit::Done, &format!("without {missing}"))
                .expect(Exit::Done, "7  instances");
            let manifest = scratch.json("set/manifest.json");
            assert_eq!(manifest["isolation"], json!([remaining, "rlimits"]));
        });
    }
}

#[test]
fn an_ordinary_user_without_namespaces_is_confined_too() {
    without_namespaces(|| {
        let scratch = Scratch::new();
        scratch.write("secret", "");
        // This reference passes its test only if it is refused the file.
        let solution = format!(
            "    n += 1\n    try: open({:?})\n    except PermissionError: return n\n",
            scratch.path("secret")
        );
        let confined = problem("T/confined", &solution, "candidate(1) == 2");
        scratch.write_rows("problems.jsonl", &[confined]);

        Run::of(&mut build_as_ordinary_user(&scratch)).expect(Exit::Done, "2  instances");
    });
}

#[test]
fn a_lower_hard_limit_on_memory_is_no_fault() {
    let scratch = Scratch::with_problems();
    let script = format!("ulimit -v 1500000; exec \"$0\" {BUILD} --jobs 1");

    scratch
        .run_program("sh", &["-c", &script, BINARY])
        .expect(Exit::Done, "7  instances");
}

#[test]
fn doctor_passes_here() {
    Scratch::new()
        .run("doctor")
        .expect(Exit::Done, "trial      ok");
}

#[test]
fn a_wrong_or_missing_interpreter_is_named() {
    let scratch = Scratch::with_problems();

    let complaint = "cannot use /bin/true as Python: CPython 3.8 or later";
    scratch
        .run(&format!("{BUILD} --python /bin/true"))
        .expect(Exit::BadInput, complaint);

    let mut without_python = scratch.bugsmith(BUILD);
    without_python.env("PATH", "/nowhere");
    Run::of(&mut without_python).expect(Exit::Fault, "--python PATH");
}
