//! Finds out which interpreter a command really starts, and which files are its own.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use bugsmith_files::content_key;
use bugsmith_jail::{Protection, SECCOMP};
use bugsmith_messages::{Blame, Diagnose};

const PROBE: &str = include_str!("../python/bugsmith_probe.py");
const OLDEST_VERSION: &[u32] = &[3, 8];

/// An interpreter that does not start, or is not a CPython that is new enough.
#[derive(Debug, thiserror::Error)]
#[error("cannot use {} as Python: {cause}", path.display())]
pub struct Unusable {
    path: PathBuf,
    cause: String,
}

impl Diagnose for Unusable {
    fn blame(&self) -> Blame {
        Blame::Machine
    }

    fn advice(&self) -> Option<&'static str> {
        Some("Name an interpreter with --python PATH.")
    }
}

/// A CPython of version 3.8 or later.
#[derive(Debug, Clone)]
pub struct Python {
    executable: PathBuf,
    /// The same before links are followed, which tells it of its virtual environment.
    pub(crate) command: PathBuf,
    /// Where `pip install --user` puts packages.
    pub(crate) user_base: PathBuf,
    version: String,
    /// Its `sys.path`.
    pub(crate) module_path: Vec<PathBuf>,
    /// What else it reads, such as the folders of its shared libraries.
    pub(crate) libraries: Vec<PathBuf>,
    has_ctypes: bool,
    /// A hash that changes when the interpreter is replaced or a package is installed.
    pub identity: String,
}

impl Python {
    /// Asks `command` about itself, or else `python3` or `python`.
    ///
    /// Programs then run on the real interpreter, so a shim such as pyenv's is paid for only here.
    pub fn find(command: Option<&Path>) -> Result<Self, Unusable> {
        if let Some(command) = command {
            return Self::probe(command);
        }
        match Self::probe(Path::new("python3")) {
            Ok(python) => Ok(python),
            // If neither works, the user hears what is wrong with the usual one.
            Err(first_error) => Self::probe(Path::new("python")).map_err(|_| first_error),
        }
    }

    /// The real interpreter, behind any link or shim.
    pub fn executable(&self) -> &Path {
        &self.executable
    }

    /// The absolute path that starts it with its virtual environment, if it has one.
    pub fn command(&self) -> &Path {
        &self.command
    }

    /// Such as `3.12.1`.
    pub fn version(&self) -> &str {
        &self.version
    }

    /// Tries each protection for real, as its programs would get it.
    pub fn protections(&self) -> Vec<Protection> {
        let mut protections = Protection::survey();
        for protection in &mut protections {
            // A child takes on its own filter through ctypes.
            if protection.name == SECCOMP && protection.missing.is_none() && !self.has_ctypes {
                protection.missing = Some("this Python was built without ctypes".to_owned());
            }
        }
        protections
    }

    fn probe(command: &Path) -> Result<Self, Unusable> {
        let answer = ProbeAnswer::of(command).map_err(|cause| Unusable {
            path: command.to_owned(),
            cause,
        })?;

        let executable = PathBuf::from(answer.first("executable"));
        let module_path = answer.paths("path");
        Ok(Self {
            identity: identity(&module_path, &executable, answer.text("build")),
            executable,
            command: answer.first("command").into(),
            user_base: answer.first("user_base").into(),
            version: answer.text("version"),
            module_path,
            libraries: answer.paths("library"),
            has_ctypes: answer.text("ctypes") == "yes",
        })
    }
}

/// Installing a package changes the time of a folder on the module path.
fn identity(module_path: &[PathBuf], executable: &Path, build: String) -> String {
    let mut parts = Vec::new();
    for folder in module_path {
        parts.push(path_and_time(folder));
    }
    parts.push(path_and_time(executable));
    parts.push(build);
    content_key(&parts)
}

pub(crate) fn path_and_time(path: &Path) -> String {
    let modified = path.metadata().and_then(|file| file.modified()).ok();
    format!("{path:?} {modified:?}")
}

/// What the probe printed: `name=value` entries with NUL between them. A name may be repeated.
struct ProbeAnswer(Output);

impl ProbeAnswer {
    /// Runs the probe. The error says why `command` cannot be used.
    fn of(command: &Path) -> Result<Self, String> {
        let output = Command::new(command)
            .args(["-E", "-S", "-B", "-c", PROBE])
            .stdin(Stdio::null())
            .output()
            .map_err(|cause| cause.to_string())?;

        let answer = Self(output);
        if !answer.is_supported() {
            let found = answer.describe();
            return Err(format!("CPython 3.8 or later is needed, and {found}"));
        }
        Ok(answer)
    }

    fn is_supported(&self) -> bool {
        let version: Vec<u32> = self
            .text("version")
            .split('.')
            .filter_map(|part| part.parse().ok())
            .collect();
        self.0.status.success()
            && self.text("implementation") == "cpython"
            && version.as_slice() >= OLDEST_VERSION
    }

    /// Says what was found in place of a supported interpreter.
    fn describe(&self) -> String {
        let version = self.text("version");
        if !version.is_empty() {
            return format!("it is {} {version}", self.text("implementation"));
        }
        match String::from_utf8_lossy(&self.0.stderr)
            .trim()
            .lines()
            .last()
        {
            Some(last) => format!("it said `{last}`"),
            None => "it did not answer as Python does".to_owned(),
        }
    }

    fn text(&self, name: &str) -> String {
        self.first(name).to_string_lossy().into_owned()
    }

    fn paths(&self, name: &str) -> Vec<PathBuf> {
        self.values(name).into_iter().map(PathBuf::from).collect()
    }

    /// The first value of this name, which is empty if there is none.
    fn first(&self, name: &str) -> &OsStr {
        self.values(name).first().copied().unwrap_or_default()
    }

    fn values(&self, name: &str) -> Vec<&OsStr> {
        let prefix = format!("{name}=");
        let mut values = Vec::new();
        for entry in self.0.stdout.split(|&byte| byte == 0) {
            if let Some(value) = entry.strip_prefix(prefix.as_bytes()) {
                values.push(OsStr::from_bytes(value));
            }
        }
        values
    }
}
