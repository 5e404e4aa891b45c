//! `bugsmith slurm`.

use std::fs;
use std::process::Command;

use bugsmith_records::Shard;

use crate::support::codenet::{Pair, with_codenet};
use crate::support::{Exit, Run, Scratch, problem, wait_until};

/// A file name that a job's script must quote.
const AWKWARD: &str = "it's a \"$dir\" 100%";

const WITH_SLURM: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../scripts/with_slurm.sh");

/// The scripts in a dry run's output, each of which follows a comment with its `sbatch` command.
fn printed_scripts(output: &str) -> Vec<&str> {
    let mut scripts = Vec::new();
    for section in output.split("# sbatch").skip(1) {
        let (_options, script) = section.split_once('\n').unwrap();
        scripts.push(script);
    }
    scripts
}

/// Runs a job's script in a plain shell. `array_task` is empty for a job that is no array.
fn run_script(scratch: &Scratch, script: &str, array_task: &str) {
    let mut shell = scratch.program("sh");
    shell.args(["-c", script]);
    shell.env("SLURM_ARRAY_TASK_ID", array_task);
    Run::of(&mut shell).expect(Exit::Done, "Wrote");
}

#[test]
fn a_dry_run_prints_scripts_that_a_shell_can_follow_and_writes_nothing() {
    let scratch = Scratch::new();
    let mut dry_run = scratch.bugsmith(
        "slurm --time 5 --shards 2 -p main --dry-run -- bugsmith build fixeval --sample --out",
    );
    dry_run.arg(AWKWARD);

    let array_options = "--time 5 -p main --dependency=afterany:ID_OF_READ --array=0-1";
    let run = Run::of(&mut dry_run).expect(Exit::Done, array_options);
    let files: Vec<String> = scratch.files(".").into_keys().collect();
    assert_eq!(files, ["tmp"]);

    let [read, array, merge] = printed_scripts(&run.stdout)[..] else {
        panic!("wanted three scripts in:\n{}", run.stdout);
    };
    run_script(&scratch, read, "");
    run_script(&scratch, array, "0");
    run_script(&scratch, array, "1");
    run_script(&scratch, merge, "");

    scratch.run_ok("build fixeval --sample --out whole");
    assert_eq!(scratch.files(AWKWARD), scratch.files("whole"));
    Run::of(&mut dry_run).expect(Exit::Done, "Nothing is missing");
}

#[test]
fn a_change_deep_in_an_input_folder_starts_a_new_run() {
    let scratch = with_codenet(&[Pair::new("s1", "print(1)\n")]);
    let dry_run = "slurm --shards 2 --dry-run -- build fixeval --codenet net --out net/set";
    let first = scratch.run_ok(dry_run).stdout;

    // The run's own files are no change.
    run_script(&scratch, printed_scripts(&first)[0], "");
    let second = scratch.run_ok(dry_run).stdout;
    assert_eq!(printed_scripts(&second).len(), 2);

    scratch.write("net/data/p00001/Python/s1.py", "print(22)\n");
    let third = scratch.run_ok(dry_run).stdout;
    assert_eq!(printed_scripts(&third).len(), 3);
}

#[test]
fn what_cannot_be_sharded_is_refused_before_any_job() {
    let scratch = Scratch::new();

    for (arguments, complaint) in [
        ("-- doctor", "only `build` and `score`"),
        ("-- build humaneval --shard 0/2", "leave --shard out"),
        ("-- build humaneval --input absent", "absent: No such file"),
        ("-- build humaneval --recipe none", "invalid value 'none'"),
        ("--array=1 -- build humaneval", "bugsmith sets it"),
    ] {
        scratch
            .run(&format!("slurm --shards 2 {arguments}"))
            .expect(Exit::BadInput, complaint);
    }
}

#[test]
#[ignore = "needs Slurm"]
fn a_killed_task_is_the_only_one_submitted_again() {
    if std::env::var_os("WITH_SLURM_INSIDE").is_none() {
        rerun_beside_a_cluster("cluster::slurm::a_killed_task_is_the_only_one_submitted_again");
        return;
    }
    let scratch = with_a_waiting_problem();
    let held_shard = shard_of("T/waits");

    let first = submit(&scratch, "").expect(Exit::Done, "shards 0-2 of 3");
    let job_id = first.stdout.split([' ', ':']).nth(2).unwrap();
    let held_task = format!("{job_id}_{held_shard}");
    wait_until("the task to run", || {
        queue().contains(&format!("{held_task} RUNNING"))
    });
    submit(&scratch, "").expect(Exit::BadInput, "still queued or running");

    Run::of(Command::new("scancel").arg(&held_task)).expect_exit(Exit::Done);
    wait_until("the other jobs to end", || queue().is_empty());
    assert!(!scratch.path(AWKWARD).exists());

    fs::remove_file(scratch.path("hold")).unwrap();
    submit(&scratch, "--wait").expect(Exit::Done, &format!("shards {held_shard} of 3"));

    let mut unsharded = scratch.bugsmith("build humaneval --out whole --input");
    unsharded.arg(format!("{AWKWARD}.jsonl"));
    Run::of(&mut unsharded).expect_exit(Exit::Done);
    assert_eq!(scratch.files(AWKWARD), scratch.files("whole"));
    submit(&scratch, "").expect(Exit::Done, "Nothing is missing");

    // A build of pairs has a further job. It is tried here since a cluster is slow to start.
    scratch
        .run("slurm --shards 2 --throttle 1 --wait -- build fixeval --sample --out pairs")
        .expect(Exit::Done, "reading the inputs");
    scratch.run_ok("build fixeval --sample --out whole-pairs");
    assert_eq!(scratch.files("pairs"), scratch.files("whole-pairs"));
}

/// Runs one test of this program again, beside a cluster that lives as long as that test.
fn rerun_beside_a_cluster(test: &str) {
    let mut command = Command::new(WITH_SLURM);
    command.arg(std::env::current_exe().unwrap());
    command.args(["--ignored", "--exact", test]);
    Run::of(&mut command).expect(Exit::Done, "1 passed");
}

/// A folder with the problem `T/waits`, which holds its shard open while the file `hold` exists.
fn with_a_waiting_problem() -> Scratch {
    let scratch = Scratch::with_problems();
    scratch.write("hold", "");
    let solution = format!(
        concat!(
            "    import os, time\n",
            "    while os.path.exists({:?}): time.sleep(0.1)\n",
            "    n += 1\n",
            "    return n\n",
        ),
        scratch.path("hold")
    );

    let mut problems = scratch.rows("problems.jsonl");
    problems.push(problem("T/waits", &solution, "candidate(1) == 2"));
    scratch.write_rows(&format!("{AWKWARD}.jsonl"), &problems);
    scratch
}

/// Which of three shards holds a problem.
fn shard_of(task_id: &str) -> u32 {
    for index in 0..3 {
        let shard: Shard = format!("{index}/3").parse().unwrap();
        if shard.holds(task_id) {
            return index;
        }
    }
    panic!("no shard holds {task_id}");
}

/// Submits the build of [`with_a_waiting_problem`] in three shards.
fn submit(scratch: &Scratch, options: &str) -> Run {
    let mut command = scratch.bugsmith(&format!(
        "slurm --shards 3 --time 5 {options} -- build humaneval --jobs 1 --input"
    ));
    command.args([&format!("{AWKWARD}.jsonl"), "--out", AWKWARD]);
    // This would hide every job from a plain `squeue`.
    command.env("SQUEUE_NAMES", "another-job");
    Run::of(&mut command)
}

/// The id and state of each task that is queued or running.
fn queue() -> String {
    let mut command = Command::new("squeue");
    command.args(["--noheader", "--array", "--format=%i %T"]);
    Run::of(&mut command).stdout
}
