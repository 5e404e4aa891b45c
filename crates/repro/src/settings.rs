//! The user's choices of how candidates are tried.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

/// How candidates are built and run.
#[derive(Debug, Clone)]
pub struct Settings {
    /// The project's libraries. If it is `None`, the build tool is asked for them.
    pub classpath: Option<OsString>,
    /// Further arguments for the compiler.
    pub javac_options: Vec<String>,
    /// A shell command that builds and runs the test `{class}` `{method}`, in place of our compiler
    /// and runner.
    pub test_command: Option<String>,
    /// What tests may read besides the project, its libraries and the JDK.
    pub readable: Vec<PathBuf>,
    /// The time limit of each test.
    pub timeout: Duration,
    /// How many candidates are tried at once.
    pub jobs: usize,
    /// Whether to inject exactly as LIBRO does, without repairs.
    pub original: bool,
}
