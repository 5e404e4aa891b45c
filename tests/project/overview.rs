//! What a build says of a project's tests.

use super::{DOUBLE, TEST_DOUBLE, with_project};
use crate::support::Exit;

#[test]
#[ignore = "needs pytest"]
fn a_check_names_the_causes_with_what_to_do_and_writes_nothing() {
    let tests = "import pytest\n@pytest.mark.parametrize('n', [1, 2])\ndef test_table(n): open('made/table.csv')\n\
                 def test_optional(): pytest.importorskip('absent')\n";
    let scratch = with_project(&[
        ("one.py", DOUBLE),
        ("test_one.py", TEST_DOUBLE),
        ("test_two.py", tests),
        (".gitignore", "/made\n"),
        ("made/table.csv", ""),
    ]);

    let checked = scratch.run_ok("build repo project --check --out set");

    let expected = "\
pytest passes 1, we use 1 (of 4 tests, run in the sandbox)
        2  fails: FileNotFoundError: [Errno 2] No such file or directory: 'made/table.csv'
           Add it to the snapshot with --include made/table.csv.
        1  skipped: could not import 'absent': No module named 'absent'
           Install `absent` in the environment of --python.
The mutants will take about ";
    assert!(checked.stdout.starts_with(expected), "{}", checked.stdout);
    assert!(
        checked
            .stdout
            .contains("  test_two.py::test_table[2]\n    fails: FileNotFoundError")
    );
    assert!(!scratch.path("set").exists());

    let built = scratch.run_ok("build repo project --include made/table.csv --out set");
    assert!(
        built.stderr.starts_with("pytest passes 3, we use 3"),
        "{}",
        built.stderr
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_build_without_rows_fails_with_the_cause_and_leaves_the_earlier_set() {
    let scratch = with_project(&[("one.py", DOUBLE), ("test_one.py", TEST_DOUBLE)]);
    scratch.run_ok("build repo project --out set");
    let earlier = scratch.files("set");
    let tests = "def test_nothing(): pass\ndef test_double(): import absent\n";
    scratch.write("project/test_one.py", tests);

    scratch
        .run("build repo project --out set")
        .expect(Exit::BadInput, "no rows: 1 site in 1 function; 1 unreached")
        .expect(
            Exit::BadInput,
            "1 test set aside (ModuleNotFoundError: No module named 'absent')",
        );

    assert_eq!(scratch.files("set"), earlier);
}
