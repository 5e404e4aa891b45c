//! What the runtime of a language must give.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use bugsmith_jail::{Jail, last_lines};
use bugsmith_records::ToolchainFacts;
use bugsmith_syntax::braces::{CheckMarks, Table};
use tempfile::TempPath;

use crate::{Error, Report, Unit};

/// The CPU time that a compiler gets for one program.
pub const COMPILE_LIMIT: Duration = Duration::from_secs(30);

/// Where the user has said that toolchains are. The others are looked for on the path.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Tools {
    /// The folder of a JDK, version 11 or later.
    pub java_home: Option<PathBuf>,
    /// The command `node`, version 18 or later.
    pub node: Option<PathBuf>,
    /// The command `g++`, version 12 or later.
    pub cxx: Option<PathBuf>,
    /// Jars, folders of node's modules, and folders of C++ headers.
    pub libraries: Vec<PathBuf>,
}

/// An installed compiler and runtime. All workers share it.
pub trait Toolchain: Send + Sync {
    fn spelling(&self) -> &'static Spelling;

    /// What a manifest records of it.
    fn facts(&self) -> ToolchainFacts;

    /// The command or the folder in which it was found.
    fn place(&self) -> &Path;

    /// A compiler for one worker.
    fn compiler(self: Arc<Self>, jail: Arc<Jail>) -> Box<dyn Compiler>;

    /// The command that runs an `executable`. One that `is_shared` must run any other too.
    fn launch(&self, executable: &Executable, is_shared: bool) -> Launch;

    /// The library for want of which a program has failed with this `message`.
    fn missing_library(&self, message: &str) -> Option<String>;

    /// Whether programs can have undefined behaviour, so that each [`Build`] is its own.
    fn has_undefined_behaviour(&self) -> bool {
        false
    }

    /// Adds to a harness's `report` what the run wrote to standard error.
    fn explain(&self, _report: &mut Report, _errors: &str) {}
}

/// The code by which a program reaches its harness.
pub struct Spelling {
    pub table: &'static Table,
    /// An `if` that counts a step.
    pub step: &'static str,
    pub marks: CheckMarks,
    /// The names whose use could outlast a run, so that the program needs a process of its own. It
    /// is `None` if every program does.
    pub lasting: Option<&'static [&'static str]>,
}

/// How a program is compiled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Build {
    /// It stops at undefined behaviour. A language that has none has only this.
    Checked,
    Optimised,
}

/// One worker's compiler. It runs none of the code that it compiles.
pub trait Compiler: Send {
    fn compile(&mut self, unit: &Unit, build: Build) -> Result<Compiled, Error>;

    /// Compiles programs with the same tests at once, if that is faster. One that it leaves out is
    /// then compiled alone.
    fn compile_together(
        &mut self,
        _units: &[Unit],
        _build: Build,
    ) -> Result<Vec<Option<Executable>>, Error> {
        Ok(Vec::new())
    }
}

#[derive(Clone)]
pub enum Compiled {
    Executable(Arc<Executable>),
    /// Holds the compiler's message.
    Rejected(String),
}

/// A program that is ready to run.
#[derive(Default)]
pub struct Executable {
    /// What its harness is sent for each run.
    pub fields: Vec<Vec<u8>>,
    /// Its binary, if it has one.
    pub file: Option<Arc<TempPath>>,
    pub is_sanitized: bool,
    /// Whether it starts in its tests, and not in its own `main`.
    pub has_tests: bool,
    /// Its share of the memory or the disk.
    pub bytes: usize,
}

/// A command that starts a harness.
pub struct Launch {
    pub command: Command,
    /// What it may read, besides the system's libraries.
    pub readable: Vec<PathBuf>,
    /// Bytes for the stack of its first thread.
    pub stack: u64,
}

/// The command that the user has `named`, or else the `usual` one, with its whole path.
pub fn find_on_path(named: Option<&Path>, usual: &str) -> Result<PathBuf, String> {
    let command = named.unwrap_or(Path::new(usual));
    if command.components().count() > 1 {
        return std::path::absolute(command).map_err(|cause| cause.to_string());
    }
    let folders = env::var_os("PATH").unwrap_or_default();
    let mut candidates = env::split_paths(&folders).map(|folder| folder.join(command));
    let found = candidates.find(|candidate| candidate.is_absolute() && candidate.is_file());
    found.ok_or_else(|| format!("{} is not on the PATH", command.display()))
}

/// What a tool prints on both its outputs when it is asked about itself. That needs no jail.
pub fn ask_tool(tool: &Path, arguments: &[&str]) -> Result<String, String> {
    let mut command = Command::new(tool);
    command
        .args(arguments)
        .env("LC_ALL", "C")
        .stdin(Stdio::null());
    let output = command
        .output()
        .map_err(|cause| format!("cannot run {}: {cause}", tool.display()))?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if !output.status.success() {
        return Err(format!("{} failed: {}", tool.display(), last_lines(&text)));
    }
    Ok(text)
}
