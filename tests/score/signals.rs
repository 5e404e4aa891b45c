//! A signal from outside is no verdict, and one that a program sends itself is.

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;
use std::thread;

use rustix::process::{Pid, Signal, kill_process};

use super::with_samples;
use crate::support::{Exit, Run, Scratch, column, wait_until};

const SCORE: &str = "score samples.jsonl --dataset problems.jsonl -k 1 --timeout 60 --out scores";
const REFERENCE: &str = "    return 1\n";

/// A right answer. It first names its process in a file, and waits for that file to be removed.
const WAITING_ANSWER: &str = "    import os, time
    with open('draft', 'w') as file:
        file.write(str(os.getpid()))
    os.rename('draft', 'pid')
    while os.path.exists('pid'):
        try: time.sleep(0.01)
        except BaseException: return 'interrupted'
    return 1
";

/// A run of [`WAITING_ANSWER`].
struct Waiting {
    pid: Pid,
    file: PathBuf,
}

fn next_run(scratch: &Scratch, seen: &mut HashSet<Pid>) -> Waiting {
    let mut found = None;
    wait_until("the sample to run", || {
        for folder in fs::read_dir(scratch.path("tmp")).unwrap().flatten() {
            let file = folder.path().join("pid");
            if let Ok(text) = fs::read_to_string(&file) {
                let pid = Pid::from_raw(text.parse().unwrap()).unwrap();
                if seen.insert(pid) {
                    found = Some(Waiting { pid, file });
                }
            }
        }
        found.is_some()
    });
    found.unwrap()
}

/// Whether a run is expected after the last one that gets a signal.
#[derive(PartialEq)]
enum Then {
    RunsAgain,
    GivesUp,
}

/// Scores the sample, and sends one of the `signals` to each of its first runs.
fn score_with_signals(scratch: &Scratch, signals: &[Signal], then: Then) -> Run {
    let mut command = scratch.bugsmith(SCORE);
    thread::scope(|scope| {
        let scoring = scope.spawn(|| Run::of(&mut command));
        let mut seen = HashSet::new();
        for &signal in signals {
            kill_process(next_run(scratch, &mut seen).pid, signal).unwrap();
        }
        if then == Then::RunsAgain {
            fs::remove_file(next_run(scratch, &mut seen).file).unwrap();
        }
        scoring.join().unwrap()
    })
}

#[test]
fn a_program_that_is_killed_from_outside_is_run_again() {
    for signals in [
        &[Signal::TERM][..],
        &[Signal::HUP],
        &[Signal::INT],
        &[Signal::SEGV],
        &[Signal::KILL, Signal::KILL, Signal::KILL],
    ] {
        let scratch = with_samples(REFERENCE, &[WAITING_ANSWER]);

        score_with_signals(&scratch, signals, Then::RunsAgain).expect_exit(Exit::Done);

        let results = scratch.rows("scores/results.jsonl");
        assert_eq!(column(&results, "verdict"), ["pass"], "{signals:?}");
    }
}

#[test]
fn a_program_that_is_always_killed_gets_no_verdict_now_or_later() {
    let scratch = with_samples(REFERENCE, &[WAITING_ANSWER]);

    score_with_signals(&scratch, &[Signal::KILL; 4], Then::GivesUp)
        .expect(Exit::Fault, "keeps ending programs with signal 9");
    assert!(!scratch.path("scores").exists());

    score_with_signals(&scratch, &[], Then::RunsAgain).expect(Exit::Done, "100.0%");
}

#[test]
fn a_program_that_kills_itself_crashes() {
    let completions = [
        "    import os\n    os.kill(os.getpid(), 9)",
        "    import os\n    os.kill(os.getpid(), 15)",
        "    import signal\n    signal.raise_signal(signal.SIGHUP)",
        "    import os\n    os.abort()",
        "    import ctypes\n    ctypes.string_at(0)",
        "    import signal\n    signal.setitimer(signal.ITIMER_REAL, 0.01)\n    signal.pause()",
    ];
    let scratch = with_samples(REFERENCE, &completions);

    scratch.run_ok(SCORE);

    let results = scratch.rows("scores/results.jsonl");
    assert_eq!(column(&results, "verdict"), ["crash"; 6]);
}
