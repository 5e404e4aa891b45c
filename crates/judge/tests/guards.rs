//! Each guard, against files, listeners and processes that the test makes.
#![cfg(test)]

use std::fs;
use std::io::ErrorKind;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::{Command, Stdio};

use bugsmith_judge::{Job, Options, Sandbox, Suite};
use bugsmith_python::Python;

/// Runs each statement in the sandbox, and returns the exception that it raised.
fn attempt(statements: &[String]) -> Vec<Option<String>> {
    let sandbox = Sandbox::new(Python::find(None).unwrap(), &Options::default(), ()).unwrap();
    let tests = Suite::function("def check(candidate): pass", "os");
    let outcomes = sandbox.map(statements, |runner, statement| {
        let program = format!("import os, socket, fcntl, resource, subprocess\n{statement}");
        runner.run(Job::new(&program, &tests))
    });
    outcomes
        .unwrap()
        .into_iter()
        .map(|outcome| outcome.failure.message)
        .collect()
}

fn assert_refused(statements: &[String]) {
    for (statement, message) in statements.iter().zip(attempt(statements)) {
        let is_refused = message.as_deref().is_some_and(is_refusal);
        assert!(is_refused, "{statement}: {message:?}");
    }
}

/// Any other error would be a fault of the test.
fn is_refusal(message: &str) -> bool {
    let refusals = [libc::EPERM, libc::EACCES, libc::EXDEV, libc::ENOSYS];
    refusals
        .iter()
        .any(|errno| message.contains(&format!("[Errno {errno}]")))
}

#[test]
fn files_outside_the_scratch_folder_cannot_be_read_or_changed() {
    let folder = tempfile::tempdir().unwrap();
    let home = folder.path();
    let file = home.join("secret");
    fs::write(&file, "secret").unwrap();
    let before = file.metadata().unwrap();

    assert_refused(&[
        format!("open({file:?})"),
        format!("os.listdir({home:?})"),
        format!("open({file:?}, 'a')"),
        format!("open({home:?} + '/new', 'w')"),
        format!("os.open({file:?}, os.O_RDONLY | os.O_TRUNC)"),
        format!("os.truncate({file:?}, 0)"),
        format!("os.remove({file:?})"),
        format!("os.rename({file:?}, 'mine')"),
        format!("os.link({file:?}, 'mine')"),
        format!("os.symlink({file:?}, 'mine'); open('mine')"),
        format!("os.mkdir({home:?} + '/new')"),
        format!("os.chmod({file:?}, 0o777)"),
        format!("os.chown({file:?}, os.getuid(), -1)"),
        format!("os.utime({file:?}, (0, 0))"),
        format!("os.setxattr({file:?}, 'user.a', b'')"),
    ]);

    let after = file.metadata().unwrap();
    assert_eq!(after.permissions(), before.permissions());
    assert_eq!(after.modified().unwrap(), before.modified().unwrap());
    assert_eq!(fs::read_to_string(&file).unwrap(), "secret");
    assert_eq!(fs::read_dir(home).unwrap().count(), 1);
}

#[test]
fn the_environment_is_hidden() {
    assert!(
        std::env::var_os("CARGO_MANIFEST_DIR").is_some(),
        "run this through cargo"
    );
    let statement = "assert not {'CARGO_MANIFEST_DIR', 'LD_LIBRARY_PATH'} & set(os.environ) \
                     and os.environ['HOME'] == os.getcwd()";
    assert_eq!(attempt(&[statement.into()]), [None]);
    assert_refused(&[format!("open('/proc/{}/environ')", std::process::id())]);
}

#[test]
fn no_socket_reaches_a_listener() {
    let folder = tempfile::tempdir().unwrap();
    let stream_path = folder.path().join("stream");
    let datagram_path = folder.path().join("datagram");
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    let stream = UnixListener::bind(&stream_path).unwrap();
    let _datagram = UnixDatagram::bind(&datagram_path).unwrap();
    let tcp_port = tcp.local_addr().unwrap().port();
    let udp_port = udp.local_addr().unwrap().port();

    assert_refused(&[
        format!("socket.socket().connect(('127.0.0.1', {tcp_port}))"),
        format!("socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp_port}))"),
        format!("socket.socket(socket.AF_UNIX).connect({stream_path:?})"),
        format!("socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', {datagram_path:?})"),
    ]);

    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    stream.set_nonblocking(true).unwrap();
    assert_eq!(tcp.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    assert_eq!(
        udp.recv(&mut [0]).unwrap_err().kind(),
        ErrorKind::WouldBlock
    );
    assert_eq!(stream.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn other_processes_cannot_be_started_signalled_or_limited() {
    let mut bystander = Command::new("cat").stdin(Stdio::piped()).spawn().unwrap();
    let pid = bystander.id();
    assert_refused(&[
        format!("os.kill({pid}, 9)"),
        format!("resource.prlimit({pid}, resource.RLIMIT_CPU, (0, 0))"),
        format!("fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid})"),
        format!("os.setpriority(os.PRIO_PROCESS, {pid}, 19)"),
        "os.kill(os.getppid(), 9)".into(),
        "os.readlink(f'/proc/{os.getppid()}/fd/0')".into(),
        "os.fork()".into(),
        "subprocess.run(['/bin/true'])".into(),
        "import sys; os.execv(sys.executable, ['python', '-V'])".into(),
        "os.setsid()".into(),
    ]);
    assert!(bystander.try_wait().unwrap().is_none());
    bystander.kill().unwrap();
    bystander.wait().unwrap();
}

#[test]
fn a_limit_cannot_be_raised() {
    let messages = attempt(&["resource.setrlimit(resource.RLIMIT_AS, (-1, -1))".into()]);
    let refusal = "ValueError: not allowed to raise maximum limit";
    assert_eq!(messages, [Some(refusal.into())]);
}

#[test]
fn ordinary_programs_are_not_hindered() {
    let statements = [
        "import asyncio; asyncio.run(asyncio.sleep(0))",
        "import tempfile; tempfile.TemporaryDirectory().cleanup(); \
         tempfile.NamedTemporaryFile().write(b'x')",
        "import hashlib, decimal, fractions, json, datetime, statistics; \
         hashlib.md5(b'').hexdigest()",
        "import dataclasses\n@dataclasses.dataclass\nclass Point:\n    x: 'int'",
        "open('/dev/stdin').read(); open(os.devnull, 'w').write('x')",
        "for _ in range(3000): os.mkdir('deep'); os.chdir('deep')\nos.mkdir('shut', 0)",
        "assert os.listdir() == []",
    ];
    assert_eq!(attempt(&statements.map(String::from)), [const { None }; 7]);
}
