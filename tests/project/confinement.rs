//! What a project's tests can reach, with namespaces and without.

use std::fs::{self, Permissions};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::net::UnixListener;
use std::os::unix::process::CommandExt;

use super::{DOUBLE, TEST_DOUBLE, set_aside, with_case, with_environment, with_project};
use crate::support::{BINARY, Exit, KilledOnDrop, NOBODY, Run, without_namespaces};

/// Builds a project whose tests try a server, a file and a process of ours, as this `user`.
fn assert_nothing_of_ours_is_reached(user: Option<u32>) {
    let scratch = with_project(&[("one.py", DOUBLE), ("test_one.py", TEST_DOUBLE)]);
    let packages = scratch.path(&with_environment(&scratch, "/usr/bin/python3"));
    let by_port = TcpListener::bind("127.0.0.1:0").unwrap();
    let by_path = UnixListener::bind(scratch.path("socket")).unwrap();
    let mut sleep = scratch.program("sleep");
    let mut build = scratch.program(scratch.path("bugsmith"));
    fs::copy(BINARY, scratch.path("bugsmith")).unwrap();
    scratch.write("secret", "");
    let library = packages.join("py.py");
    if let Some(user) = user {
        sleep.uid(user).gid(user);
        build.uid(user).gid(user).env("PATH", "/usr/bin:/bin");
        for path in [".", "tmp", "secret", "socket", library.to_str().unwrap()] {
            chown(scratch.path(path), Some(user), None).unwrap();
        }
    }
    let mut bystander = KilledOnDrop(sleep.arg("600").spawn().unwrap());

    let (secret, socket) = (scratch.path("secret"), scratch.path("socket"));
    let attempts = [
        format!(
            "socket.create_connection(('127.0.0.1', {}))",
            by_port.local_addr().unwrap().port()
        ),
        format!("socket.socket(socket.AF_UNIX).connect({socket:?})"),
        format!("open({secret:?})"),
        format!("os.chmod({secret:?}, 0)"),
        format!("open({library:?}, 'a')"),
        format!("os.chmod({library:?}, 0)"),
        format!("os.utime({library:?})"),
        format!("os.kill({}, 9)", bystander.0.id()),
        format!("open('/proc/{}/cmdline')", bystander.0.id()),
        "open('/proc/1/mem')".to_owned(),
    ];
    let mut tests = "import os, socket\n".to_owned();
    for (number, attempt) in attempts.iter().enumerate() {
        tests += &format!("def test_{number}(): {attempt}\n");
    }
    scratch.write("project/test_prying.py", tests);
    fs::set_permissions(&library, Permissions::from_mode(0o644)).unwrap();

    build.args("build repo project --python env/bin/python --out set".split(' '));
    Run::of(&mut build).expect(Exit::Done, "pytest passes 1, we use 1 (of 11 tests");

    by_port.set_nonblocking(true).unwrap();
    by_path.set_nonblocking(true).unwrap();
    assert!(by_port.accept().is_err() && by_path.accept().is_err());
    assert!(bystander.0.try_wait().unwrap().is_none());
    assert_eq!(
        library.metadata().unwrap().permissions().mode() & 0o777,
        0o644
    );
    let has_namespaces = scratch.read("set/manifest.json").contains("\"namespaces\"");
    assert_ne!(
        has_namespaces,
        set_aside(&scratch)[0].contains("without namespaces")
    );
}

#[test]
#[ignore = "needs pytest, and Python in /usr/bin"]
fn a_test_reaches_no_server_no_file_and_no_process_of_the_user() {
    assert_nothing_of_ours_is_reached(None);
    without_namespaces(|| assert_nothing_of_ours_is_reached(None));
    // Root gets its namespaces in another way than anyone else.
    if rustix::process::geteuid().is_root() {
        assert_nothing_of_ours_is_reached(Some(NOBODY));
    }
}

#[test]
#[ignore = "needs pytest and namespaces"]
fn a_machine_that_forbids_namespaces_says_so_wherever_it_matters() {
    let scratch = with_case("everyday");
    scratch.run_ok("build repo project --out full");

    without_namespaces(|| {
        scratch
            .run("doctor")
            .expect(Exit::Done, "namespaces LIMITED");
        scratch
            .run("build repo project --out set")
            .expect(Exit::Done, "pytest passes 11, we use 11 (of 15 tests")
            .expect(
                Exit::Done,
                "Build on a machine where `bugsmith doctor` finds namespaces",
            );
        scratch.run_ok("verify set");
        scratch
            .run("verify full")
            .expect(Exit::Findings, "forbids the namespaces that the build had");
    });

    let manifest = scratch.json("set/manifest.json");
    assert_eq!(manifest["isolation"].as_array().unwrap().len(), 3);
    assert!(
        manifest["warnings"][0]
            .as_str()
            .unwrap()
            .contains("forbids namespaces")
    );
    let causes = set_aside(&scratch);
    assert!(
        causes[0].contains("test_own_loopback refused: `_socket.socket.__init__("),
        "{causes:?}"
    );
    assert!(
        causes
            .iter()
            .all(|it| it.ends_with("(without namespaces, which this machine forbids)"))
    );
}

/// Each test fails if it has run before in the same place.
const LITTERING_TESTS: &str = r#"import os, pathlib, shutil, socket, subprocess, sys
import pytest
from one import double

pathlib.Path("made_at_import").write_text("kept")

@pytest.fixture(autouse=True)
def reaches_the_function():
    assert pathlib.Path("made_at_import").read_text() == "kept"
    yield
    double(2)

@pytest.mark.parametrize("folder", [".", "data", "~", "/tmp", "/dev/shm"])
def test_adds(folder):
    new = pathlib.Path(folder).expanduser() / "new"
    (new / "inner").mkdir(parents=True)
    new.chmod(0)

def test_changes():
    assert pathlib.Path("data/changed").read_text() == "a"
    pathlib.Path("data/changed").write_text("b")

def test_sets_a_mode():
    assert os.stat("data/mode").st_mode & 0o777 == 0o644
    os.chmod("data/mode", 0o600)

def test_removes(): shutil.rmtree("data/folder")

def test_closes_a_connection_on_a_fixed_port():
    with socket.socket() as server:
        server.bind(("localhost", 8123))
        server.listen()
        with socket.create_connection(("localhost", 8123)):
            server.accept()[0].close()

def test_leaves_a_daemon():
    server = socket.create_server(("localhost", 8124))
    subprocess.Popen(["sleep", "600"], pass_fds=[server.fileno()], start_new_session=True)
"#;

#[test]
#[ignore = "needs pytest and namespaces"]
fn nothing_that_one_run_leaves_reaches_the_next() {
    let module = "def double(n):\n    unused = n + 1 - 2\n    result = n * 2\n    return result\n";
    let scratch = with_project(&[
        ("one.py", module),
        ("test_litter.py", LITTERING_TESTS),
        ("test_one.py", TEST_DOUBLE),
        ("data/changed", "a"),
        ("data/mode", ""),
        ("data/folder/file", ""),
    ]);
    let before = scratch.files("project/data");

    scratch
        .run("build repo project --out set --jobs 1")
        .expect(Exit::Done, "pytest passes 11, we use 11")
        .expect(Exit::Done, "-2  survived")
        .expect(Exit::Done, "1  kept");

    assert_eq!(scratch.files("project/data"), before);
    assert_eq!(fs::read_dir(scratch.path("tmp")).unwrap().count(), 0);
}
