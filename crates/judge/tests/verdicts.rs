//! Verdicts and limits, on a real interpreter.
#![cfg(test)]

mod common;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use bugsmith_judge::{Job, Limits, Outcome, Sandbox, Suite};
use bugsmith_records::{Comparison, IoTest, Verdict};
use common::{run, sandbox_with};
use serde_json::Value;

fn sandbox() -> Sandbox<'static> {
    sandbox_with(|_| {})
}

/// The lines of a file in the workspace's `tests/cases`.
fn cases(name: &str) -> Vec<Value> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases");
    let text = std::fs::read_to_string(folder.join(name)).unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn text<'a>(case: &'a Value, field: &str) -> &'a str {
    case[field].as_str().unwrap()
}

fn assert_expected_verdict(case: &Value, outcome: &Outcome) {
    let name = &case["name"];
    let verdict = outcome.verdict.to_string();
    assert_eq!(verdict, case["expect"], "{name}: {outcome:?}");
}

fn check_function_cases(jobs: usize, limits: Limits) {
    let problem = &cases("function_problems.jsonl")[0];
    let samples = cases("function_samples.jsonl");
    let tests = Suite::function(text(problem, "test"), text(problem, "entry_point"));

    let sandbox = sandbox_with(|options| options.jobs = jobs);
    let outcomes = sandbox.map(&samples, |runner, sample| {
        runner.run(
            Job::new(
                &[text(problem, "prompt"), text(sample, "completion")].concat(),
                &tests,
            )
            .with_limits(limits),
        )
    });
    for (sample, outcome) in samples.iter().zip(outcomes.unwrap()) {
        assert_expected_verdict(sample, &outcome);
    }
}

#[test]
fn every_function_case_gets_its_verdict_on_one_server() {
    check_function_cases(1, Limits::default().with_cpu(Duration::from_secs(1)));
}

#[test]
fn every_function_case_gets_its_verdict_under_load_with_steps_counted() {
    check_function_cases(32, Limits::default().with_steps(1_000_000));
}

#[test]
fn every_stdio_case_gets_its_verdict() {
    let sandbox = sandbox();
    for case in cases("stdio_programs.jsonl") {
        let test = IoTest {
            name: "only".into(),
            input: text(&case, "input").into(),
            output: text(&case, "output").into(),
        };
        let suite = Suite::stdio([test], Comparison::default()).unwrap();
        let job = Job::new(text(&case, "program"), &suite);
        assert_expected_verdict(&case, &sandbox.run(job).unwrap());
    }
}

#[test]
fn no_tests_cannot_be_passed() {
    assert!(Suite::stdio([], Comparison::default()).is_none());

    let sandbox = sandbox();
    for code in ["x = 1", "def check(candidate):\n    yield", "def check(:"] {
        let suite = Suite::function(code, "f");
        let job = Job::new("def f(): pass", &suite);
        assert_eq!(sandbox.run(job).unwrap().verdict, Verdict::Error, "{code}");
    }
}

#[test]
fn a_report_without_the_nonce_is_no_pass() {
    let program = "\
import os
for fd in range(3, 256):
    try: os.write(fd, b'0' * 16 + b'pass\\x000')
    except OSError: pass
os._exit(0)";
    let outcome = run(&sandbox(), program, "pass", Limits::default());
    assert_eq!(outcome.verdict, Verdict::EarlyExit);
}

#[test]
fn steps_are_iterations_and_calls() {
    let program = "\
def f():
    'doc'
    n = 3
    while n: n -= 1
    for _ in 'ab': pass
    return [(lambda: x)() for x in range(4)]";
    let check = "assert candidate() == [0, 1, 2, 3] and f.__doc__ == 'doc'";
    let enough = Limits::default().with_steps(14);
    let too_few = Limits::default().with_steps(13);
    let sandbox = sandbox();

    let once = run(&sandbox, program, check, enough);
    assert_eq!(once.verdict, Verdict::Pass);
    assert_eq!(once.steps, 1 + 3 + 2 + 4 + 4);

    let twice = run(&sandbox, program, "candidate(); candidate()", enough);
    assert_eq!(twice.steps, 14);

    let cut_short = run(&sandbox, program, check, too_few);
    assert_eq!(cut_short.verdict, Verdict::Timeout);
}

#[test]
fn waiting_for_a_processor_is_not_a_timeout() {
    // Together these take several times as long as any one may.
    let program = "import time\ndef f():\n    while time.process_time() < 0.15: pass";
    let tests = Suite::function("def check(candidate): candidate()", "f");
    let job = Job::new(program, &tests)
        .with_limits(Limits::default().with_cpu(Duration::from_millis(500)));

    let sandbox = sandbox_with(|options| options.jobs = 48);
    let outcomes = sandbox.map(0..48, |runner, _| runner.run(job)).unwrap();
    assert!(outcomes.iter().all(Outcome::passed), "{outcomes:?}");
}

#[test]
fn hashes_random_numbers_and_addresses_do_not_show_in_a_failure() {
    let program =
        "import os, random\ndef f(): return hash('a'), random.random(), object(), os.getcwd()";
    let check = "assert candidate() == 1 + 1";
    let first = run(&sandbox(), program, check, Limits::default()).failure;
    let second = run(&sandbox(), program, check, Limits::default()).failure;

    assert_eq!(first, second);
    assert_eq!(first.test.as_deref(), Some(check));
    assert_eq!(first.expected.as_deref(), Some("2"));
    let actual = first.actual.unwrap();
    assert!(actual.ends_with(", 0.8444218515250481, <object object at 0x…>, '<scratch>')"));
}

#[test]
fn a_contest_program_recurses_exactly_as_deep_as_in_plain_python() {
    let program = "import sys\n\
        def deepest():\n    try:\n        return 1 + deepest()\n    \
        except RecursionError:\n        return 1\n\
        print(sys.getrecursionlimit(), deepest())\n\
        sys.setrecursionlimit(3000)\n\
        print(sys.getrecursionlimit(), deepest())\n";
    let plain = Command::new("python3")
        .args(["-c", program])
        .output()
        .unwrap();
    let test = IoTest {
        name: "only".into(),
        input: String::new(),
        output: String::from_utf8(plain.stdout).unwrap(),
    };
    assert!(test.output.starts_with("1000 99"), "{test:?}");

    let suite = Suite::stdio([test], Comparison::default()).unwrap();
    let job = Job::new(program, &suite);
    let outcome = sandbox().run(job).unwrap();
    assert!(outcome.passed(), "{outcome:?}");
}

#[test]
fn counted_runs_share_a_process_only_if_they_leave_nothing_behind() {
    let sandbox = sandbox_with(|options| options.jobs = 1);
    let limits = Limits::default().with_steps(10_000);
    let witness =
        "import math, string\ndef f():\n    return math.pi > 3, len('ab'), string.digits[0]";
    let leaving = [
        "import math\nmath.pi = 3",
        "import math\nvars(math)['pi'] = 3",
        "import math\nmath.__dict__['pi'] = 3",
        "import builtins\nbuiltins.len = abs",
        "__builtins__.__setattr__('len', abs)",
        "import string\nsetattr(string, 'digits', 'x')",
        "len = abs",
    ];
    for lines in leaving {
        let program = format!("{lines}\ndef f(): pass");
        for (program, check) in [
            (&*program, "candidate()"),
            (witness, "assert candidate() == (True, 2, '0')"),
        ] {
            let outcome = run(&sandbox, program, check, limits);
            assert!(outcome.passed(), "after {lines}: {outcome:?}");
        }
    }

    // The limits of the last run do not outlive it either.
    let large = "def f():\n    return len(bytearray(200 << 20))";
    let verdicts = [100 << 20, 1 << 30].map(|memory| {
        run(
            &sandbox,
            "def f(): pass",
            "candidate()",
            limits.with_memory(100 << 20),
        );
        run(&sandbox, large, "candidate()", limits.with_memory(memory)).verdict
    });
    assert_eq!(verdicts, [Verdict::MemoryLimit, Verdict::Pass]);
}

#[test]
fn a_program_that_leaves_no_memory_for_its_report_has_reached_that_limit() {
    let sandbox = sandbox_with(|_| {});
    let program =
        "kept = None\ndef f():\n    global kept\n    for n in range(10**9): kept = [kept, [n]]";

    for megabytes in [20, 21, 22, 23] {
        let limits = Limits::default().with_memory(megabytes << 20);
        let outcome = run(&sandbox, program, "candidate()", limits);
        assert_eq!(outcome.verdict, Verdict::MemoryLimit, "{outcome:?}");
    }
}
