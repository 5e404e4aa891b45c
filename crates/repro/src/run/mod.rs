//! Tries candidates on a Java project: each is injected into a test class, compiled and run, confined.
//!
//! [`Trial::prepare`] builds a [`Project`] once, and [`Trial::run`] gives each candidate an outcome. `Err` means that
//! no candidate could be tried; whatever a candidate does is its outcome.

mod candidate;
mod classpath;
mod command;
mod direct;
mod host;
mod imports;
mod inject;
mod jdk;
mod jvm;
mod project;
mod prompt;
mod samples;
mod syntax;
mod trial;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use bugsmith_records::{Blame, Diagnose, Error as FileError};
pub use jdk::Jdk;
pub use project::{Project, Roots};
pub use prompt::Template;
pub use samples::read_samples;
pub use trial::{Trial, Tried};

use crate::Outcome;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error(transparent)]
    File(#[from] FileError),
    #[error(transparent)]
    Sandbox(#[from] bugsmith_sandbox::Error),
    #[error("no usable JDK: {0}")]
    Jdk(String),
    #[error("{name} did not give the class path: {cause}")]
    BuildTool { name: &'static str, cause: String },
}

impl Diagnose for Error {
    fn blame(&self) -> Blame {
        match self {
            Self::File(error) => error.blame(),
            Self::Sandbox(error) => error.blame(),
            Self::Jdk(_) | Self::BuildTool { .. } => Blame::Machine,
        }
    }

    fn advice(&self) -> Option<&'static str> {
        match self {
            Self::File(error) => error.advice(),
            Self::Sandbox(error) => error.advice(),
            Self::Jdk(_) => Some("Install a JDK, or name one with --java-home DIR."),
            Self::BuildTool { .. } => {
                Some("Name the project's libraries yourself with --classpath.")
            }
        }
    }
}

#[derive(Debug, Clone)]
pub struct Settings {
    /// The project's libraries. Without it, the build tool is asked.
    pub classpath: Option<OsString>,
    pub javac_options: Vec<String>,
    /// A shell command that builds and runs the test `{class}` `{method}`, in place of our compiler and runner.
    pub test_command: Option<String>,
    /// What else tests may read.
    pub readable: Vec<PathBuf>,
    /// For each test.
    pub timeout: Duration,
    pub jobs: usize,
    /// Inject as LIBRO does, without repairs.
    pub original: bool,
}

/// The project without the bug.
#[derive(Debug)]
pub enum Fixed {
    Tree(Project),
    Jar(PathBuf),
}

impl Fixed {
    pub fn open(path: &Path, roots: &Roots) -> Result<Self, FileError> {
        if path.is_file() {
            return Ok(Self::Jar(
                std::path::absolute(path).map_err(|cause| FileError::input(path, cause))?,
            ));
        }
        Project::open_main(path, roots).map(Self::Tree)
    }

    fn path(&self) -> &Path {
        match self {
            Self::Tree(project) => &project.folder,
            Self::Jar(jar) => jar,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Version {
    Buggy,
    Fixed,
}

/// An outcome with its text.
#[derive(Debug, Clone, PartialEq, Eq)]
enum Verdict {
    Pass,
    Fail(String),
    CompileError(String),
    RunError(String),
}

impl Verdict {
    fn outcome(&self) -> Outcome {
        match self {
            Self::Pass => Outcome::Pass,
            Self::Fail(_) => Outcome::Fail,
            Self::CompileError(_) => Outcome::CompileError,
            Self::RunError(_) => Outcome::RunError,
        }
    }
}

/// For `map_err`, where work in the temporary folder fails.
fn working(cause: std::io::Error) -> Error {
    FileError::writing(&std::env::temp_dir())(cause).into()
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The end of a tool's output, short enough for a message.
fn last_lines(output: &str) -> String {
    let lines: Vec<&str> = output
        .lines()
        .filter(|line| !line.trim().is_empty())
        .collect();
    let short = lines[lines.len().saturating_sub(12)..]
        .iter()
        .map(|line| line.chars().take(400).collect::<String>());
    short.collect::<Vec<_>>().join("\n")
}
