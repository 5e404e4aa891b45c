//! The cache of verdicts, on a real interpreter.
#![cfg(test)]

mod common;

use std::fs;
use std::path::Path;
use std::sync::Mutex;

use bugsmith_judge::{Job, Limits, Options, Sandbox, Suite};
use bugsmith_messages::Progress;
use bugsmith_python::Python;
use bugsmith_records::Verdict;
use common::{run, sandbox_with};

fn sandbox_with_cache(path: &Path) -> Sandbox<'static> {
    sandbox_with(|options| options.cache = Some(path.to_owned()))
}

#[test]
fn the_cache_answers_only_the_same_job() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cache");
    let program = "def f(): return 1";
    let check = "assert candidate() == 2";
    let limits = Limits::default();
    let first = run(&sandbox_with_cache(&path), program, check, limits);

    let sandbox = sandbox_with_cache(&path);
    assert_eq!(run(&sandbox, program, check, limits), first);
    assert_eq!(sandbox.runs(), 0);

    run(&sandbox, "def f(): return 2", check, limits);
    run(&sandbox, program, "assert candidate() == 1", limits);
    run(&sandbox, program, check, limits.with_steps(9));
    assert_eq!(sandbox.runs(), 3);
}

#[test]
fn runs_of_one_job_at_the_same_time_all_get_the_verdict_that_the_cache_keeps() {
    let folder = tempfile::tempdir().unwrap();
    let sandbox = sandbox_with(|options| {
        options.jobs = 4;
        options.cache = Some(folder.path().join("cache"));
    });
    let program = "\
import os, time
def f():
    time.sleep(0.3)
    raise ValueError(os.urandom(16).hex())";
    let tests = Suite::function("def check(candidate): candidate()", "f");
    let job = Job::new(program, &tests);

    let outcomes = sandbox.map(0..4, |runner, _| runner.run(job)).unwrap();
    assert_eq!(outcomes, vec![sandbox.run(job).unwrap(); 4]);
}

static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());

struct KeepWarnings;

impl Progress for KeepWarnings {
    fn warn(&self, message: &str) {
        WARNINGS.lock().unwrap().push(message.to_owned());
    }
}

/// Judges a program that fails, and returns how many runs that took with the cache at `path`.
fn runs_to_judge_a_failure(path: &Path) -> usize {
    let options = Options {
        cache: Some(path.to_owned()),
        ..Options::default()
    };
    let sandbox = Sandbox::new(Python::find(None).unwrap(), &options, KeepWarnings).unwrap();
    let limits = Limits::default();
    let outcome = run(&sandbox, "def f(): pass", "assert candidate()", limits);
    assert_eq!(outcome.verdict, Verdict::Fail);
    sandbox.runs()
}

fn with_fail_turned_to_pass(mut cache: Vec<u8>) -> Vec<u8> {
    let fail = b"\"fail\"";
    let mut windows = cache.windows(fail.len());
    let at = windows.position(|bytes| bytes == fail).unwrap();
    cache[at..at + fail.len()].copy_from_slice(b"\"pass\"");
    cache
}

#[test]
fn a_damaged_cache_is_rebuilt_with_a_warning() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cache");
    runs_to_judge_a_failure(&path);
    let turned = with_fail_turned_to_pass(fs::read(&path).unwrap());

    for damaged in [turned, b"not a database".repeat(99)] {
        fs::write(&path, damaged).unwrap();
        assert_eq!(runs_to_judge_a_failure(&path), 1);
        assert_eq!(runs_to_judge_a_failure(&path), 0);

        let warning = WARNINGS.lock().unwrap().pop().unwrap();
        assert!(warning.contains("is damaged"));
    }
}
