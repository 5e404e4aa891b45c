//! A contest program ends as it does in plain Python.
#![cfg(test)]

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use bugsmith_judge::{Limits, Options, Reply, Sandbox, TimeLimit};
use bugsmith_python::Python;
use serde::Deserialize;

/// Prints each program of the subset of CodeNet in its argument, with its problem's first sample.
const LIST_PROGRAMS: &str = r#"
import json, sys, tarfile
files = {}
with tarfile.open(sys.argv[1]) as archive:
    for member in archive:
        if member.name.endswith((".py", "input.txt")):
            files[member.name] = archive.extractfile(member).read().decode()
inputs = {name.split("/")[-2]: text for name, text in files.items() if name.endswith(".txt")}
for name, text in files.items():
    if name.endswith(".py"):
        print(json.dumps({"name": name, "program": text, "input": inputs.get(name.split("/")[-3], "")}))
"#;
/// Plain Python gets what the manual promises a program: a fixed seed, and integers of any length.
const SITE: &str =
    "import random, sys\nrandom.seed(0)\ngetattr(sys, 'set_int_max_str_digits', id)(0)\n";

#[derive(Deserialize)]
struct Case {
    name: String,
    program: String,
    input: String,
}

fn parse_cases(text: &str) -> Vec<Case> {
    let lines = text.lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn in_plain_python(python: &Path, case: &Case) -> Reply {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("program.py", case.program.as_str()),
        ("input", &case.input),
        ("sitecustomize.py", SITE),
    ];
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let output = Command::new(python)
        .arg("program.py")
        .current_dir(&folder)
        .env_clear()
        .envs([
            ("PYTHONHASHSEED", "0"),
            ("PYTHONUTF8", "1"),
            ("PYTHONPATH", "."),
        ])
        .stdin(File::open(folder.path().join("input")).unwrap())
        .stderr(Stdio::null())
        .output()
        .unwrap();
    if output.status.success() {
        Reply::Printed(String::from_utf8_lossy(&output.stdout).into_owned())
    } else {
        Reply::Fails
    }
}

/// Asserts that each case prints the same bytes, or fails, in both. Returns how many were compared,
/// which leaves out those that reach a limit.
fn compare(cases: &[Case], limits: Limits) -> usize {
    let python = Python::find(None).unwrap();
    let command = python.command().to_owned();
    let sandbox = Sandbox::new(python, &Options::default(), ()).unwrap();
    let compared = sandbox.map(cases, |runner, case| {
        let inputs = [case.input.clone()];
        let reply = runner
            .replies(
                bugsmith_records::Language::Python,
                &case.program,
                &inputs,
                limits,
            )?
            .remove(0);
        if reply == Reply::TooCostly {
            return Ok(0);
        }
        assert_eq!(reply, in_plain_python(&command, case), "{}", case.name);
        Ok(1)
    });
    compared.unwrap().into_iter().sum()
}

#[test]
fn every_way_to_end_prints_what_plain_python_prints() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/cases");
    for name in ["contest_exits.jsonl", "contest_endings.jsonl"] {
        let cases = parse_cases(&fs::read_to_string(folder.join(name)).unwrap());
        for limits in [Limits::default(), Limits::default().with_steps(1_000_000)] {
            assert_eq!(compare(&cases, limits), cases.len());
        }
    }
}

#[test]
fn no_input_sees_what_the_program_did_with_an_earlier_one() {
    let programs = [
        "print(int(input()) * 2)",
        "print(open(0).read(), end='')",
        "import sys\nprint(sys.stdin.buffer.readline())\nexit()",
        "print(10 // int(input()))",
        "n = int(input())\nprint(sum(1 for _ in range(n * 10_000)))",
        "try: seen += 1\nexcept NameError: seen = 0\nprint(seen)",
        "import sys\nprint(sys.getrecursionlimit())\nsys.setrecursionlimit(5000)",
        "import sys\nprint(hasattr(sys, 'seen'))\nsys.seen = 1",
        "import math\nprint(math.pi)\nmath.pi = 3",
        "import random\nprint(random.random())",
        "import decimal\nprint(decimal.Decimal(1) / 3)\ndecimal.getcontext().prec = 2",
        "print(open('notes', 'a').tell())\nopen('notes', 'a').write('x')",
        "open(1, 'w').write(input())",
        "print('x' * 6000, input())",
    ];
    let inputs = ["1\n7\n", "2\n", "0\n", "5\n", "1\n", "20\n", "3\n"].map(String::from);
    let limits = TimeLimit::new(Duration::from_secs(2)).for_replies(100_000);
    let sandbox = Sandbox::new(Python::find(None).unwrap(), &Options::default(), ()).unwrap();

    let compared = sandbox.map(programs, |runner, program| {
        let mut alone = Vec::new();
        for input in inputs.chunks(1) {
            alone.extend(runner.replies(
                bugsmith_records::Language::Python,
                program,
                input,
                limits,
            )?);
        }
        assert_eq!(
            runner.replies(bugsmith_records::Language::Python, program, &inputs, limits)?,
            alone,
            "{program}"
        );
        Ok(())
    });

    compared.unwrap();
    assert!(sandbox.runs() < 2 * programs.len() * inputs.len());
}

#[test]
#[ignore = "needs the reference data"]
fn every_real_program_prints_what_plain_python_prints() {
    let data = PathBuf::from(std::env::var("BUGSMITH_REFERENCE_DATA").unwrap());
    let listing = Command::new("python3")
        .args(["-c", LIST_PROGRAMS])
        .arg(data.join("fixeval/codenet_subset.tar.gz"))
        .output()
        .unwrap();
    let cases = parse_cases(&String::from_utf8(listing.stdout).unwrap());
    assert_eq!(cases.len(), 3761);

    let compared = compare(&cases, Limits::default().with_cpu(Duration::from_secs(2)));

    println!("{compared} programs agree");
    assert!(compared > 3700, "only {compared} programs ended");
}
