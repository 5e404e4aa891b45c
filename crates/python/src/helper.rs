//! A confined Python process that runs our own code and answers on a socket.
//!
//! There are two kinds of such helpers: fork servers and compilers.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Instant;

use bugsmith_files::Scratch;
use bugsmith_jail::{
    Calls, Errands, Error, Leader, ResourceLimit, Restrictions, Warden, fault, memory_file,
};
use rustix::process::{Pid, Resource};

use crate::Python;
use crate::desk::Streams;
use crate::pytest::InProject;
use crate::runtime::Runtime;
use crate::socket::{READ_TIMEOUT, Socket, wait_a_tick};

/// Joins the named files of `python/` into the one text that [`LOADER`] reads. Name each file after
/// those that it imports.
macro_rules! modules {
    ($($name:literal),+) => {
        concat!($("\0", $name, "\n", include_str!(concat!(
            env!("CARGO_MANIFEST_DIR"), "/python/", $name, ".py"
        ))),+)
    };
}
pub(crate) use modules;

/// Reads modules from standard input, imports each, and calls `main` of the last. They are text
/// from [`modules!`], or what the compiler has made of that.
const LOADER: &str = "# a helper of bugsmith
import marshal, sys
del sys.path[0]
modules = open(0, 'rb', closefd=False).read()
if modules[0]:
    modules = [marshal.loads(module) for module in marshal.loads(modules)]
else:
    modules = [text.split('\\n', 1) for text in modules.decode().split('\\0')[1:]]
    modules = [(name, compile(source, name, 'exec')) for name, source in modules]
for name, code in modules:
    module = sys.modules[name] = type(sys)(name)
    exec(code, vars(module))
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

/// The folders of packages that hold a benchmark's solutions and tests.
const ANSWER_FOLDERS: [&str; 1] = ["human_eval/data"];

const MAX_OPEN_FILES: u64 = 256;
/// A project's tests get as many as a shell gives them.
const MAX_OPEN_FILES_IN_PROJECT: u64 = 1024;
/// How much of the end of standard error is searched for Python's last line.
const LAST_WORDS_BYTES: u64 = 500;

/// How to start a helper.
///
/// Its command line holds the descriptor of its socket, and then `arguments`.
pub(crate) struct Launch<'a> {
    /// Its code, as [`LOADER`] takes it.
    pub(crate) modules: &'a [u8],
    pub(crate) streams: Streams,
    /// The descriptors that it gets besides its socket and its streams.
    pub(crate) inherited: Vec<RawFd>,
    pub(crate) arguments: Vec<OsString>,
    /// A limit besides those that every helper has.
    pub(crate) limit: ResourceLimit,
    /// A project may have errands when it is imported.
    pub(crate) errands: Option<&'a Errands>,
    pub(crate) in_project: Option<InProject<'a>>,
}

/// How a helper's interpreter is started, and what it may do besides reading its own files.
pub(crate) struct Place {
    pub(crate) command: Command,
    pub(crate) readable: Vec<PathBuf>,
    /// The folders in which it finds those.
    pub(crate) listable: Vec<PathBuf>,
    pub(crate) calls: Calls,
}

/// A running helper. Dropping it kills it.
pub(crate) struct Helper {
    pub(crate) process: Leader,
    /// Only a project's tests may start processes, and so need one.
    warden: Option<Warden>,
    pub(crate) socket: Socket,
    stderr: File,
    pub(crate) scratch: Scratch,
}

impl Helper {
    /// Returns once the helper has said that it is ready.
    pub(crate) fn start(runtime: &Runtime, launch: Launch<'_>) -> Result<Self, Error> {
        let errands = launch.errands;
        let helper = Self::spawn(runtime, launch).map_err(fault("start Python"))?;
        match helper.await_readiness(errands) {
            Ok(()) => Ok(helper),
            Err(cause) => Err(helper.fault("start Python", cause)),
        }
    }

    fn await_readiness(&self, errands: Option<&Errands>) -> io::Result<()> {
        let start = Instant::now();
        while wait_a_tick(&[&self.socket], errands.as_slice(), &self.scratch)?.is_none() {
            if start.elapsed() > READ_TIMEOUT {
                return Err(io::ErrorKind::TimedOut.into());
            }
        }
        self.socket.receive_numbers()?;
        Ok(())
    }

    fn spawn(runtime: &Runtime, launch: Launch<'_>) -> io::Result<Self> {
        let streams = launch.streams;
        streams.stdin.write_all_at(launch.modules, 0)?;

        let (socket, their_socket) = Socket::pair()?;
        let mut inherited = launch.inherited;
        inherited.push(their_socket.as_raw_fd());

        let scratch = Scratch::new()?;
        let place = match launch.in_project {
            Some(in_project) => in_project.prepare(runtime, scratch.path())?,
            None => Place {
                command: python_command(runtime.python.executable(), &["-S", "-s"], scratch.path()),
                readable: Vec::new(),
                listable: Vec::new(),
                calls: Calls::Server,
            },
        };
        let mut command = place.command;
        command
            .arg(their_socket.as_raw_fd().to_string())
            .args(&launch.arguments)
            .stdin(streams.stdin)
            .stdout(streams.stdout)
            .stderr(streams.stderr.try_clone()?);

        let open_files = match launch.in_project {
            Some(_) => MAX_OPEN_FILES_IN_PROJECT,
            None => MAX_OPEN_FILES,
        };
        let restrictions = Restrictions {
            readable: &readable_files(&runtime.python, place.readable),
            listable: &place.listable,
            hidden: &answer_folders(&runtime.python),
            scratch: &scratch,
            calls: place.calls,
            limits: vec![
                ResourceLimit::new(Resource::Nofile, open_files),
                launch.limit,
            ],
            inherited,
        };
        let mut warden = launch.in_project.map(|_| Warden::start()).transpose()?;
        let process = runtime.jail.spawn(command, restrictions)?;
        if let Some(warden) = &mut warden {
            warden.watch(process.id())?;
        }
        Ok(Self {
            process,
            warden,
            socket,
            stderr: streams.stderr,
            scratch,
        })
    }

    pub(crate) fn pid(&self) -> Pid {
        self.process.pid()
    }

    /// The error for a failed `action`, with the last line that Python printed.
    pub(crate) fn fault(&self, action: &'static str, cause: io::Error) -> Error {
        let printed = memory_file::tail(&self.stderr, LAST_WORDS_BYTES);
        let cause = match printed.trim().lines().last() {
            Some(line) => format!("{cause} ({line})"),
            None => cause.to_string(),
        };
        Error::Fault { action, cause }
    }

    /// Kills the whole group, for the sake of systems on which seccomp cannot forbid forking.
    pub(crate) fn stop(&mut self) -> io::Result<ExitStatus> {
        // This comes first, since the session's id is free for another once its leader is reaped.
        self.warden = None;
        self.process.stop()
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

/// A command that runs [`LOADER`] in `scratch`, with an environment of its own.
pub(crate) fn python_command(executable: &Path, flags: &[&str], scratch: &Path) -> Command {
    let mut command = Command::new(executable);
    command
        .args(flags)
        .args(["-B", "-c", LOADER])
        .current_dir(scratch)
        .env_clear()
        .envs(ENVIRONMENT.iter().copied())
        .env("HOME", scratch)
        .env("TMPDIR", scratch);
    // A cluster's Python often cannot start without this variable. The server takes it out of the
    // environment of programs.
    if let Some(libraries) = std::env::var_os("LD_LIBRARY_PATH") {
        command.env("LD_LIBRARY_PATH", libraries);
    }
    command
}

/// What a helper needs to read. A folder that holds the user's home is never among it.
fn readable_files(python: &Python, more: Vec<PathBuf>) -> Vec<PathBuf> {
    let home = std::env::home_dir()
        .and_then(|home| home.canonicalize().ok())
        .unwrap_or_else(|| "/".into());

    let wanted = [python.module_path.clone(), python.libraries.clone(), more].concat();

    let mut files = Vec::new();
    for path in wanted {
        if path
            .canonicalize()
            .is_ok_and(|real| !home.starts_with(real))
        {
            files.push(path);
        }
    }
    files.push(python.executable().to_owned());
    files
}

fn answer_folders(python: &Python) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for packages in &python.module_path {
        for folder in ANSWER_FOLDERS {
            folders.extend(packages.join(folder).canonicalize());
        }
    }
    folders
}
