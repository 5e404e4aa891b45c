//! An output folder appears whole or not at all, and a rebuild loses nothing of the user's.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Stdio;
use std::time::Instant;

use crate::support::{BINARY, Exit, Scratch, count_processes_in, problem, wait_until};

const BUILD: &str = "build humaneval --input problems.jsonl --out set";

/// Whether some program has made the file `running` in its own working folder.
fn has_endless_program_started(scratch: &Scratch) -> bool {
    let mut working_folders = fs::read_dir(scratch.path("tmp")).unwrap().flatten();
    working_folders.any(|folder| folder.path().join("running").exists())
}

#[test]
fn a_concurrent_or_killed_build_leaves_the_output_whole_and_no_process() {
    let scratch = Scratch::with_mutants();
    let before = scratch.files("set");
    let temporary = scratch.path("tmp");
    let endless = problem(
        "T/slow",
        "    open('running', 'w')\n    for _ in range(10**12): pass\n",
        "candidate(1)",
    );
    scratch.write_rows("slow.jsonl", &[endless]);

    let mut slow_build = scratch
        .bugsmith("build humaneval --input slow.jsonl --out set")
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the endless program", || {
        has_endless_program_started(&scratch)
    });
    assert!(count_processes_in(&temporary) > 0);

    let complaint = "another run of bugsmith is writing this folder";
    scratch.run(BUILD).expect(Exit::BadInput, complaint);

    slow_build.kill().unwrap();
    slow_build.wait().unwrap();
    let killed_at = Instant::now();
    wait_until("the programs to die", || {
        count_processes_in(&temporary) == 0
    });
    // That is well before the program's own CPU limit would end it.
    assert!(killed_at.elapsed().as_secs() < 30);
    assert_eq!(scratch.files("set"), before);

    scratch.run_ok(BUILD);
    let has_hidden_files = scratch.files(".").keys().any(|name| name.starts_with('.'));
    assert!(!has_hidden_files, "working files were left");
}

#[test]
fn a_full_disk_leaves_the_output_whole() {
    let scratch = Scratch::with_mutants();
    let before = scratch.files("set");
    let solution = format!("    n += 1\n{}    return n\n", "    pass\n".repeat(400));
    let long = problem("T/long", &solution, "candidate(1) == 2");
    scratch.write_rows("problems.jsonl", &[long]);

    // A limit on file size fails a write just as a full disk does.
    let script = format!("trap '' XFSZ; ulimit -f 1000; exec \"$0\" {BUILD} --no-cache");
    scratch
        .run_program("sh", &["-c", &script, BINARY])
        .expect(Exit::Fault, "cannot write set/");

    assert_eq!(scratch.files("set"), before);
}

#[test]
fn a_folder_that_we_did_not_write_is_refused() {
    let scratch = Scratch::with_problems();

    scratch.write("set/README.md", "mine");
    scratch
        .run(BUILD)
        .expect(Exit::BadInput, "holds files that bugsmith did not write");

    scratch.write("set/manifest.json", "{\"format_version\": 1}");
    scratch
        .run(BUILD)
        .expect(Exit::BadInput, "was not written by bugsmith");

    let from_the_future = "{\"format_version\": 99, \"tool\": \"bugsmith\"}";
    scratch.write("set/manifest.json", from_the_future);
    scratch
        .run(BUILD)
        .expect(Exit::BadInput, "upgrade bugsmith");

    assert_eq!(scratch.read("set/README.md"), "mine");
}

#[test]
fn a_file_is_refused_as_the_output_folder() {
    Scratch::with_problems()
        .run("build humaneval --input problems.jsonl --out problems.jsonl")
        .expect(Exit::BadInput, "cannot be used as the output folder");
}

#[test]
fn a_rebuild_keeps_the_users_own_files_and_folders() {
    let scratch = Scratch::with_mutants();

    for (own_file, recipe) in [
        ("set/notes.txt", "published"),
        ("set/scores/run.txt", "paper"),
    ] {
        scratch.write(own_file, "mine");
        scratch.run_ok(&format!("{BUILD} --recipe {recipe}"));
        assert_eq!(scratch.read(own_file), "mine");
        assert_eq!(scratch.json("set/manifest.json")["recipe"], recipe);
    }

    // Beside the outputs are the manifest, the user's file and the user's folder.
    let manifest = scratch.json("set/manifest.json");
    let outputs = manifest["outputs"].as_object().unwrap();
    assert_eq!(scratch.files("set").len(), outputs.len() + 3);
}

#[test]
fn a_rebuild_saves_an_edited_card_once() {
    let scratch = Scratch::with_mutants();
    let edited = scratch.read("set/README.md") + "Mine.\n";
    scratch.write("set/README.md", &edited);

    scratch
        .run(BUILD)
        .expect(Exit::Done, "your version is now set/README.edited-");
    assert!(!scratch.run_ok(BUILD).stderr.contains("edited"));

    let files = scratch.files("set");
    let copies = files.values().filter(|text| **text == edited).count();
    assert_eq!(copies, 1);
}

#[test]
fn a_rebuild_stops_at_decisions_that_have_gone_missing() {
    let scratch = Scratch::with_mutants();
    symlink("../moved.jsonl", scratch.path("set/decisions.jsonl")).unwrap();

    scratch
        .run(BUILD)
        .expect(Exit::BadInput, "set/decisions.jsonl");
}

#[test]
fn a_linked_folder_stays_linked() {
    let scratch = Scratch::with_problems();
    fs::create_dir(scratch.path("real")).unwrap();
    symlink("real", scratch.path("set")).unwrap();

    scratch.run_ok(BUILD);

    assert!(scratch.path("set").is_symlink());
    assert!(scratch.path("real/manifest.json").exists());
}
