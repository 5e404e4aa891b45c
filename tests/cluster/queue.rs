//! `bugsmith slurm` must find its jobs in the queue. Several clusters need an accounting database,
//! so Slurm is a mock here.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Exit, Run, Scratch};

/// Of a list of clusters it takes the last, and else the one that is named last.
const SBATCH: &str = r#"#!/bin/sh
echo "$@" >>calls
for option; do
    case $option in --clusters=*) cluster=${option##*[=,]} ;; esac
done
id=$(wc -l <calls)
echo "$id" >>"queue-${cluster:-local}"
echo "$id${cluster:+;$cluster}"
"#;

/// All jobs are in a hidden partition, and match no filter.
const SQUEUE: &str = r#"#!/bin/sh
cluster=${SLURM_CLUSTERS:-local}
for option; do
    case $option in
        --all) shows_hidden=yes ;;
        --clusters=*) cluster=${option#*=} && echo "CLUSTER: $cluster" ;;
    esac
done
if [ -n "$shows_hidden" ] && [ -z "$SQUEUE_PARTITION$SQUEUE_STATES" ]; then
    cat "queue-$cluster" 2>/dev/null || true
fi
"#;

fn with_mock_slurm() -> Scratch {
    let scratch = Scratch::with_problems();
    for (name, script) in [("bin/sbatch", SBATCH), ("bin/squeue", SQUEUE)] {
        scratch.write(name, script);
        fs::set_permissions(scratch.path(name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    scratch
}

fn submit(scratch: &Scratch, options: &str, variables: &[(&str, &str)]) -> Run {
    let mut command = scratch.bugsmith(&format!(
        "slurm --shards 3 {options} -- build humaneval --input problems.jsonl --out set"
    ));
    let path = format!("{}:/usr/bin:/bin", scratch.path("bin").display());
    Run::of(command.env("PATH", path).envs(variables.iter().copied()))
}

#[test]
fn queued_jobs_are_found_whatever_the_users_view_of_the_queue() {
    for options in ["", "--clusters=far"] {
        let scratch = with_mock_slurm();
        submit(&scratch, options, &[]).expect(Exit::Done, "Submitted job 2: the merge");

        for variable in ["SQUEUE_PARTITION", "SQUEUE_STATES", "SLURM_CLUSTERS"] {
            submit(&scratch, "", &[(variable, "other")])
                .expect(Exit::BadInput, "jobs 1, 2 of this run are still queued");
        }
        assert_eq!(scratch.read("calls").lines().count(), 2);
    }
}

#[test]
fn the_merge_follows_the_array_to_its_cluster() {
    let scratch = with_mock_slurm();

    submit(&scratch, "--clusters=near,far", &[]).expect_exit(Exit::Done);

    let calls = scratch.read("calls");
    assert!(calls.contains("afterany:1 --clusters=far "), "{calls}");
}

#[test]
fn the_throttle_goes_to_the_array_and_makes_no_other_run() {
    let scratch = with_mock_slurm();

    submit(&scratch, "--throttle 0", &[]).expect(Exit::BadInput, "--throttle");
    submit(&scratch, "--array=0-2%2", &[]).expect(Exit::BadInput, "--throttle");
    submit(&scratch, "--throttle 2", &[]).expect_exit(Exit::Done);
    submit(&scratch, "--throttle=1", &[]).expect(Exit::BadInput, "still queued");

    let calls = scratch.read("calls");
    assert!(calls.contains(" --array=0-2%2 "), "{calls}");
}
