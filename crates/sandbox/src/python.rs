//! Finds out which interpreter a command really starts, and which files are its own.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bugsmith_records::content_key;

use crate::Error;

const PROBE: &str = include_str!("../python/bugsmith_probe.py");

/// A CPython of version 3.8 or later.
#[derive(Debug, Clone)]
pub struct Python {
    executable: PathBuf,
    version: String,
    pub(crate) module_path: Vec<PathBuf>,
    pub(crate) libraries: Vec<PathBuf>,
    pub(crate) has_ctypes: bool,
    /// Changes when the interpreter is replaced or a package is installed.
    pub(crate) identity: String,
}

impl Python {
    /// Asks `command` about itself, or else `python3` or `python`. A shim such as pyenv's is paid for only here.
    pub fn find(command: Option<&Path>) -> Result<Self, Error> {
        match command {
            Some(command) => Self::probe(command),
            None => Self::probe(Path::new("python3"))
                .or_else(|error| Self::probe(Path::new("python")).or(Err(error))),
        }
    }

    pub fn executable(&self) -> &Path {
        &self.executable
    }

    pub fn version(&self) -> &str {
        &self.version
    }

    fn probe(command: &Path) -> Result<Self, Error> {
        let refuse = |cause: String| Error::Python {
            path: command.to_owned(),
            cause,
        };
        let output = Command::new(command)
            .args(["-E", "-S", "-B", "-c", PROBE])
            .stdin(Stdio::null())
            .output();
        let output = output.map_err(|cause| refuse(cause.to_string()))?;
        let all = |name: &'static str| {
            let entries = output.stdout.split(|&byte| byte == 0);
            entries
                .filter_map(move |entry| entry.strip_prefix(name.as_bytes()))
                .map(OsStr::from_bytes)
        };
        let one = |name| {
            all(name)
                .next()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned()
        };
        let (implementation, version) = (one("implementation="), one("version="));
        let number: Vec<u32> = version
            .split('.')
            .filter_map(|part| part.parse().ok())
            .collect();
        if !output.status.success() || implementation != "cpython" || number[..] < [3, 8][..] {
            let errors = String::from_utf8_lossy(&output.stderr);
            let found = match errors.trim().lines().last() {
                _ if !version.is_empty() => format!("it is {implementation} {version}"),
                Some(last) => format!("it said `{last}`"),
                None => "it did not answer as Python does".to_owned(),
            };
            return Err(refuse(format!(
                "CPython 3.8 or later is needed, and {found}"
            )));
        }
        let executable = PathBuf::from(all("executable=").next().unwrap_or_default());
        let module_path: Vec<PathBuf> = all("path=").map(PathBuf::from).collect();
        let stamp = |path: &PathBuf| {
            format!(
                "{path:?} {:?}",
                path.metadata().and_then(|file| file.modified()).ok()
            )
        };
        let stamps: Vec<String> = module_path
            .iter()
            .chain([&executable])
            .map(stamp)
            .chain([one("build=")])
            .collect();
        Ok(Self {
            executable,
            version,
            module_path,
            libraries: all("library=").map(PathBuf::from).collect(),
            has_ctypes: one("ctypes=") == "yes",
            identity: content_key(&stamps),
        })
    }
}
