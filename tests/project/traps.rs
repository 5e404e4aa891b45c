//! Projects in which a shortcut would give a wrong verdict.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{DOUBLE, TEST_DOUBLE, check_patches, functions, set_aside, with_project};
use crate::support::{Exit, Scratch};

/// Each function has one flip, which only a run that sees its special case can catch.
const LIBRARY: &str = r#"from __future__ import annotations
import functools

def square(n):
    result = n * n
    return result

TABLE = [square(n) for n in range(1, 4)]

def adding(amount):
    def decorate(function):
        def wrapper(n):
            return function(n) + amount
        return wrapper
    return decorate

@adding(10)
def decorated(n):
    result = n - 1
    return result

@functools.lru_cache(None)
def cached(n):
    result = n + 2
    return result

def for_fixture(n):
    result = n + 3
    return result

def in_process(n):
    result = n + 4
    return result

def count_down(n):
    while n > 0:
        n -= 1
    return n

def numbers():
    first = 1 + 1
    yield first

WAITING = numbers()

def unreached(n):
    result = n + 5
    return result

class Base:
    def size(self):
        return 1

class Child(Base):
    __extra = 6

    def size(self):
        result: Unknown = super().size() + self.__extra
        return result

    @property
    def half(self):
        result = self.size() / 2
        return result
"#;

const TESTS: &str = r#"import subprocess, sys, unittest
import pytest
import library

STATE = []

@pytest.fixture(scope="module")
def shared():
    return library.for_fixture(1)

def test_table(): assert library.TABLE[2] == 9
def test_decorated(): assert library.decorated(5) == 14
def test_fills_cache(): library.cached(1)
def test_reads_cache(): assert library.cached(1) == 3
def test_starts_fixture(shared): pass
def test_reads_fixture(shared): assert shared == 4
def test_generator(): assert next(library.WAITING) == 2
def test_count_down(): assert library.count_down(3) == 0

def test_process():
    code = "import library; print(library.in_process(1))"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"5\n"

def test_late_import():
    import late
    STATE.append("dirty")
    assert late.double(2) == 4
    STATE.clear()

def test_state_is_clean(): assert not STATE

class Sizes(unittest.TestCase):
    def test_size(self): self.assertEqual(library.Child().size(), 7)
    def test_half(self):
        with self.subTest():
            self.assertEqual(library.Child().half, 3.5)
"#;

fn built_traps() -> Scratch {
    let scratch = with_project(&[
        ("library.py", LIBRARY),
        (
            "late.py",
            &format!("\u{feff}{}", DOUBLE.replace('\n', "\r\n")),
        ),
        ("test_library.py", TESTS),
        (
            "pytest.ini",
            "[pytest]\nfilterwarnings = error\naddopts = -p no:asyncio\n",
        ),
    ]);
    scratch.run_ok("build repo project --out set");
    scratch
}

/// The names of the tests in `ids`, without their files and classes.
fn names(ids: &Value) -> Vec<&str> {
    let ids = ids.as_array().unwrap().iter();
    ids.map(|id| id.as_str().unwrap().rsplit("::").next().unwrap())
        .collect()
}

#[test]
#[ignore = "needs pytest and git"]
fn imports_caches_fixtures_and_processes_hide_no_bug_and_plain_pytest_agrees() {
    let scratch = built_traps();

    let evidence = scratch.rows("set/evidence.jsonl");
    let mut failing = BTreeMap::new();
    for row in &evidence {
        let function = functions([row]).pop_first().unwrap();
        failing.insert(function, names(&row["failing_test"]["tests"]).join(" "));
    }
    let expected = [
        ("Child.half", "test_half"),
        ("Child.size", "test_size"),
        ("adding", "test_decorated"),
        ("cached", "test_reads_cache"),
        ("count_down", "test_count_down"),
        ("decorated", "test_decorated"),
        ("double", "test_late_import"),
        ("for_fixture", "test_reads_fixture"),
        ("in_process", "test_process"),
        ("numbers", "test_generator"),
        ("square", "test_table"),
    ];
    let expected = expected.map(|(function, tests)| (function, tests.to_owned()));
    assert_eq!(failing, BTreeMap::from(expected));

    let dropped = scratch.rows("set/dropped.jsonl");
    for (reason, function) in [("unreached", "unreached"), ("unfinished", "count_down")] {
        let rows = dropped.iter().filter(|row| row["reason"] == reason);
        assert_eq!(functions(rows), [function].into(), "{reason}");
    }
    assert_eq!(dropped.len(), 2);

    scratch.run_ok("verify set");
    scratch.run_ok("export set --format swe-smith --out tasks.jsonl");
    check_patches(&scratch, "project");
    let tasks = scratch.rows("tasks.jsonl");
    assert_eq!(tasks.len(), 11);
    // The second test does not reach the function, and fails on what the first has left behind.
    assert_eq!(
        names(&tasks[0]["FAIL_TO_PASS"]),
        ["test_late_import", "test_state_is_clean"]
    );
}

const UNSOUND_TESTS: &str = r#"import os, random
import pytest
from one import double

SEEN = []

def test_double(tmp_path):
    (tmp_path / "note").write_text(open("one.py").read())
    assert double(2) == 4
def test_seeded():
    random.seed(7)
    random.random()
def test_fails(): assert double(2) == 5
def test_chance(): assert double(random.randint(1, 9)) > 0
def test_entropy(): assert os.urandom(1)[0] % 4
def test_raises(): int("x")
def test_refused(): os.chroot(".")
def test_writes_into_project(): open("litter.txt", "w")
def test_exits(): os._exit(0)
def test_first(): SEEN.append(1)
def test_second(): assert SEEN
@pytest.mark.skip(reason="not today")
def test_skipped(): pass
"#;

#[test]
#[ignore = "needs pytest"]
fn tests_that_prove_nothing_are_set_aside_and_the_project_is_left_as_it_was() {
    let options = "[pytest]\naddopts = -x --cov=one --cov-report term -n 4 --forked\n";
    let scratch = with_project(&[
        ("one.py", DOUBLE),
        ("test_one.py", UNSOUND_TESTS),
        ("test_absent.py", "import not_installed_anywhere"),
        ("pytest.ini", options),
    ]);
    let before = scratch.files("project");

    scratch
        .run("build repo project --out set")
        .expect(
            Exit::Done,
            "-1  refused       needs what the sandbox refuses",
        )
        .expect(Exit::Done, "pytest cannot collect 1 module");

    assert_eq!(scratch.files("project"), before);
    assert_eq!(
        set_aside(&scratch),
        [
            "test_one.py::test_fails fails: AssertionError, at line 13: def test_fails(): assert double(2) == 5",
            "test_one.py::test_entropy varies: in some runs, AssertionError, at line 15: def test_entropy(): assert os.urandom(1)[0] % 4",
            "test_one.py::test_raises fails: ValueError: invalid literal for int() with base 10: 'x'",
            "test_one.py::test_refused refused: `def test_refused(): os.chroot(\".\")` raised OSError: Function not implemented",
            "test_one.py::test_second needs_others: AssertionError, at line 21: def test_second(): assert SEEN",
            "test_one.py::test_skipped skipped: not today",
            "test_one.py::test_exits unfinished: exited with status 0",
            "test_absent.py uncollected: ModuleNotFoundError: No module named 'not_installed_anywhere'",
        ]
    );
    let evidence = scratch.rows("set/evidence.jsonl");
    assert_eq!(
        names(&evidence[0]["failing_test"]["tests"]),
        ["test_double"]
    );
}

#[test]
#[ignore = "needs pytest"]
fn a_thread_or_a_file_from_import_time_is_there_in_every_run() {
    let thread = "import concurrent.futures as futures\nfrom one import double\n\
                  POOL = futures.ThreadPoolExecutor(1)\nPOOL.submit(int).result()\n\
                  def test_double(): assert POOL.submit(double, 2).result() == 4\n";
    let file = "import os, tempfile\nfrom one import double\nFOLDER = tempfile.mkdtemp()\n\
                def test_double(): assert os.path.isdir(FOLDER) and double(2) == 4\n";
    for tests in [thread, file] {
        let scratch = with_project(&[("one.py", DOUBLE), ("test_one.py", tests)]);
        scratch.run_ok("build repo project --out set");

        let evidence = scratch.rows("set/evidence.jsonl");
        assert_eq!(evidence[0]["verdict"], "fail");
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_mutant_that_breaks_the_import_is_kept_but_has_no_patch_to_export() {
    let module = format!("{DOUBLE}\nassert double(1) == 2\n");
    let scratch = with_project(&[("one.py", &module), ("test_one.py", TEST_DOUBLE)]);
    scratch.run_ok("build repo project --out set");

    let evidence = scratch.rows("set/evidence.jsonl");
    assert_eq!(
        names(&evidence[0]["failing_test"]["tests"]),
        ["test_double"]
    );
    scratch
        .run("export set --format swe-smith --out tasks.jsonl")
        .expect(
            Exit::Done,
            "1 mutant has no row, since pytest cannot collect",
        );
}

#[test]
#[ignore = "needs pytest"]
fn a_mutant_that_only_the_sandbox_stops_is_not_kept() {
    let module = "def double(n):\n    if n < 0:\n        open('/log', 'w')\n    return 4\n";
    let scratch = with_project(&[("one.py", module), ("test_one.py", TEST_DOUBLE)]);

    scratch
        .run("build repo project --out set")
        .expect(Exit::BadInput, "1 site in 1 function; 1 unfinished");
}

#[test]
#[ignore = "needs pytest"]
fn a_rerun_after_a_change_gives_the_rows_of_a_cold_build() {
    let scratch = with_project(&[("one.py", DOUBLE), ("test_one.py", TEST_DOUBLE)]);
    scratch.run_ok("build repo project --out set");

    for (file, from, to, instances) in [
        ("one.py", "n + n", "n + n - 0", 1),
        ("one.py", "n + n - 0", "n + 3 - 1", 2),
        ("test_one.py", "== 4", "< 5", 1),
    ] {
        scratch.replace_in(&format!("project/{file}"), from, to);
        scratch.run_ok("build repo project --out set");
        scratch.run_ok("build repo project --out cold --no-cache");

        assert_eq!(scratch.files("set"), scratch.files("cold"));
        assert_eq!(scratch.rows("set/instances.jsonl").len(), instances);
    }
}
