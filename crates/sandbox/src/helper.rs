//! A confined Python process that runs our own code and answers on a socket: a fork server or a compiler.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::fs::MemfdFlags;
use rustix::process::{Pid, Resource, Signal};

use crate::confine::{self, Confinement, Spawner};
use crate::error::fault;
use crate::scratch::Scratch;
use crate::watch::TICK;
use crate::{Error, Python, filter};

/// The named files of `python/`, each after those that it imports, in the form that [`LOADER`] reads.
macro_rules! modules {
    ($($name:literal),+) => { concat!($("\0", $name, "\n", include_str!(concat!("../python/", $name, ".py"))),+) };
}
pub(crate) use modules;

const LOADER: &str = "# a helper of bugsmith
import sys
del sys.path[0]
for part in open(0, closefd=False).read().split('\\0')[1:]:
    name, _, source = part.partition('\\n')
    module = sys.modules[name] = type(sys)(name)
    exec(compile(source, name, 'exec'), vars(module))
module.main()";

/// The whole environment of a program, besides HOME and TMPDIR.
const ENVIRONMENT: &[(&str, &str)] = &[
    ("PYTHONHASHSEED", "0"),
    ("PYTHONUTF8", "1"),
    ("LC_ALL", "C"),
    ("TZ", "UTC"),
    // Otherwise every child would look up again the C functions that the server never called.
    ("LD_BIND_NOW", "1"),
    ("MALLOC_ARENA_MAX", "1"),
    ("OPENBLAS_NUM_THREADS", "1"),
    ("OMP_NUM_THREADS", "1"),
    ("MKL_NUM_THREADS", "1"),
];

/// What every helper of a sandbox shares.
pub(crate) struct Host {
    pub(crate) python: Python,
    pub(crate) landlock: bool,
    pub(crate) seccomp: bool,
    pub(crate) spawner: Spawner,
}

/// How to start a helper. Its arguments are its socket's descriptor, those of `files`, and then `arguments`.
pub(crate) struct Launch<'a> {
    pub(crate) modules: &'a str,
    pub(crate) files: &'a [&'a File],
    pub(crate) arguments: Vec<OsString>,
    pub(crate) limit: (Resource, u64),
}

pub(crate) struct Helper {
    process: Child,
    socket: UnixStream,
    /// Standard input, output and error. Being memory files, they never block as a full pipe would.
    pub(crate) streams: [File; 3],
    pub(crate) scratch: Scratch,
}

impl Helper {
    /// Returns once the helper has said that it is ready.
    pub(crate) fn start(host: &Host, launch: Launch<'_>) -> Result<Self, Error> {
        let mut helper = Self::spawn(host, launch).map_err(fault("start Python"))?;
        helper
            .receive()
            .map_err(|cause| fault("start Python")(helper.last_words(cause)))?;
        Ok(helper)
    }

    fn spawn(host: &Host, launch: Launch<'_>) -> io::Result<Self> {
        let streams = [memory_file()?, memory_file()?, memory_file()?];
        streams[0].write_all_at(launch.modules.as_bytes(), 0)?;
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(Duration::from_secs(600)))?;
        let inherited: Vec<_> = [theirs.as_raw_fd()]
            .into_iter()
            .chain(launch.files.iter().map(|file| file.as_raw_fd()))
            .collect();
        let scratch = Scratch::new()?;

        let mut command = Command::new(host.python.executable());
        command
            .args(["-S", "-s", "-B", "-c", LOADER])
            .args(inherited.iter().map(i32::to_string))
            .args(launch.arguments);
        command
            .current_dir(scratch.path())
            .env_clear()
            .envs(ENVIRONMENT.iter().copied());
        command.envs([("HOME", scratch.path()), ("TMPDIR", scratch.path())]);
        // A cluster's Python often cannot start without it. The server takes it out of programs' environment.
        command.envs(std::env::var_os("LD_LIBRARY_PATH").map(|value| ("LD_LIBRARY_PATH", value)));
        command
            .stdin(streams[0].try_clone()?)
            .stdout(streams[1].try_clone()?)
            .stderr(streams[2].try_clone()?);

        let ruleset = || confine::ruleset(&own_files(&host.python), Some(scratch.path()));
        let confinement = Confinement {
            ruleset: host.landlock.then(ruleset).transpose()?,
            filter: host.seccomp.then(filter::for_server).transpose()?,
            inherited,
            limits: vec![(Resource::Core, 0), (Resource::Nofile, 256), launch.limit],
        };
        Ok(Self {
            process: host.spawner.spawn(command, confinement)?,
            socket,
            streams,
            scratch,
        })
    }

    pub(crate) fn pid(&self) -> Pid {
        Pid::from_child(&self.process)
    }

    pub(crate) fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.socket.write_all(bytes)
    }

    /// Waits for an answer, asking `give_up` once a tick. Returns whether it gave up.
    pub(crate) fn wait(&self, mut give_up: impl FnMut() -> io::Result<bool>) -> io::Result<bool> {
        let tick = Timespec {
            tv_sec: 0,
            tv_nsec: TICK.subsec_nanos().into(),
        };
        loop {
            match poll(&mut [PollFd::new(&self.socket, PollFlags::IN)], Some(&tick)) {
                Ok(0) if give_up()? => return Ok(true),
                Ok(0) | Err(rustix::io::Errno::INTR) => {}
                ready => return Ok(ready.map(|_| false)?),
            }
        }
    }

    /// Every answer starts with two numbers.
    pub(crate) fn receive(&mut self) -> io::Result<[u64; 2]> {
        let mut words = [[0; 8]; 2];
        self.receive_bytes(words.as_flattened_mut())?;
        Ok(words.map(u64::from_le_bytes))
    }

    pub(crate) fn receive_bytes(&mut self, bytes: &mut [u8]) -> io::Result<()> {
        self.socket
            .read_exact(bytes)
            .map_err(|_| io::Error::other("the interpreter stopped"))
    }

    /// `cause`, with the last line that Python printed.
    pub(crate) fn last_words(&self, cause: io::Error) -> String {
        let size = self.streams[2].metadata().map_or(0, |file| file.len());
        let tail =
            read_at(&self.streams[2], size.saturating_sub(500), size.min(500)).unwrap_or_default();
        match String::from_utf8_lossy(&tail).trim().lines().last() {
            Some(line) => format!("{cause} ({line})"),
            None => cause.to_string(),
        }
    }

    /// Kills the whole group, for the sake of systems on which seccomp cannot forbid forking.
    pub(crate) fn stop(&mut self) -> io::Result<ExitStatus> {
        if self.process.try_wait()?.is_none() {
            let _ = rustix::process::kill_process_group(self.pid(), Signal::KILL);
        }
        self.process.wait()
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

pub(crate) fn memory_file() -> io::Result<File> {
    Ok(rustix::fs::memfd_create("bugsmith", MemfdFlags::CLOEXEC)?.into())
}

pub(crate) fn read_at(file: &File, offset: u64, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; size as usize];
    file.read_exact_at(&mut bytes, offset)?;
    Ok(bytes)
}

/// The interpreter's files, but never a folder that holds the user's home.
fn own_files(python: &Python) -> Vec<PathBuf> {
    let home = std::env::home_dir()
        .and_then(|home| home.canonicalize().ok())
        .unwrap_or_else(|| "/".into());
    let paths = python
        .module_path
        .iter()
        .chain(&python.libraries)
        .filter_map(|path| path.canonicalize().ok());
    paths
        .filter(|path| !home.starts_with(path))
        .chain([python.executable().to_owned()])
        .collect()
}
