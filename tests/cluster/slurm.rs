//! `bugsmith slurm`.

use std::fs;
use std::process::Command;

use crate::support::{Place, Run, problem, wait_for};

const AWKWARD: &str = "it's a \"$dir\" 100%";

#[test]
fn a_dry_run_prints_scripts_that_a_shell_can_follow_and_writes_nothing() {
    let place = Place::new();
    let mut command = place.command(
        "slurm --time 5 --shards 2 -p main --dry-run -- bugsmith build fixeval --sample --out",
    );
    let run = Run::of(command.arg(AWKWARD)).expect(
        0,
        "--time 5 -p main --dependency=afterany:ID_OF_READ --array=0-1",
    );
    assert_eq!(place.files(".").into_keys().collect::<Vec<_>>(), ["tmp"]);
    let scripts: Vec<&str> = run
        .stdout
        .split("# sbatch")
        .skip(1)
        .map(|part| part.split_once('\n').unwrap().1)
        .collect();
    for (script, task) in [(0, ""), (1, "0"), (1, "1"), (2, "")] {
        Run::of(
            place
                .program("sh")
                .args(["-c", scripts[script]])
                .env("SLURM_ARRAY_TASK_ID", task),
        )
        .expect(0, "Wrote");
    }
    place.ok("build fixeval --sample --out whole");
    assert_eq!(place.files(AWKWARD), place.files("whole"));
    Run::of(&mut command).expect(0, "Nothing is missing");
}

#[test]
fn what_cannot_be_sharded_is_refused_before_any_job() {
    let place = Place::new();
    place
        .run("slurm --shards 2 -- doctor")
        .expect(2, "only `build` and `score`");
    place
        .run("slurm --shards 2 -- build humaneval --shard 0/2")
        .expect(2, "leave --shard out");
    place
        .run("slurm --shards 2 -- build humaneval --input absent")
        .expect(2, "absent: No such file");
    place
        .run("slurm --shards 2 -- build humaneval --recipe none")
        .expect(2, "invalid value 'none'");
    place
        .run("slurm --shards 2 --array=1 -- build humaneval")
        .expect(2, "bugsmith sets it");
}

#[test]
#[ignore = "needs Slurm"]
fn a_killed_task_is_the_only_one_submitted_again() {
    if std::env::var_os("WITH_SLURM_INSIDE").is_none() {
        let mut again = Command::new(concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/../../scripts/with_slurm.sh"
        ));
        again.arg(std::env::current_exe().unwrap()).args([
            "--ignored",
            "--exact",
            "cluster::slurm::a_killed_task_is_the_only_one_submitted_again",
        ]);
        Run::of(&mut again).expect(0, "1 passed");
        return;
    }
    let place = Place::with_problems();
    // This reference waits for as long as a file exists, and so holds its shard open.
    place.write("hold", "");
    let waits = format!(
        "    import os, time\n    while os.path.exists({:?}): time.sleep(0.1)\n    n += 1\n    return n\n",
        place.path("hold")
    );
    let mut problems = place.rows("problems.jsonl");
    problems.push(problem("T/waits", &waits, "candidate(1) == 2"));
    place.write_rows(&format!("{AWKWARD}.jsonl"), &problems);
    let held = (0..3)
        .find(|index| {
            format!("{index}/3")
                .parse::<bugsmith_records::Shard>()
                .unwrap()
                .holds("T/waits")
        })
        .unwrap();
    let slurm = |options: &str| {
        let mut command = place.command(&format!(
            "slurm --shards 3 --time 5 {options} -- build humaneval --jobs 1 --input"
        ));
        Run::of(command.args([&format!("{AWKWARD}.jsonl"), "--out", AWKWARD]))
    };
    let queue =
        || Run::of(Command::new("squeue").args(["--noheader", "--array", "--format=%i %T"])).stdout;

    let first = slurm("").expect(0, "shards 0-2 of 3");
    let task = format!("{}_{held}", first.stdout.split([' ', ':']).nth(2).unwrap());
    wait_for("the task to run", || {
        queue().contains(&format!("{task} RUNNING")).then_some(())
    });
    slurm("").expect(2, "still queued or running");
    Run::of(Command::new("scancel").arg(&task)).expect(0, "");
    wait_for("the other jobs to end", || queue().is_empty().then_some(()));
    assert!(!place.path(AWKWARD).exists());

    fs::remove_file(place.path("hold")).unwrap();
    slurm("--wait").expect(0, &format!("shards {held} of 3"));
    Run::of(
        place
            .command("build humaneval --out whole --input")
            .arg(format!("{AWKWARD}.jsonl")),
    )
    .expect(0, "");
    assert_eq!(place.files(AWKWARD), place.files("whole"));
    slurm("").expect(0, "Nothing is missing");

    place
        .run("slurm --shards 2 --wait -- build fixeval --sample --out pairs")
        .expect(0, "reading the inputs");
    place.ok("build fixeval --sample --out whole-pairs");
    assert_eq!(place.files("pairs"), place.files("whole-pairs"));
}
