//! How a Java project is built, and how its tests are run.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use bugsmith_files::Error as FileError;
use bugsmith_messages::counts;
use bugsmith_repro::{Roots, Settings};

use crate::Error;

const TEST_TIMEOUT: Duration = Duration::from_secs(10);
/// A test command builds the project too.
const COMMAND_TIMEOUT: Duration = Duration::from_secs(120);

/// How [`reproduce`](crate::reproduce()) builds a project and runs its tests.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct JavaOptions {
    /// The project's libraries, JUnit among them. By default, Maven or Gradle is asked.
    pub classpath: Option<OsString>,
    /// The folders of sources and of tests. By default, they are Maven's.
    pub roots: Roots,
    /// Further arguments for the compiler.
    pub javac_options: Vec<String>,
    /// A shell command that builds the project and runs the test `{class}` `{method}`, in a copy.
    pub test_command: Option<String>,
    /// What else tests may read.
    pub readable: Vec<PathBuf>,
    /// The JDK. By default, it is that of `java` on the path.
    pub java_home: Option<PathBuf>,
    /// A test's limit. By default, it is 10 s of CPU time, or 120 s by the clock for a command.
    pub timeout: Option<Duration>,
    /// How many tests run at once. By default, one for each processor.
    pub jobs: Option<usize>,
    /// Inject tests exactly as LIBRO does, without our repairs.
    pub original: bool,
    /// Go on where the system lacks a protection.
    pub allow_weak_sandbox: bool,
}

impl JavaOptions {
    /// The options with their defaults filled in.
    pub(super) fn settings(&self) -> Result<Settings, Error> {
        if let Some(jobs) = self.jobs {
            counts::check_at_once("the number of jobs", jobs)?;
        }
        let mut readable = Vec::new();
        for path in &self.readable {
            readable.push(path.canonicalize().map_err(FileError::reading(path))?);
        }
        let default_timeout = match self.test_command {
            Some(_) => COMMAND_TIMEOUT,
            None => TEST_TIMEOUT,
        };
        Ok(Settings {
            classpath: self.classpath.clone(),
            javac_options: self.javac_options.clone(),
            test_command: self.test_command.clone(),
            readable,
            timeout: self.timeout.unwrap_or(default_timeout),
            jobs: self.jobs.unwrap_or(bugsmith_judge::Options::default().jobs),
            original: self.original,
        })
    }
}
