use std::fs;
use std::path::PathBuf;
use std::process::Stdio;

use crate::support::{BINARY, Place, Run, problem, wait_for};

const BUILD: &str = "build humaneval --input problems.jsonl --out set";

/// The processes whose working folder is under `folder`.
fn processes_in(folder: &PathBuf) -> usize {
    let working = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| fs::read_link(entry.path().join("cwd")).ok());
    working.filter(|path| path.starts_with(folder)).count()
}

#[test]
fn a_concurrent_or_killed_build_leaves_the_output_whole_and_no_process() {
    let place = Place::with_problems();
    place.ok(BUILD);
    let before = place.files("set");
    place.write_rows(
        "slow.jsonl",
        &[problem(
            "T/slow",
            "    open('running', 'w')\n    while True: pass\n",
            "candidate(1)",
        )],
    );
    let mut slow = place
        .command("build humaneval --input slow.jsonl --out set")
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let running = || {
        fs::read_dir(place.path("tmp"))
            .unwrap()
            .flatten()
            .any(|scratch| scratch.path().join("running").exists())
    };
    wait_for("the endless program", || running().then_some(()));
    assert!(processes_in(&place.path("tmp")) > 0);

    place
        .run(BUILD)
        .expect(2, "another run of bugsmith is writing this folder");
    slow.kill().and_then(|()| slow.wait()).unwrap();
    // Well before the program's own CPU limit would end it.
    let start = std::time::Instant::now();
    wait_for("the programs to die", || {
        (processes_in(&place.path("tmp")) == 0).then_some(())
    });
    assert!(start.elapsed().as_secs() < 30);
    assert_eq!(place.files("set"), before);

    place.ok(BUILD);
    assert!(
        !place.files(".").keys().any(|name| name.starts_with('.')),
        "working files were left"
    );
}

#[test]
fn a_full_disk_leaves_the_output_whole() {
    let place = Place::with_problems();
    place.ok(BUILD);
    let before = place.files("set");
    let long = format!("    n += 1\n{}    return n\n", "    pass\n".repeat(400));
    place.write_rows(
        "problems.jsonl",
        &[problem("T/long", &long, "candidate(1) == 2")],
    );
    // A limit on file size fails a write just as a full disk does.
    let script = format!("trap '' XFSZ; ulimit -f 1000; exec \"$0\" {BUILD} --no-cache");
    Run::of(place.program("sh").args(["-c", &script, BINARY])).expect(3, "cannot write set/");
    assert_eq!(place.files("set"), before);
}

#[test]
fn a_folder_that_we_did_not_write_is_refused() {
    let place = Place::with_problems();
    place.write("set/README.md", "mine");
    place
        .run(BUILD)
        .expect(2, "holds files that bugsmith did not write");
    place.write("set/manifest.json", "{\"format_version\": 1}");
    place.run(BUILD).expect(2, "was not written by bugsmith");
    place.write(
        "set/manifest.json",
        "{\"format_version\": 99, \"tool\": \"bugsmith\"}",
    );
    place.run(BUILD).expect(2, "upgrade bugsmith");
    assert_eq!(place.read("set/README.md"), "mine");
    place
        .run("build humaneval --input problems.jsonl --out problems.jsonl")
        .expect(2, "cannot be used as the output folder");
}

#[test]
fn a_rebuild_keeps_the_users_own_files_and_folders() {
    let place = Place::with_problems();
    place.ok(BUILD);
    for (name, recipe) in [
        ("set/notes.txt", "published"),
        ("set/scores/run.txt", "paper"),
    ] {
        place.write(name, "mine");
        place.ok(&format!("{BUILD} --recipe {recipe}"));
        assert_eq!(
            (
                place.read(name).as_str(),
                &place.json("set/manifest.json")["recipe"]
            ),
            ("mine", &recipe.into())
        );
    }
    assert_eq!(
        place.files("set").len(),
        place.json("set/manifest.json")["outputs"]
            .as_object()
            .unwrap()
            .len()
            + 3
    );
}

#[test]
fn a_rebuild_saves_an_edited_card_and_stops_at_decisions_that_have_gone_missing() {
    let place = Place::with_problems();
    place.ok(BUILD);
    let edited = place.read("set/README.md") + "Mine.\n";
    place.write("set/README.md", &edited);
    place
        .run(BUILD)
        .expect(0, "your version is now set/README.edited-");
    assert!(!place.ok(BUILD).stderr.contains("edited"));
    assert_eq!(
        place
            .files("set")
            .values()
            .filter(|text| **text == edited)
            .count(),
        1
    );

    std::os::unix::fs::symlink("../moved.jsonl", place.path("set/decisions.jsonl")).unwrap();
    place.run(BUILD).expect(2, "set/decisions.jsonl");
}

#[test]
fn a_linked_folder_stays_linked() {
    let place = Place::with_problems();
    fs::create_dir(place.path("real"))
        .and_then(|()| std::os::unix::fs::symlink("real", place.path("set")))
        .unwrap();
    place.ok(BUILD);
    assert!(place.path("set").is_symlink() && place.path("real/manifest.json").exists());
}
