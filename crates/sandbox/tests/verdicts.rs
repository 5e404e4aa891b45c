//! Verdicts, limits and the cache, on a real interpreter.
#![cfg(test)]

use std::path::Path;
use std::sync::Mutex;
use std::time::Duration;

use bugsmith_records::{IoTest, Verdict};
use bugsmith_sandbox::{Job, Limits, Options, Outcome, Python, Sandbox, Tests};
use serde_json::Value;

fn sandbox(change: impl FnOnce(&mut Options)) -> Sandbox {
    let mut options = Options::default();
    change(&mut options);
    Sandbox::new(Python::find(None).unwrap(), &options).unwrap()
}

fn cases(name: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(
        Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("../../tests/cases")
            .join(name),
    )
    .unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn text<'a>(case: &'a Value, field: &str) -> &'a str {
    case[field].as_str().unwrap()
}

fn run(sandbox: &Sandbox, program: &str, check: &str, limits: Limits) -> Outcome {
    let tests = Tests::function(&format!("def check(candidate):\n    {check}\n"), "f").explained();
    sandbox
        .run(Job {
            program,
            tests: &tests,
            limits,
        })
        .unwrap()
}

fn check_function_cases(jobs: usize, limits: Limits) {
    let (problem, samples) = (
        &cases("function_problems.jsonl")[0],
        cases("function_samples.jsonl"),
    );
    let tests = Tests::function(text(problem, "test"), text(problem, "entry_point"));
    let outcomes = sandbox(|options| options.jobs = jobs).map(&samples, |runner, sample| {
        runner.run(Job {
            program: &[text(problem, "prompt"), text(sample, "completion")].concat(),
            tests: &tests,
            limits,
        })
    });
    for (sample, outcome) in samples.iter().zip(outcomes.unwrap()) {
        assert_eq!(
            outcome.verdict.to_string(),
            sample["expect"],
            "{}: {outcome:?}",
            sample["name"]
        );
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
    let sandbox = sandbox(|_| {});
    for case in cases("stdio_programs.jsonl") {
        let test = IoTest {
            name: "only".into(),
            input: text(&case, "input").into(),
            output: text(&case, "output").into(),
        };
        let job = Job {
            program: text(&case, "program"),
            tests: &Tests::stdio([test]).unwrap(),
            limits: Limits::default(),
        };
        let outcome = sandbox.run(job).unwrap();
        assert_eq!(
            outcome.verdict.to_string(),
            case["expect"],
            "{}: {outcome:?}",
            case["name"]
        );
    }
}

#[test]
fn no_tests_cannot_be_passed() {
    assert!(Tests::stdio([]).is_none());
    let sandbox = sandbox(|_| {});
    for code in ["x = 1", "def check(candidate):\n    yield", "def check(:"] {
        let job = Job {
            program: "def f(): pass",
            tests: &Tests::function(code, "f"),
            limits: Limits::default(),
        };
        assert_eq!(sandbox.run(job).unwrap().verdict, Verdict::Error, "{code}");
    }
}

#[test]
fn a_report_without_the_nonce_is_no_pass() {
    let program = "import os\nfor fd in range(3, 256):\n    try: os.write(fd, b'0' * 16 + b'pass\\x000')\n    except OSError: pass\nos._exit(0)";
    assert_eq!(
        run(&sandbox(|_| {}), program, "pass", Limits::default()).verdict,
        Verdict::EarlyExit
    );
}

#[test]
fn steps_are_iterations_and_calls() {
    let program = "def f():\n    'doc'\n    n = 3\n    while n: n -= 1\n    for _ in 'ab': pass\n    return [(lambda: x)() for x in range(4)]";
    let (sandbox, check) = (
        sandbox(|_| {}),
        "assert candidate() == [0, 1, 2, 3] and f.__doc__ == 'doc'",
    );
    let outcome = run(&sandbox, program, check, Limits::default().with_steps(14));
    assert_eq!(
        (outcome.verdict, outcome.steps),
        (Verdict::Pass, 1 + 3 + 2 + 4 + 4)
    );
    assert_eq!(
        run(
            &sandbox,
            program,
            "candidate(); candidate()",
            Limits::default().with_steps(14)
        )
        .steps,
        14
    );
    assert_eq!(
        run(&sandbox, program, check, Limits::default().with_steps(13)).verdict,
        Verdict::Timeout
    );
}

#[test]
fn waiting_for_a_processor_is_not_a_timeout() {
    // Together these take several times as long as any one may.
    let program = "import time\ndef f():\n    while time.process_time() < 0.15: pass";
    let tests = Tests::function("def check(candidate): candidate()", "f");
    let job = Job {
        program,
        tests: &tests,
        limits: Limits::default().with_cpu(Duration::from_millis(500)),
    };
    let outcomes = sandbox(|options| options.jobs = 48)
        .map(0..48, |runner, _| runner.run(job))
        .unwrap();
    assert!(outcomes.iter().all(Outcome::passed), "{outcomes:?}");
}

#[test]
fn hashes_random_numbers_and_addresses_do_not_show_in_a_failure() {
    let program =
        "import os, random\ndef f(): return hash('a'), random.random(), object(), os.getcwd()";
    let failures: Vec<_> = (0..2)
        .map(|_| {
            run(
                &sandbox(|_| {}),
                program,
                "assert candidate() == 1 + 1",
                Limits::default(),
            )
            .failure
        })
        .collect();
    assert_eq!(failures[0], failures[1]);
    assert_eq!(
        failures[0].test.as_deref(),
        Some("assert candidate() == 1 + 1")
    );
    assert_eq!(failures[0].expected.as_deref(), Some("2"));
    assert!(
        failures[0]
            .actual
            .as_ref()
            .unwrap()
            .ends_with(", 0.8444218515250481, <object object at 0x…>, '<scratch>')")
    );
}

#[test]
fn the_cache_answers_only_the_same_job() {
    let folder = tempfile::tempdir().unwrap();
    let open = || sandbox(|options| options.cache = Some(folder.path().join("cache")));
    let first = run(
        &open(),
        "def f(): return 1",
        "assert candidate() == 2",
        Limits::default(),
    );
    let sandbox = open();
    assert_eq!(
        run(
            &sandbox,
            "def f(): return 1",
            "assert candidate() == 2",
            Limits::default()
        ),
        first
    );
    assert_eq!(sandbox.runs(), 0);
    run(
        &sandbox,
        "def f(): return 2",
        "assert candidate() == 2",
        Limits::default(),
    );
    run(
        &sandbox,
        "def f(): return 1",
        "assert candidate() == 1",
        Limits::default(),
    );
    run(
        &sandbox,
        "def f(): return 1",
        "assert candidate() == 2",
        Limits::default().with_steps(9),
    );
    assert_eq!(sandbox.runs(), 3);
}

#[test]
fn runs_of_one_job_at_the_same_time_all_get_the_verdict_that_the_cache_keeps() {
    let folder = tempfile::tempdir().unwrap();
    let sandbox =
        sandbox(|options| (options.jobs, options.cache) = (4, Some(folder.path().join("cache"))));
    let program = "import os, time\ndef f():\n    time.sleep(0.3)\n    raise ValueError(os.urandom(16).hex())";
    let tests = Tests::function("def check(candidate): candidate()", "f");
    let job = Job {
        program,
        tests: &tests,
        limits: Limits::default(),
    };
    let outcomes = sandbox.map(0..4, |runner, _| runner.run(job)).unwrap();
    assert_eq!(outcomes, vec![sandbox.run(job).unwrap(); 4]);
}

#[test]
fn a_damaged_cache_is_rebuilt_with_a_warning() {
    static WARNINGS: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cache");
    let runs = || {
        let sandbox = sandbox(|options| {
            options.cache = Some(path.clone());
            options.warn = |warning| WARNINGS.lock().unwrap().push(warning.to_owned());
        });
        assert_eq!(
            run(
                &sandbox,
                "def f(): pass",
                "assert candidate()",
                Limits::default()
            )
            .verdict,
            Verdict::Fail
        );
        sandbox.runs()
    };
    runs();
    let mut turned = std::fs::read(&path).unwrap();
    let at = turned
        .windows(6)
        .position(|bytes| bytes == b"\"fail\"")
        .unwrap();
    turned[at..at + 6].copy_from_slice(b"\"pass\"");
    for damaged in [turned, b"not a database".repeat(99)] {
        std::fs::write(&path, damaged).unwrap();
        assert_eq!((runs(), runs()), (1, 0));
        assert!(
            WARNINGS
                .lock()
                .unwrap()
                .pop()
                .unwrap()
                .contains("is damaged")
        );
    }
}
