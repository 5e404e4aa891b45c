//! Machines that differ from the usual one.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use crate::support::{BINARY, Place, Run, problem};

const BUILD: &str = "build humaneval --input problems.jsonl --out set";

/// Runs `test` on a thread to which, as to its children, the kernel seems to lack `calls`.
fn without(calls: &[i64], test: impl FnOnce() + Send) {
    let rules = calls.iter().map(|&call| (call, Vec::new())).collect();
    let absent = SeccompAction::Errno(libc::ENOSYS as u32);
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        absent,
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
fn a_missing_protection_is_named_and_needs_the_flag() {
    for (call, name, left) in [
        (libc::SYS_landlock_create_ruleset, "landlock", "seccomp"),
        (libc::SYS_seccomp, "seccomp", "landlock"),
    ] {
        without(&[call], || {
            let place = Place::with_problems();
            place
                .run("doctor")
                .expect(3, &format!("{name:<10} MISSING"));
            place
                .run(BUILD)
                .expect(3, &format!("lacks a protection: {name}"))
                .expect(3, "--allow-weak-sandbox");
            place
                .run(&format!("{BUILD} --allow-weak-sandbox"))
                .expect(0, &format!("without {name}"))
                .expect(0, "7  instances");
            assert_eq!(
                place.json("set/manifest.json")["isolation"],
                serde_json::json!([left, "rlimits"])
            );
        });
    }
}

#[test]
fn an_ordinary_user_without_namespaces_is_confined_too() {
    without(&[libc::SYS_unshare, libc::SYS_setns], || {
        let place = Place::new();
        place.write("secret", "");
        let solution = format!(
            "    n += 1\n    try: open({:?})\n    except PermissionError: return n\n",
            place.path("secret")
        );
        place.write_rows(
            "problems.jsonl",
            &[problem("T/confined", &solution, "candidate(1) == 2")],
        );
        let mut command = place.command(BUILD);
        if rustix::process::geteuid().is_root() {
            // Another user may be unable to reach the build folder, or root's own Python.
            Run::of(place.program("cp").args([BINARY, "bugsmith"])).expect(0, "");
            command = place.program(place.path("bugsmith"));
            command.args(BUILD.split(' ')).uid(65534).gid(65534);
            for folder in [".", "tmp"] {
                std::fs::set_permissions(place.path(folder), PermissionsExt::from_mode(0o777))
                    .unwrap();
            }
            command.env("PATH", "/usr/local/bin:/usr/bin:/bin");
        }
        Run::of(&mut command).expect(0, "2  instances");
    });
}

#[test]
fn a_lower_hard_limit_on_memory_is_no_fault() {
    let place = Place::with_problems();
    let script = format!("ulimit -v 1500000; exec \"$0\" {BUILD} --jobs 1");
    Run::of(place.program("sh").args(["-c", &script, BINARY])).expect(0, "7  instances");
}

#[test]
fn doctor_passes_here_and_a_wrong_interpreter_is_named() {
    let place = Place::with_problems();
    place.run("doctor").expect(0, "trial      ok");
    place
        .run(&format!("{BUILD} --python /bin/true"))
        .expect(2, "cannot use /bin/true as Python: CPython 3.8 or later");
    Run::of(place.command(BUILD).env("PATH", "/nowhere")).expect(3, "--python PATH");
}
