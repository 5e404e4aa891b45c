//! Projects that cannot be used, and what their users are told.

use super::{DOUBLE, TEST_DOUBLE, with_environment, with_project};
use crate::support::{Exit, Scratch};

#[test]
fn a_wrong_path_and_a_project_without_sources_are_named() {
    let scratch = with_project(&[("notes.txt", ""), ("test_one.py", "")]);
    scratch.write("outside.py", "");
    for (arguments, message) in [
        ("missing", "missing: No such file"),
        ("outside.py", "outside.py: is no folder"),
        ("project", "found no Python package or module"),
        ("project --source outside.py", "is not in the project"),
        ("project --source notes.txt", "has no Python file there"),
    ] {
        let run = scratch.run(&format!("build repo {arguments} --out set"));
        run.expect(Exit::BadInput, message);
    }
    assert!(!scratch.path("set").exists());
}

#[test]
fn an_environment_without_pytest_is_named() {
    let scratch = with_project(&[("one.py", DOUBLE), ("test_one.py", TEST_DOUBLE)]);
    scratch.run_program_ok("python3", &["-m", "venv", "--without-pip", "bare"]);

    scratch
        .run("build repo project --python bare/bin/python --out set")
        .expect(Exit::BadInput, "bare/bin/python has no pytest");
}

#[test]
fn only_a_set_from_a_project_has_patches() {
    Scratch::with_mutants()
        .run("export set --format swe-smith --out tasks.jsonl")
        .expect(
            Exit::BadInput,
            "is no folder that `bugsmith build repo` wrote",
        );
}

#[test]
#[ignore = "needs pytest"]
fn a_suite_without_a_passing_test_is_refused_with_its_cause() {
    for (file, text, message) in [
        ("test_one.py", "", "pytest finds no test"),
        (
            "test_one.py",
            "def test_a(): 1 / 0",
            "test_a: ZeroDivisionError",
        ),
        ("test_one.py", "import absent", "No module named 'absent'"),
        ("conftest.py", "import absent", "No module named 'absent'"),
        (
            "pytest.ini",
            "[pytest]\naddopts = --odd",
            "unrecognized arguments: --odd",
        ),
    ] {
        let scratch = with_project(&[("one.py", DOUBLE), (file, text)]);
        let run = scratch.run("build repo project --out set");
        run.expect(Exit::BadInput, message);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_module_that_stands_in_for_another_is_no_other_copy() {
    let alias = "import sys, one\nsys.modules[__name__] = one\n";
    let tests = TEST_DOUBLE.replace("from one", "from alias");
    let scratch = with_project(&[
        ("one.py", DOUBLE),
        ("alias.py", alias),
        ("test_one.py", &tests),
    ]);

    let built = scratch.run("build repo project --out set");
    built.expect(Exit::Done, "1  kept");
}

#[test]
#[ignore = "needs pytest"]
fn tests_that_import_another_copy_are_refused_and_an_editable_install_is_not() {
    let scratch = with_project(&[("src/one.py", DOUBLE), ("tests/test_one.py", TEST_DOUBLE)]);
    let packages = with_environment(&scratch, "python3");
    let build = "build repo project --python env/bin/python --out set";

    let editable = scratch.path("project/src");
    scratch.write(&format!("{packages}/one.pth"), editable.to_str().unwrap());
    scratch.run(build).expect(Exit::Done, "1  kept");

    scratch.write(&format!("{packages}/one.py"), DOUBLE);
    let refused = scratch.run(build);
    refused.expect(Exit::BadInput, "import another copy of `one`");
}
